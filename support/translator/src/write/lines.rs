//! Says which line of the source each instruction is from, with `.file` and `.loc`.

use std::iter::successors;

use crate::ir::{LocationId, Locations};

/// A chain of inlined calls is followed this far.
const DEEPEST: usize = 256;
/// PTX wants the name of each inlined function. The emulator does not, so all have an empty one.
const NAME: &str = "$L__info_string0";

/// The files that have been named so far. The first is number 1.
#[derive(Default)]
pub struct Files(Vec<String>);

impl Files {
    fn number(&mut self, file: &str) -> usize {
        let known = self.0.iter().position(|it| it == file);
        1 + known.unwrap_or_else(|| {
            self.0.push(file.into());
            self.0.len() - 1
        })
    }

    /// The directives that move from the location `old` to `new`.
    ///
    /// `inlined_at` refers to an earlier `.loc`, so the calls that lead to `new` come first.
    pub fn moves(
        &mut self,
        all: &Locations,
        old: Option<LocationId>,
        new: LocationId,
    ) -> Vec<String> {
        let chain = |id: Option<LocationId>| {
            let ids = successors(id, |id| all.get(id)?.inlined_at).take(DEEPEST);
            let mut chain: Vec<_> = ids.filter_map(|id| Some(&all.get(&id)?.position)).collect();
            chain.reverse();
            chain
        };
        let (old, new) = (chain(old), chain(Some(new)));
        if old == new {
            return Vec::new();
        }
        let places: Vec<String> = (new.iter())
            .map(|it| format!("{} {} {}", self.number(&it.file), it.line, it.column))
            .collect();
        let shared = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let first = shared.min(new.len().saturating_sub(1));
        let directive = |depth: usize| match depth {
            0 => format!(".loc {}", places[0]),
            _ => format!(
                ".loc {}, function_name {NAME}, inlined_at {}",
                places[depth],
                places[depth - 1]
            ),
        };
        (first..new.len()).map(directive).collect()
    }

    /// What ends the module.
    pub fn directives(&self) -> String {
        let allowed = |c: char| if c == '"' || c.is_control() { '?' } else { c };
        let files = (1..).zip(&self.0).map(|(number, file)| {
            let file: String = file.chars().map(allowed).collect();
            format!(".file {number} \"{file}\"\n")
        });
        files.collect::<String>() + &format!(".section .debug_str\n{{\n{NAME}:\n.b8 0\n}}\n")
    }
}
