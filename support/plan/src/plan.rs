//! A description with every formula worked out.

use serde::{Deserialize, Serialize};

use crate::{Compare, Number, Tolerance};

/// Exactly what to launch, but for the random values.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The kernel's name.
    pub kernel: String,
    /// Its parameters as C declares them, with commas between.
    pub parameters: String,
    /// There is one at least.
    pub cases: Vec<Case>,
    /// How far a float may be from the right one.
    pub tolerance: Tolerance,
}

/// One launch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Case {
    /// Its numbers and its shape, in words.
    pub title: String,
    /// The blocks along x, y and z.
    pub grid: [u32; 3],
    /// Each block's threads along x, y and z.
    pub block: [u32; 3],
    /// In the order of the kernel's parameters.
    pub arguments: Vec<Value>,
}

/// One argument of one launch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Value {
    /// What messages call it.
    pub name: String,
    /// Its type, or that of the array's values.
    pub number: Number,
    /// `None` if it is not an array.
    pub length: Option<usize>,
    /// What it holds before the launch.
    pub fill: Fill,
    /// How an array is compared afterwards.
    pub compare: Compare,
}

/// What an argument holds before the launch.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Fill {
    /// It is an output, in which a value that nothing wrote will be seen.
    Poison,
    /// These bits, over and over.
    Repeat(Vec<u64>),
    /// Values that are spread evenly.
    Random {
        /// The lowest and the highest that there can be.
        range: [f64; 2],
        /// Whether they are whole numbers.
        whole: bool,
        /// Whether they are in rising order.
        sorted: bool,
    },
}

impl Value {
    /// The bits of each of its values. `random` gives numbers from 0 up to, but not including, 1.
    pub fn make(&self, random: &mut dyn FnMut() -> f64) -> Vec<u64> {
        let length = self.length.unwrap_or(1);
        match self.fill {
            Fill::Poison => vec![self.number.poison(); length],
            Fill::Repeat(ref bits) => bits.iter().copied().cycle().take(length).collect(),
            Fill::Random {
                range: [low, high],
                whole,
                sorted,
            } => {
                let pick = |part: f64| match whole {
                    true => low + (part * (high - low + 1.0)).floor(),
                    false => low * (1.0 - part) + high * part,
                };
                let value = |_| self.number.encode(pick(random()).clamp(low, high));
                let mut values = Vec::from_iter((0..length).map(value));
                if sorted {
                    self.number.sort(&mut values);
                }
                values
            }
        }
    }
}
