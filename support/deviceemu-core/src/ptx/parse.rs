//! Modules, functions and statements.

use super::lex::{Cursor, Token};
use super::{operand, variable};
use super::{
    Cause, Declaration, Error, Function, Instruction, Linkage, Location, Module, Result, Space,
    Statement,
};
use std::collections::HashMap;

/// The newest PTX that is accepted: CUDA 13.5's.
const NEWEST_VERSION: (u32, u32) = (9, 5);
const NEWEST_TARGET: u32 = 90;
const DEEPEST_SCOPE: usize = 64;

pub fn parse(text: &str) -> Result<Module<'_>> {
    let module = Module {
        text,
        ..Module::default()
    };
    let mut parser = Parser {
        cursor: Cursor::new(text).map_err(|error| Error {
            cause: Cause::NotPtx,
            ..error
        })?,
        module,
        latest: HashMap::new(),
    };
    parser.header()?;
    parser.module.header_end = parser.offset();
    while parser.cursor.token != Token::End {
        parser.item()?;
    }
    Ok(parser.module)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    module: Module<'a>,
    /// The last `.loc` at each file, line and column, which is how `inlined_at` refers to one.
    latest: HashMap<[u32; 3], usize>,
}

impl<'a> Parser<'a> {
    fn directive(&mut self, name: &str) -> Result<()> {
        if self.cursor.token != Token::Directive(name) {
            return self.cursor.expected(&format!("`.{name}`"));
        }
        self.cursor.advance().map(drop)
    }

    /// Where the next token starts.
    fn offset(&self) -> usize {
        self.module.text.len() - self.cursor.left
    }

    fn header(&mut self) -> Result<()> {
        self.directive("version").map_err(|error| Error {
            cause: Cause::NotPtx,
            ..error
        })?;
        let version = match self.cursor.token {
            Token::Number(text) => text
                .split_once('.')
                .and_then(|(a, b)| a.parse().ok().zip(b.parse().ok())),
            _ => None,
        };
        let Some(version @ (major, minor)) = version else {
            return self.cursor.expected("a version");
        };
        if version > NEWEST_VERSION {
            let (newest, point) = NEWEST_VERSION;
            let message = format!(
                "this is PTX {major}.{minor}, and the emulator reads up to {newest}.{point}"
            );
            return Err(Error {
                source: None,
                cause: Cause::TooNew,
                line: self.cursor.line,
                message,
            });
        }
        self.cursor.advance()?;

        self.directive("target")?;
        let line = self.cursor.line;
        let targets = self.cursor.list(Cursor::word)?;
        self.module.debug = targets.contains(&"debug");
        self.module.is_specific = targets.contains(&"sm_90a");
        let target = targets.into_iter().find_map(|name| {
            name.strip_prefix("sm_")?
                .trim_end_matches(['a', 'f'])
                .parse()
                .ok()
        });
        self.module.target = target
            .filter(|&n| n <= NEWEST_TARGET)
            .ok_or(Error::invalid(
                line,
                format!("the emulator runs targets up to sm_{NEWEST_TARGET}"),
            ))?;

        self.directive("address_size")?;
        match self.cursor.integer()? {
            64u32 => Ok(()),
            size => Err(Error::unsupported(
                line,
                format_args!("{size}-bit addresses"),
            )),
        }
    }

    fn item(&mut self) -> Result<()> {
        let (start, mut linkage) = (self.offset(), Linkage::Local);
        while let Token::Directive(name @ ("visible" | "extern" | "weak" | "common")) =
            self.cursor.token
        {
            linkage = match name {
                "visible" => Linkage::Visible,
                "extern" => Linkage::External,
                _ => Linkage::Weak,
            };
            self.cursor.advance()?;
        }
        match self.cursor.token {
            Token::Directive("entry" | "func") => self.function(start, linkage),
            Token::Directive("global" | "const" | "shared") => self.variables(start, linkage),
            Token::Directive("file") => {
                self.cursor.advance()?;
                let number = self.cursor.integer()?;
                let Token::Text(path) = self.cursor.token else {
                    return self.cursor.expected("a path");
                };
                self.module.files.insert(number, path);
                self.cursor.advance()?;
                while self.cursor.eat(',')? {
                    self.cursor.literal()?;
                }
                Ok(())
            }
            Token::Directive("section") => self.cursor.skip_past('}'),
            Token::Directive("pragma") => self.cursor.skip_past(';'),
            _ => self.cursor.expected("a function or a variable"),
        }
    }

