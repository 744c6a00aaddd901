//! Joins several texts of PTX into one.
//!
//! The texts are put one after another, under one header. All but one definition of each weak name
//! are left out, a local name that is in use elsewhere gets a suffix, and source files are numbered
//! afresh.

use super::lex::{Cursor, Token};
use super::{Declaration, Linkage, Module};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A local name that has to change gets this after it, and then the number of its text.
pub const LOCAL_MARK: &str = "_$";

/// A parsed text, and what to call it in a message.
pub type Input<'a> = (&'a str, Module<'a>);

#[derive(Default)]
struct Linker<'a> {
    /// For each name that is not local, the declaration that stands, and the name of its text.
    chosen: HashMap<&'a str, (&'a Declaration<'a>, &'a str)>,
    /// The local names of the texts so far.
    locals: HashSet<&'a str>,
    /// The new number of each source file, by its path.
    files: HashMap<&'a str, usize>,
    errors: BTreeSet<String>,
    output: String,
}

/// The one text, or all that is wrong. No text need define a function that `is_supplied`.
pub fn link(inputs: &[Input], is_supplied: fn(&str) -> bool) -> Result<String, Vec<String>> {
    let mut linker = Linker::default();
    let (mut target, mut debug) = (0, "");
    for (name, module) in inputs {
        target = module.target.max(target);
        debug = if module.debug { ", debug" } else { debug };
        for declaration in &module.declarations {
            linker.choose(declaration, name);
        }
    }
    linker.output = format!(".version 8.0\n.target sm_{target}{debug}\n.address_size 64\n");
    for (number, input) in inputs.iter().enumerate() {
        linker.append(input, number + 1, is_supplied);
    }
    match linker.errors.is_empty() {
        true => Ok(linker.output),
        false => Err(linker.errors.into_iter().collect()),
    }
}

impl<'a> Linker<'a> {
    fn choose(&mut self, new: &'a Declaration<'a>, text: &'a str) {
        if new.linkage == Linkage::Local {
            return;
        }
        let rank = |it: &Declaration| (it.is_definition, it.linkage);
        match self.chosen.get(new.name) {
            Some(&(old, other)) if [rank(old), rank(new)] == [(true, Linkage::Visible); 2] => {
                let name = new.name;
                self.errors.insert(format!(
                    "`{name}` is defined twice: in {other}, and in {text}"
                ));
            }
            Some((old, _)) if rank(old) >= rank(new) => {}
            _ => drop(self.chosen.insert(new.name, (new, text))),
        }
    }

    fn append(
        &mut self,
        (text, module): &'a Input<'a>,
        number: usize,
        is_supplied: fn(&str) -> bool,
    ) {
        // The names to change, those that no text defines, and where each part to leave out ends.
        let (mut renamed, mut undefined) = (HashSet::new(), HashSet::new());
        let mut left_out = HashMap::from([(0, module.header_end)]);
        for own in &module.declarations {
            let name = own.name;
            if own.linkage == Linkage::Local {
                if self.chosen.contains_key(name) || self.locals.contains(name) {
                    renamed.insert(name);
                }
                continue;
            }
            let (chosen, other) = self.chosen[name];
            if own.sizes.is_some() && chosen.sizes.is_some() && own.sizes != chosen.sizes {
                self.errors.insert(format!(
                    "`{name}` has one type in {other}, and another in {text}"
                ));
            }
            // An `extern __shared__` array is defined by the launch.
            let is_defined = chosen.is_definition || chosen.is_shared;
            if !is_defined && !is_supplied(name) {
                undefined.insert(name);
            }
            if !is_defined || !std::ptr::eq(own, chosen) {
                left_out.insert(own.span.start, own.span.end);
            }
        }
        let locals = module
            .declarations
            .iter()
            .filter(|own| own.linkage == Linkage::Local);
        self.locals.extend(locals.map(|own| own.name));

        let mut cursor = Cursor::new(module.text).expect("the text was parsed");
        let (mut copied, mut previous) = (module.header_end, Token::End);
        while cursor.token != Token::End {
            let start = module.text.len() - cursor.left;
            if start >= copied {
                self.output += &module.text[copied..start];
                copied = left_out.get(&start).copied().unwrap_or(start);
            }
            match (previous, cursor.token) {
                _ if start < copied => {}
                (_, Token::Word(name)) if renamed.contains(name) => {
                    self.output += &format!("{name}{LOCAL_MARK}{number}");
                    copied += name.len();
                }
                (_, Token::Word(name)) if undefined.contains(name) => {
                    self.errors.insert(format!(
                        "`{name}` is used in {text}, and is defined nowhere"
                    ));
                }
                (
                    Token::Directive("file" | "loc") | Token::Word("inlined_at"),
                    Token::Number(old),
                ) => {
                    let next = self.files.len() + 1;
                    let path = old.parse().ok().and_then(|old| module.files.get(&old));
                    let new = path.map_or(0, |path| *self.files.entry(path).or_insert(next));
                    self.output += &new.to_string();
                    copied += old.len();
                }
                _ => {}
            }
            previous = cursor.advance().expect("the text was parsed");
        }
        self.output += &module.text[copied..];
        self.output.push('\n');
    }
}
