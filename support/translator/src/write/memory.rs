//! Loads and stores.

use super::code::{width, Kind};
use super::function::Writer;
use super::operands::Place;
use super::suffix;
use crate::error::{Error, Result};
use crate::ir::{Access, Block, Op, Space, Type, Typed};
use crate::passes::Vector;

/// Bytes of memory, and how they may be accessed.
#[derive(Clone)]
pub struct Span {
    pub place: Place,
    pub align: u64,
    pub is_volatile: bool,
}

impl Span {
    pub fn new(place: Place, align: u64) -> Self {
        Self {
            place,
            align,
            is_volatile: false,
        }
    }

    pub fn plus(&self, bytes: u64) -> Self {
        Self {
            place: self.place.plus(bytes as i64),
            align: common_power(self.align, bytes),
            ..*self
        }
    }
}

/// The greatest power of two that divides both. One of them is not 0.
pub fn common_power(a: u64, b: u64) -> u64 {
    1 << (a | b).trailing_zeros()
}

/// The integer that fills a register, and holds so many bytes.
pub fn holder(bytes: u64) -> Type {
    Type::Integer(if bytes > 4 { 64 } else { 32 })
}

impl<'a> Writer<'_, 'a> {
    /// Loads or stores elements of `size` bytes that lie side by side, in as few accesses as their
    /// alignment allows.
    pub fn transfer(
        &mut self,
        opcode: &str,
        span: &Span,
        size: u64,
        elements: &[String],
    ) -> Result<()> {
        let space = span.place.space;
        if opcode == "st" && space == Space::Constant {
            return Err(Error::new("a kernel cannot write to constant memory"));
        }
        // No other thread can write the other spaces, and PTX has no volatile access to them.
        let is_shared = matches!(space, Space::Generic | Space::Global | Space::Shared);
        let volatile = if span.is_volatile && is_shared {
            ".volatile"
        } else {
            ""
        };
        let mut done = 0;
        while done < elements.len() {
            let Span { place, align, .. } = span.plus(done as u64 * size);
            let fits = |&count: &usize| {
                done + count <= elements.len() && count as u64 * size <= align.min(16)
            };
            let count = [4, 2].into_iter().find(fits).unwrap_or(1);
            let part = &elements[done..done + count];
            let (vector, data) = match count {
                1 => (String::new(), part[0].clone()),
                _ => (format!(".v{count}"), format!("{{{}}}", part.join(", "))),
            };
            let is_float =
                |it: &String| ["%f", "0f", "0d"].iter().any(|start| it.starts_with(start));
            let letter = match part.iter().filter(|it| is_float(it)).count() {
                0 => 'u',
                floats if floats == count => 'f',
                _ => 'b',
            };
            let address = match place.offset {
                0 => format!("[{}]", place.base),
                offset => format!("[{}+{offset}]", place.base),
            };
            let full = format!(
                "{opcode}{volatile}{}{vector}.{letter}{}",
                suffix(space),
                8 * size
            );
            match opcode {
                "ld" => self.code.emit(&full, &[&data, &address]),
                _ => self.code.emit(&full, &[&address, &data]),
            }
            done += count;
        }
        Ok(())
    }

    /// Loads so many integers of `size` bytes.
    pub fn load_pieces(&mut self, span: &Span, size: u64, count: u64) -> Result<Vec<String>> {
        let kind = Kind::of(&holder(size));
        let pieces: Vec<String> = (0..count).map(|_| self.code.register(kind)).collect();
        self.transfer("ld", span, size, &pieces)?;
        Ok(pieces)
    }

    fn span(&mut self, access: &Access<'a>) -> Result<Span> {
        Ok(Span {
            place: self.place(&access.pointer)?,
            align: access.align,
            is_volatile: access.is_volatile,
        })
    }

    pub fn load(&mut self, access: &Access<'a>, ty: &Type) -> Result<Vec<String>> {
        let span = self.span(access)?;
        self.load_from(&span, ty)
    }

    /// A scalar that is not aligned, or has an odd size, is loaded in pieces.
    pub fn load_from(&mut self, span: &Span, ty: &Type) -> Result<Vec<String>> {
        let mut scalars = Vec::new();
        for (offset, ty) in ty.scalars() {
            let (span, bytes) = (span.plus(offset), u64::from(ty.bits().div_ceil(8)));
            let size = common_power(span.align, bytes);
            if size * 8 == u64::from(ty.bits()) {
                scalars.push(self.code.register(Kind::of(ty)));
                self.transfer("ld", &span, size, &scalars[scalars.len() - 1..])?;
                continue;
            }
            let pieces = self.load_pieces(&span, size, bytes / size)?;
            let whole = self.join(&pieces, size);
            scalars.push(match ty {
                Type::Float(_) => self.code.sized(ty, "mov.b", &[&whole]),
                _ => self.code.narrow(ty, &whole),
            });
        }
        Ok(scalars)
    }

    pub fn store(&mut self, access: &Access<'a>, value: &Typed<'a>) -> Result<()> {
        let (span, scalars) = (self.span(access)?, self.scalars(value)?);
        self.store_to(&span, &value.ty, &scalars)
    }

    pub fn store_to(&mut self, span: &Span, ty: &Type, scalars: &[String]) -> Result<()> {
        for ((offset, ty), scalar) in ty.scalars().into_iter().zip(scalars) {
            let (span, bytes) = (span.plus(offset), u64::from(ty.bits().div_ceil(8)));
            let (size, mut whole) = (
                common_power(span.align, bytes),
                self.code.widen(ty, scalar, false),
            );
            if size < bytes && matches!(ty, Type::Float(_)) {
                whole = (self.code).sized(&Type::Integer(width(ty)), "mov.b", &[&whole]);
            }
            let pieces = self.split(&whole, size, bytes / size);
            self.transfer("st", &span, size, &pieces)?;
        }
        Ok(())
    }

    /// The integer that is made of `pieces`, the lowest first. Each has `size` bytes.
    fn join(&mut self, pieces: &[String], size: u64) -> String {
        let (ty, mut whole) = (holder(size * pieces.len() as u64), String::new());
        for (index, piece) in (0..).zip(pieces) {
            let piece = self.code.resize(&holder(size), &ty, piece, false);
            whole = match 8 * size * index {
                0 => piece,
                shift => {
                    let shifted = self.code.sized(&ty, "shl.b", &[&piece, &shift.to_string()]);
                    self.code.sized(&ty, "or.b", &[&whole, &shifted])
                }
            };
        }
        whole
    }

    /// The way back. Each piece has the later ones above it, which a store ignores.
    fn split(&mut self, whole: &str, size: u64, count: u64) -> Vec<String> {
        let piece = |index| match 8 * size * index {
            0 => whole.to_owned(),
            shift => {
                (self.code).sized(&holder(size * count), "shr.u", &[whole, &shift.to_string()])
            }
        };
        (0..count).map(piece).collect()
    }

    /// Writes the whole of `vector`, if it belongs at this member of it.
    pub fn vector_member(
        &mut self,
        vector: &Vector,
        index: usize,
        block: &Block<'a>,
    ) -> Result<()> {
        let (instruction, members) = (&block.instructions[index], vector.elements.iter().flatten());
        let (access, ty, is_load) = match &instruction.op {
            Op::Load(access) if members.clone().all(|&it| it >= index) => {
                (access, &instruction.ty, true)
            }
            Op::Store(access, it) if members.clone().all(|&it| it <= index) => {
                (access, &it.ty, false)
            }
            _ => return Ok(()),
        };
        let (size, count) = (ty.size(), vector.elements.len() as u64);
        let before = vector
            .elements
            .iter()
            .take_while(|&&it| it != Some(index))
            .count();
        let start = self
            .place(&access.pointer)?
            .plus(-(before as i64) * size as i64);
        let span = Span::new(start, size * count);
        let members = vector
            .elements
            .iter()
            .map(|it| it.map(|it| &block.instructions[it]));
        // A vector has at most four elements, so small ones travel in words.
        let in_a_word = if count > 4 { 4 / size } else { 1 };

        if !is_load {
            let stored = members.flatten().map(|it| self.scalar(it.op.operands()[0]));
            let stored = stored.collect::<Result<Vec<_>>>()?;
            let words: Vec<_> = (stored.chunks(in_a_word as usize))
                .map(|it| self.join(it, size))
                .collect();
            return self.transfer("st", &span, size * in_a_word, &words);
        }
        let mut loaded = Vec::new();
        if in_a_word == 1 {
            let types = members.clone().map(|it| it.map_or(ty, |it| &it.ty));
            loaded.extend(types.map(|ty| self.code.register(Kind::of(ty))));
            self.transfer("ld", &span, size, &loaded)?;
        } else {
            for word in self.load_pieces(&span, 4, count / in_a_word)? {
                let pieces = self.split(&word, size, in_a_word);
                loaded.extend(pieces.iter().map(|piece| self.code.narrow(ty, piece)));
            }
        }
        for (member, register) in members.zip(loaded) {
            if let Some((name, ty)) = member.and_then(|it| Some((it.result?, &it.ty))) {
                self.define(name, ty, vec![register])?;
            }
        }
        Ok(())
    }
}
