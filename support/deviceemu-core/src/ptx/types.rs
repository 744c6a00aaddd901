//! PTX's scalar types and state spaces.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    /// `f16x2`: two halves in 32 bits.
    HalfPair,
    /// `bf16`.
    Brain,
    /// `bf16x2`.
    BrainPair,
}

/// One of PTX's scalar types, such as a texture's channels have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub(crate) kind: Kind,
    pub(crate) bits: u32,
}

impl Type {
    pub(crate) const PRED: Self = Self {
        kind: Kind::Predicate,
        bits: 1,
    };
    pub(crate) const U32: Self = Self {
        kind: Kind::Unsigned,
        bits: 32,
    };
    pub(crate) const S32: Self = Self {
        kind: Kind::Signed,
        bits: 32,
    };
    pub(crate) const U64: Self = Self {
        kind: Kind::Unsigned,
        bits: 64,
    };
    pub(crate) const F16: Self = Self {
        kind: Kind::Float,
        bits: 16,
    };
    pub(crate) const F32: Self = Self {
        kind: Kind::Float,
        bits: 32,
    };
    pub(crate) const F64: Self = Self {
        kind: Kind::Float,
        bits: 64,
    };

    /// The type that `name`, without its dot, stands for.
    pub fn named(name: &str) -> Option<Self> {
        let (kind, bits) = match name {
            "pred" => return Some(Self::PRED),
            "f16x2" => (Kind::HalfPair, "32"),
            "bf16" => (Kind::Brain, "16"),
            "bf16x2" => (Kind::BrainPair, "32"),
            "f8" => return None,
            _ => match name.split_at_checked(1)? {
                ("b", bits) => (Kind::Bits, bits),
                ("u", bits) => (Kind::Unsigned, bits),
                ("s", bits) => (Kind::Signed, bits),
                ("f", bits) => (Kind::Float, bits),
                _ => return None,
            },
        };
        let bits = bits
            .parse()
            .ok()
            .filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        Some(Self { kind, bits })
    }

    /// Its size.
    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    pub(crate) fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub(crate) fn is_pair(self) -> bool {
        matches!(self.kind, Kind::HalfPair | Kind::BrainPair)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Bits | Kind::Unsigned | Kind::Signed)
    }

    /// Keeps this type's bits of `raw`, and fills the rest with its sign or with zeros.
    #[inline(always)]
    pub(crate) fn extend(self, raw: u64) -> u64 {
        let spare = 64 - self.bits;
        if self.is_signed() {
            ((raw << spare) as i64 >> spare) as u64
        } else {
            raw << spare >> spare
        }
    }

    /// The number that an extended value of this integer type stands for.
    pub(crate) fn value(self, extended: u64) -> i128 {
        if self.is_signed() {
            (extended as i64).into()
        } else {
            extended.into()
        }
    }

    /// The nearest value to `value` that this integer type holds.
    pub(crate) fn saturate(self, value: i128) -> u64 {
        let low = if self.is_signed() {
            -(1 << (self.bits - 1))
        } else {
            0
        };
        value.clamp(low, low + (1 << self.bits) - 1) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Register,
    Global,
    Constant,
    Shared,
    Local,
    Parameter,
    /// Not named by the instruction: the address itself says where it points.
    Generic,
}

impl Space {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Register,
            "global" => Self::Global,
            "const" => Self::Constant,
            // A block is a cluster of its own.
            "shared" | "shared::cta" | "shared::cluster" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            _ => return None,
        })
    }
}
