//! Text to tokens, and the cursor that the parser moves over them.

use super::{Error, Literal, Result};
use winnow::ascii::{digit0, digit1, multispace1};
use winnow::combinator::{alt, delimited, dispatch, fail, opt, peek, repeat};
use winnow::error::EmptyError;
use winnow::token::{any, one_of, take_till, take_until, take_while};
use winnow::Parser;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name or an opcode, dots included: `%tid.x`, `add.s32`.
    Word(&'a str),
    /// Without its dot.
    Directive(&'a str),
    /// As written; [`Cursor::literal`] reads it.
    Number(&'a str),
    Text(&'a str),
    Sign(char),
    End,
}

type Lexed<T> = std::result::Result<T, EmptyError>;

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

fn blank(input: &mut &str) -> Lexed<()> {
    let line_comment = ("//", take_till(0.., '\n')).void();
    let block_comment = ("/*", take_until(0.., "*/"), "*/").void();
    repeat(0.., alt((multispace1.void(), line_comment, block_comment))).parse_next(input)
}

fn token<'a>(input: &mut &'a str) -> Lexed<Token<'a>> {
    let tail = |input: &mut &'a str| -> Lexed<()> {
        repeat(0.., alt((take_while(1.., (in_name, '.')), "::"))).parse_next(input)
    };
    let decimal = |input: &mut &'a str| -> Lexed<()> {
        let exponent = || (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1).void();
        (
            digit1,
            alt((('.', digit0, opt(exponent())).void(), exponent())),
        )
            .void()
            .parse_next(input)
    };
    dispatch! { peek(any);
        '.' => ('.', take_while(1.., in_name)).map(|(_, name)| Token::Directive(name)),
        '"' => delimited('"', take_till(0.., ['"', '\n']), '"').map(Token::Text),
        '0'..='9' => alt((decimal.take(), take_while(1.., in_name))).map(Token::Number),
        c if in_name(c) || c == '%' => (any, tail).take().map(Token::Word),
        c if ",;:()[]{}<>+-=@!|".contains(c) => any.map(Token::Sign),
        _ => fail,
    }
    .parse_next(input)
}

/// The rest of the text, with one token of look-ahead.
pub struct Cursor<'a> {
    rest: &'a str,
    pub token: Token<'a>,
    /// The line that `token` is on.
    pub line: u32,
    /// The length of the text from `token` on.
    pub left: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut cursor = Self {
            rest: text,
            token: Token::End,
            line: 1,
            left: 0,
        };
        cursor.advance()?;
        Ok(cursor)
    }

    /// Moves on, and returns the token that it leaves behind.
    pub fn advance(&mut self) -> Result<Token<'a>> {
        let skipped = blank.take().parse_next(&mut self.rest).unwrap_or_default();
        self.left = self.rest.len();
        let next = match self.rest.chars().next() {
            None => Token::End,
            Some(first) => {
                let lines = skipped.bytes().filter(|&b| b == b'\n').count();
                self.line = self.line.saturating_add(lines as u32);
                token(&mut self.rest)
                    .map_err(|_| Error::invalid(self.line, format!("unexpected {first:?}")))?
            }
        };
        Ok(std::mem::replace(&mut self.token, next))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.token {
            Token::Word(text) | Token::Number(text) | Token::Text(text) => format!("`{text:.80}`"),
            Token::Directive(name) => format!("`.{name:.80}`"),
            Token::Sign(sign) => format!("`{sign}`"),
            Token::End => "the end of the text".into(),
        };
        Err(Error::invalid(
            self.line,
            format!("expected {what}, found {found}"),
        ))
    }

    /// Steps over `sign` if it is next.
    pub fn eat(&mut self, sign: char) -> Result<bool> {
        let found = self.token == Token::Sign(sign);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn sign(&mut self, sign: char) -> Result<()> {
        if self.eat(sign)? {
            Ok(())
        } else {
            self.expected(&format!("`{sign}`"))
        }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let Token::Word(word) = self.token else {
            return self.expected("a name");
        };
        self.advance()?;
        Ok(word)
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(',')? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list, perhaps empty, and the sign that closes it.
    pub fn list_until<T>(
        &mut self,
        close: char,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = if self.token == Token::Sign(close) {
            Vec::new()
        } else {
            self.list(item)?
        };
        self.sign(close)?;
        Ok(items)
    }

    /// Steps over everything up to and including `sign`.
    pub fn skip_past(&mut self, sign: char) -> Result<()> {
        while self.token != Token::Sign(sign) && self.token != Token::End {
            self.advance()?;
        }
        self.sign(sign)
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat('-')?;
        let Token::Number(text) = self.token else {
            return self.expected("a number");
        };
        let Some(literal) = number(text) else {
            return self.expected("a number that fits 64 bits");
        };
        self.advance()?;
        Ok(match literal {
            _ if !negative => literal,
            Literal::Integer(n) => Literal::Integer(n.wrapping_neg()),
            Literal::Single(bits) => Literal::Single(bits ^ 1 << 31),
            Literal::Double(x) => Literal::Double(-x),
        })
    }

    /// A whole number, which must fit `T`.
    pub fn integer<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let line = self.line;
        match self.literal()? {
            Literal::Integer(n) => T::try_from(n as i64)
                .map_err(|_| Error::invalid(line, "this number is out of range")),
            _ => Err(Error::invalid(line, "expected a whole number")),
        }
    }

    /// The `+4`, `+-4` or `-4` after a name, or 0.
    pub fn offset(&mut self) -> Result<i64> {
        if self.eat('+')? || self.token == Token::Sign('-') {
            self.integer()
        } else {
            Ok(0)
        }
    }
}

fn number(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        u64::from_str_radix(digits.trim_end_matches('U'), radix)
            .ok()
            .map(Literal::Integer)
    };
    match text.split_at_checked(2) {
        Some(("0f" | "0F", hex)) => u32::from_str_radix(hex, 16).ok().map(Literal::Single),
        Some(("0d" | "0D", hex)) => u64::from_str_radix(hex, 16)
            .ok()
            .map(|bits| Literal::Double(f64::from_bits(bits))),
        Some(("0x" | "0X", digits)) => integer(digits, 16),
        Some(("0b" | "0B", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Literal::Double),
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}