    fn function(&mut self, start: usize, linkage: Linkage) -> Result<()> {
        let cursor = &mut self.cursor;
        let mut function = Function {
            line: cursor.line,
            ..Function::default()
        };
        function.is_kernel = cursor.advance()? == Token::Directive("entry");
        if !function.is_kernel && cursor.eat('(')? {
            function.results = cursor.list_until(')', variable::parameter)?;
        }
        function.name = cursor.word()?;
        if cursor.eat('(')? {
            function.parameters = cursor.list_until(')', variable::parameter)?;
        }
        while let Token::Directive(name) = cursor.token {
            cursor.advance()?;
            match name {
                "maxntid" | "reqntid" => {
                    let given = cursor.list(Cursor::integer::<u32>)?;
                    let block = [0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1));
                    function.most_threads = Some(
                        block
                            .iter()
                            .fold(1u64, |n, &side| n.saturating_mul(side.into())),
                    );
                    function.required_block = (name == "reqntid").then_some(block);
                }
                "minnctapersm" | "maxnctapersm" | "maxnreg" | "maxclusterrank" => {
                    cursor.literal()?;
                }
                "noreturn" => {}
                "explicitcluster" | "blocksareclusters" => function.needs_cluster = true,
                "reqnctapercluster" => {
                    cursor.list(Cursor::integer::<u32>)?;
                    function.needs_cluster = true;
                }
                "pragma" => cursor.skip_past(';')?,
                _ => {
                    return Err(Error::unsupported(
                        cursor.line,
                        format_args!("`.{name:.80}` on a function"),
                    ))
                }
            }
        }
        let is_definition = !cursor.eat(';')?;
        if is_definition {
            cursor.sign('{')?;
            function.body = self.body()?;
        }
        let signature = function.results.iter().chain(&function.parameters);
        self.module.declarations.push(Declaration {
            name: function.name,
            linkage,
            is_definition,
            is_shared: false,
            sizes: Some(signature.map(|variable| variable.bytes).collect()),
            span: start..self.offset(),
        });
        if is_definition {
            self.module.functions.push(function);
        }
        Ok(())
    }

    fn variables(&mut self, start: usize, linkage: Linkage) -> Result<()> {
        let variables = variable::declaration(&mut self.cursor, linkage == Linkage::External)?;
        let end = if variables.len() == 1 {
            self.offset()
        } else {
            start
        };
        for variable in variables {
            self.module.declarations.push(Declaration {
                name: variable.name,
                linkage,
                is_definition: !variable.external,
                is_shared: variable.space == Space::Shared,
                sizes: (variable.bytes > 0).then(|| vec![variable.bytes]),
                span: start..end,
            });
            self.module.variables.push(variable);
        }
        Ok(())
    }

    fn body(&mut self) -> Result<Vec<Statement<'a>>> {
        let (mut body, mut depth, mut location) = (Vec::new(), 0, None);
        loop {
            let line = self.cursor.line;
            match self.cursor.token {
                Token::Sign('{') if depth == DEEPEST_SCOPE => {
                    return Err(Error::invalid(line, "scopes nest too deeply"))
                }
                Token::Sign('{') => {
                    self.cursor.advance()?;
                    depth += 1;
                    body.push(Statement::OpenScope);
                }
                Token::Sign('}') => {
                    self.cursor.advance()?;
                    if depth == 0 {
                        return Ok(body);
                    }
                    depth -= 1;
                    body.push(Statement::CloseScope);
                }
                Token::Sign(';') | Token::Directive("pragma") => self.cursor.skip_past(';')?,
                Token::Directive("loc") => location = self.location()?.or(location),
                Token::Directive(name) if Space::named(name).is_some() => {
                    body.extend(
                        variable::declaration(&mut self.cursor, false)?
                            .into_iter()
                            .map(Statement::Declare),
                    );
                }
                Token::Word(_) | Token::Sign('@') => {
                    let cursor = &mut self.cursor;
                    let guard = cursor
                        .eat('@')?
                        .then(|| operand::simple(cursor))
                        .transpose()?;
                    let opcode = cursor.word()?;
                    if guard.is_none() && cursor.eat(':')? {
                        body.push(self.labelled(opcode)?);
                    } else {
                        let operands = cursor.list_until(';', operand::operand)?;
                        body.push(Statement::Instruction(Instruction {
                            line,
                            location,
                            guard,
                            opcode,
                            operands,
                        }));
                    }
                }
                _ => return self.cursor.expected("an instruction"),
            }
        }
    }

    fn labelled(&mut self, name: &'a str) -> Result<Statement<'a>> {
        match self.cursor.token {
            Token::Directive("branchtargets") => {
                self.cursor.advance()?;
                return Ok(Statement::BranchTargets(
                    name,
                    self.cursor.list_until(';', Cursor::word)?,
                ));
            }
            Token::Directive("callprototype" | "calltargets") => self.cursor.skip_past(';')?,
            _ => {}
        }
        Ok(Statement::Label(name))
    }

    /// Reads a `.loc`. Line 0 means "no line of its own", and gives `None`.
    fn location(&mut self) -> Result<Option<usize>> {
        let position =
            |cursor: &mut Cursor| Ok([cursor.integer()?, cursor.integer()?, cursor.integer()?]);
        self.cursor.advance()?;
        let here = position(&mut self.cursor)?;
        let mut inlined_at = None;
        while self.cursor.eat(',')? {
            if self.cursor.word()? == "inlined_at" {
                inlined_at = self.latest.get(&position(&mut self.cursor)?).copied();
            } else {
                operand::simple(&mut self.cursor)?;
            }
        }
        let [file, line, column] = here;
        let index = self.module.locations.len();
        self.module.locations.push(Location {
            file,
            line,
            column,
            inlined_at,
        });
        self.latest.insert(here, index);
        Ok((line != 0).then_some(index))
    }
}
