//! C's types of number. A value of any of them is held as its bits, at the low end of a `u64`.

use anyhow::{bail, ensure, Result};
use serde::{Deserialize, Serialize};

/// A type of number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Number {
    /// An integer that can be negative.
    Signed(usize),
    /// One that cannot.
    Unsigned(usize),
    /// `float` or `double`.
    Float(usize),
}

/// Those whose size and sign are the same on every system.
const NAMES: [(&str, Number); 12] = [
    ("float", Number::Float(4)),
    ("double", Number::Float(8)),
    ("int", Number::Signed(4)),
    ("unsigned", Number::Unsigned(4)),
    ("unsigned int", Number::Unsigned(4)),
    ("size_t", Number::Unsigned(8)),
    ("long long", Number::Signed(8)),
    ("unsigned long long", Number::Unsigned(8)),
    ("short", Number::Signed(2)),
    ("unsigned short", Number::Unsigned(2)),
    ("signed char", Number::Signed(1)),
    ("unsigned char", Number::Unsigned(1)),
];

impl Number {
    pub(crate) fn named(name: &str) -> Result<Self> {
        match NAMES.iter().find(|(known, _)| *known == name) {
            Some(&(_, number)) => Ok(number),
            None => bail!(
                "`{name}` is not a type that can be described. These are, with or without `const` and `*`: {}",
                NAMES.map(|(name, _)| name).join(", ")
            ),
        }
    }

    /// Its size.
    pub fn bytes(self) -> usize {
        let (Self::Signed(bytes) | Self::Unsigned(bytes) | Self::Float(bytes)) = self;
        bytes
    }

    /// Whether it is `float` or `double`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// The high bits of a `u64` that it does not use.
    fn spare(self) -> usize {
        64 - 8 * self.bytes()
    }

    /// The bits of `value`, which is rounded if this type cannot hold it exactly.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::Float(4) => (value as f32).to_bits().into(),
            Self::Float(_) => value.to_bits(),
            Self::Signed(_) => value as i64 as u64 & u64::MAX >> self.spare(),
            Self::Unsigned(_) => value as u64 & u64::MAX >> self.spare(),
        }
    }

    /// The same, unless `value` is out of this type's range.
    pub(crate) fn fit(self, value: f64) -> Result<u64> {
        let (bits, back) = (self.encode(value), self.decode(self.encode(value)));
        let fits = back == value || self.is_float() && back.is_finite() == value.is_finite();
        ensure!(fits, "its type cannot hold {value}");
        Ok(bits)
    }

    /// The value of `bits`. An integer of more than 53 bits is rounded.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Float(4) => f32::from_bits(bits as u32).into(),
            Self::Float(_) => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }

    fn integer(self, bits: u64) -> i128 {
        match self {
            Self::Signed(_) => ((bits << self.spare()) as i64 >> self.spare()).into(),
            _ => bits.into(),
        }
    }

    /// The value of `bits`, for a message.
    pub fn show(self, bits: u64) -> String {
        match self {
            Self::Float(4) => format!("{:?}", f32::from_bits(bits as u32)),
            Self::Float(_) => format!("{:?}", f64::from_bits(bits)),
            _ => self.integer(bits).to_string(),
        }
    }

    /// The bytes that hold these values in a device's memory.
    pub fn pack(self, values: &[u64]) -> Vec<u8> {
        let bytes = |bits: &u64| bits.to_le_bytes().into_iter().take(self.bytes());
        values.iter().flat_map(bytes).collect()
    }

    /// The values that these bytes hold.
    pub fn unpack(self, bytes: &[u8]) -> Vec<u64> {
        let bits = |bytes: &[u8]| (bytes.iter()).rfold(0, |all, &byte| all << 8 | u64::from(byte));
        bytes.chunks(self.bytes()).map(bits).collect()
    }

    /// Puts values in rising order.
    pub fn sort(self, values: &mut [u64]) {
        values.sort_by(|&a, &b| self.decode(a).total_cmp(&self.decode(b)).then(a.cmp(&b)));
    }

    /// What an output starts out full of: a NaN, or `0xdeadbeef` as far as it fits.
    pub fn poison(self) -> u64 {
        match self {
            Self::Float(4) => 0x7fc0_beef,
            Self::Float(_) => 0x7ff8_0000_dead_beef,
            _ => 0xdead_beef_dead_beef >> self.spare(),
        }
    }
}
