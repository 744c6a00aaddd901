//! `memcpy`, `memmove` and `memset`, which are also how LLVM copies and clears structs.

use super::code::Kind;
use super::function::Writer;
use super::memory::{common_power, Span};
use super::operands::Place;
use crate::error::{Error, Result};
use crate::ir::{Type, Typed};
use crate::passes::Sum;

/// A copy of more pieces than this is a loop.
const MOST_UNROLLED: u64 = 64;

/// Where the bytes come from.
pub enum Source {
    Memory(Span),
    /// A word with the same value in each byte.
    Repeated(String),
}

impl<'a> Writer<'_, 'a> {
    pub fn memory_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Typed<'a>],
        aligns: &[u64],
    ) -> Result<()> {
        let [to, from, length, volatile] = arguments else {
            return Err(Error::unsupported(format!("this form of `{name}`")));
        };
        let span = |writer: &mut Self, pointer, align| -> Result<Span> {
            let (definitions, variables) = (&writer.definitions, &writer.module.variables);
            let known = Sum::of(pointer, definitions).alignment(align, definitions, variables);
            Ok(Span {
                place: writer.place(pointer)?,
                align: known.placed,
                is_volatile: volatile.constant() != Some(0),
            })
        };
        let to = span(self, to, aligns[0])?;
        let from = match (name, from.constant()) {
            ("memset", Some(byte)) => {
                Source::Repeated(u32::from_le_bytes([byte as u8; 4]).to_string())
            }
            ("memset", None) => {
                let byte = self.scalar(from)?;
                Source::Repeated(
                    self.code
                        .sized(&Type::I32, "mul.lo.u", &[&byte, "0x01010101"]),
                )
            }
            _ => Source::Memory(span(self, from, aligns[1])?),
        };
        if let Some(bytes @ 0..) = length.constant() {
            return self.copy(&to, &from, bytes as u64, name == "memmove");
        }
        let bytes = self.scalar(length)?;
        let bytes = self.code.resize(&length.ty, &Type::I64, &bytes, false);
        self.copy_in_a_loop(&to, &from, &bytes, 1, name == "memmove")
    }

    pub fn copy(&mut self, to: &Span, from: &Source, bytes: u64, may_overlap: bool) -> Result<()> {
        let align = match from {
            Source::Memory(from) => from.align.min(to.align),
            Source::Repeated(_) => to.align,
        };
        let step = common_power(align, bytes).min(16);
        match bytes / step {
            ..=MOST_UNROLLED => self.copy_at_once(to, from, bytes, step.min(4)),
            _ => self.copy_in_a_loop(to, from, &bytes.to_string(), step, may_overlap),
        }
    }

    /// Loads every piece, and then stores every piece. Each side makes its own vectors of them.
    fn copy_at_once(&mut self, to: &Span, from: &Source, bytes: u64, size: u64) -> Result<()> {
        let pieces = match from {
            Source::Memory(from) => self.load_pieces(from, size, bytes / size)?,
            Source::Repeated(word) => vec![word.clone(); (bytes / size) as usize],
        };
        self.transfer("st", to, size, &pieces)
    }

    fn copy_in_a_loop(
        &mut self,
        to: &Span,
        from: &Source,
        bytes: &str,
        step: u64,
        may_overlap: bool,
    ) -> Result<()> {
        let (again, end, step_text) = (self.code.label(), self.code.label(), step.to_string());
        let done = self.code.compute(Kind::B64, "mov.u64", &["0"]);
        self.code.place(&again);
        let has_ended = self
            .code
            .compute(Kind::Predicate, "setp.ge.u64", &[&done, bytes]);
        self.code.emit(&format!("@{has_ended} bra"), &[&end]);
        let after = self
            .code
            .compute(Kind::B64, "add.s64", &[&done, &step_text]);
        let offset = match from {
            // A copy to a higher address starts from the end.
            Source::Memory(from) if may_overlap => {
                let [to, from] = [to, from].map(|it| self.generic(&it.place));
                let goes_up = self
                    .code
                    .compute(Kind::Predicate, "setp.gt.u64", &[&to, &from]);
                let from_end = self.code.compute(Kind::B64, "sub.s64", &[bytes, &after]);
                (self.code).compute(Kind::B64, "selp.b64", &[&from_end, &done, &goes_up])
            }
            _ => done.clone(),
        };
        let mut moved = |span: &Span| {
            let start = self.register_at(&span.place);
            let place = Place {
                space: span.place.space,
                base: self.code.compute(Kind::B64, "add.s64", &[&start, &offset]),
                offset: 0,
            };
            Span {
                place,
                align: step,
                ..*span
            }
        };
        let from = match from {
            Source::Memory(from) => Source::Memory(moved(from)),
            Source::Repeated(word) => Source::Repeated(word.clone()),
        };
        let to = moved(to);
        self.copy_at_once(&to, &from, step, step.min(4))?;
        self.code.copy(Kind::B64, &done, &after);
        self.code.emit("bra", &[&again]);
        self.code.place(&end);
        Ok(())
    }
}
