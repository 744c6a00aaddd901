//! Takes words and punctuation from the front of a line.

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a str);

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$-+".contains(c)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.trim_start())
    }

    pub fn rest(&self) -> &'a str {
        self.0
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(bytes);
        self.0 = rest.trim_start();
        taken
    }

    pub fn unexpected(&self) -> Error {
        let start: String = self.0.chars().take(40).collect();
        Error::new(format!("cannot read the LLVM IR at `{start}`"))
    }

    /// The keyword or number that comes next. It is empty if none does.
    pub fn peek(&self) -> &'a str {
        &self.0[..self.0.find(|c| !is_in_word(c)).unwrap_or(self.0.len())]
    }

    pub fn word(&mut self) -> &'a str {
        self.take(self.peek().len())
    }

    /// Takes this word or punctuation, if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = match token.starts_with(is_in_word) {
            true => self.peek() == token,
            false => self.0.starts_with(token),
        };
        if is_next {
            self.take(token.len());
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        (self.eat(token).then_some(())).ok_or_else(|| self.unexpected())
    }

    pub fn number(&mut self) -> Result<u64> {
        let number = self.peek().parse().map_err(|_| self.unexpected())?;
        self.word();
        Ok(number)
    }

    /// What is between the quotes, with its escapes left in.
    pub fn quoted(&mut self) -> Result<&'a str> {
        let inside = self.0.strip_prefix('"').and_then(|it| it.split_once('"'));
        let (text, _) = inside.ok_or_else(|| self.unexpected())?;
        self.take(text.len() + 2);
        Ok(text)
    }

    /// A name, after its `%` or `@`.
    pub fn name(&mut self, sigil: &str) -> Result<&'a str> {
        self.expect(sigil)?;
        match self.peek() {
            "" => self.quoted(),
            _ => Ok(self.word()),
        }
    }

    pub fn label(&mut self) -> Result<&'a str> {
        self.expect("label")?;
        self.name("%")
    }

    /// What is inside the parentheses that come next, if any do.
    pub fn parenthesised(&mut self) -> Option<&'a str> {
        self.0.starts_with('(').then_some(())?;
        let mut depth = 0;
        let end = self.0.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        })?;
        Some(&self.take(end + 1)[1..end])
    }

    /// Items with commas between them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes flags and attributes, up to a type or a value.
    pub fn attributes(&mut self) -> Attributes<'a> {
        let mut found = Vec::new();
        loop {
            let mut ahead = *self;
            let name = match ahead.quoted() {
                Ok(name) => name,
                Err(_) if is_attribute(ahead.peek()) => ahead.word(),
                Err(_) => return Attributes(found),
            };
            let argument = match name {
                "align" => Some(ahead.word()),
                _ if ahead.eat("=") => ahead.quoted().ok(),
                _ => ahead.parenthesised(),
            };
            found.push((name, argument.unwrap_or_default()));
            *self = ahead;
        }
    }
}

/// The words that start a type or a value, other than numbers and the integer types.
const NOT_ATTRIBUTES: &str = "void half bfloat float double fp128 ptr label metadata asm \
    true false null undef poison zeroinitializer c splat blockaddress \
    getelementptr addrspacecast bitcast ptrtoint inttoptr trunc add sub xor";

fn is_attribute(word: &str) -> bool {
    let is_integer_type = (word.strip_prefix('i')).is_some_and(|bits| bits.parse::<u32>().is_ok());
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && !is_integer_type
        && !NOT_ATTRIBUTES.split(' ').any(|it| it == word)
}

/// Each with its argument, which may be empty.
pub struct Attributes<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Attributes<'a> {
    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.0.iter().map(|it| it.0).collect()
    }

    pub fn align(&self) -> Option<u64> {
        let align = self.get("align")?.parse().ok();
        align.filter(|align: &u64| align.is_power_of_two())
    }
}

/// The bytes of a quoted string, in which `\` starts two hexadecimal digits or another `\`.
pub fn unescape(mut text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((before, after)) = text.split_once('\\') {
        bytes.extend(before.bytes());
        let escaped = (after.get(..2)).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(b'\\'));
        text = match escaped {
            Some(_) => &after[2..],
            None => after.strip_prefix('\\').unwrap_or(after),
        };
    }
    bytes.extend(text.bytes());
    bytes
}

pub fn unescape_text(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}
