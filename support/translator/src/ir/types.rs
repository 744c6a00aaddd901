//! Types, and how they lie in memory.

use std::rc::Rc;

/// Where a pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Any of the others.
    Generic,
    Global,
    Shared,
    Constant,
    Local,
    /// A kernel's arguments.
    Parameter,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// Of 1 to 64 bits.
    Integer(u32),
    /// Of 32 or 64 bits.
    Float(u32),
    Pointer(Space),
    Array(u64, Rc<Type>),
    Struct {
        fields: Rc<[Type]>,
        is_packed: bool,
    },
}

impl Type {
    pub const BOOL: Self = Self::Integer(1);
    pub const I32: Self = Self::Integer(32);
    pub const I64: Self = Self::Integer(64);

    /// The width of a scalar, and 0 for anything else.
    pub fn bits(&self) -> u32 {
        match *self {
            Self::Integer(bits) | Self::Float(bits) => bits,
            Self::Pointer(_) => 64,
            _ => 0,
        }
    }

    /// The bytes from one element of an array to the next.
    pub fn size(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Array(count, element) => count.saturating_mul(element.size()),
            Self::Struct { .. } => {
                let last = self.members().last();
                let end = last.map_or(0, |(offset, ty)| offset + ty.size());
                end.next_multiple_of(self.align())
            }
            scalar => scalar.bits().div_ceil(8).next_power_of_two().into(),
        }
    }

    pub fn align(&self) -> u64 {
        match self {
            Self::Array(_, element) => element.align(),
            Self::Struct { is_packed, .. } if *is_packed => 1,
            Self::Struct { fields, .. } => fields.iter().map(Self::align).max().unwrap_or(1),
            scalar => scalar.size().max(1),
        }
    }

    /// The fields of a struct or the elements of an array, each with its offset.
    pub fn members(&self) -> Box<dyn Iterator<Item = (u64, &Self)> + '_> {
        match self {
            Self::Array(count, element) => {
                let size = element.size();
                Box::new((0..*count).map(move |index| (index * size, &**element)))
            }
            Self::Struct { fields, is_packed } => Box::new(fields.iter().scan(0_u64, |end, ty| {
                let offset = end.next_multiple_of(if *is_packed { 1 } else { ty.align() });
                *end = offset + ty.size();
                Some((offset, ty))
            })),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// The scalars that it is made of, each with its offset.
    pub fn scalars(&self) -> Vec<(u64, &Self)> {
        if self.bits() > 0 {
            return vec![(0, self)];
        }
        let nested = self.members().flat_map(|(start, member)| {
            let scalars = member.scalars().into_iter();
            scalars.map(move |(offset, ty)| (start + offset, ty))
        });
        nested.collect()
    }
}
