//! What a person writes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Formula;

/// A kernel, and the cases to launch it in. [`Description::plan`] finds its mistakes.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The kernel's name.
    pub kernel: String,
    /// One for each of its parameters, in order.
    pub arguments: Vec<Argument>,
    /// The grid, for cases that give none.
    pub grid: Option<Sides>,
    /// The block, for cases that give none.
    pub block: Option<Sides>,
    /// Each gives a number to each name that the formulas use, and may give `grid` and `block`.
    pub cases: Vec<BTreeMap<String, Sides>>,
    /// How far a float may be from the right one.
    #[serde(default)]
    pub tolerance: Tolerance,
}

/// One launch of a kernel, which need have no output. [`Launch::case`] finds its mistakes.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// Its blocks.
    pub grid: Sides,
    /// Each block's threads.
    pub block: Sides,
    /// One for each of its parameters, in order. One that is not an array has a `value`.
    #[serde(default)]
    pub arguments: Vec<Argument>,
}

/// A number or an array for the kernel. It has at most one of `value`, `values` and `random`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    /// What messages and formulas call it.
    pub name: String,
    /// Its type in C, such as `const float *`.
    #[serde(rename = "type")]
    pub ty: String,
    /// How many values an array has.
    pub length: Option<Formula>,
    /// The number, or every value of the array.
    pub value: Option<Formula>,
    /// The array's values, repeated as often as it takes.
    pub values: Option<Vec<Formula>>,
    /// The lowest and the highest of its random values.
    pub random: Option<[Formula; 2]>,
    /// Whether random floats are whole numbers, whose sum is the same in any order.
    #[serde(default)]
    pub whole: bool,
    /// Whether random values are in rising order.
    #[serde(default)]
    pub sorted: bool,
    /// How the array is compared afterwards.
    #[serde(default)]
    pub compare: Compare,
}

/// The size of a grid or a block.
#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a number or a formula in quotes, or for a grid or a block a list of them"
)]
pub enum Sides {
    /// Along x.
    One(Formula),
    /// Along x, y and z.
    Several(Vec<Formula>),
}

/// How an array is compared with the right one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    /// Value by value.
    #[default]
    InOrder,
    /// After sorting both, as for the output of a filter.
    AnyOrder,
    /// Not at all: it is the kernel's to work in.
    Never,
}

/// A float is right if it is within `absolute + relative × |right|` of the right one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table such as { relative = 1e-5, absolute = 1e-6 }"
)]
pub struct Tolerance {
    /// The part that grows with the value.
    pub relative: f64,
    /// The part that does not.
    pub absolute: f64,
}

impl Tolerance {
    /// Whether `found` is near enough to `right`. An infinity or a NaN must be matched by its like.
    pub fn allows(self, found: f64, right: f64) -> bool {
        match right.is_finite() {
            true => (found - right).abs() <= self.absolute + self.relative * right.abs(),
            false => found == right || found.is_nan() && right.is_nan(),
        }
    }
}
