//! A launch's arguments, on their way to the device and back.

use std::sync::Arc;

use anyhow::{ensure, Result};
use book_plan::{Case, Fill, Value};
use deviceemu_core::finding::Finding;
use deviceemu_core::memory::Rows;
use deviceemu_core::{downloaded, Allocation, Argument, Memory};
use serde::Serialize;

/// An argument that is ready for the kernel.
pub struct Placed<'a> {
    described: &'a Value,
    pub argument: Argument,
    /// A number has none.
    allocation: Option<Arc<Allocation>>,
}

/// What an array holds after the launch.
#[derive(Serialize)]
pub struct Array {
    name: String,
    /// As text, since JSON has no NaN and no 64-bit integers. `None` where nothing wrote a value.
    values: Vec<Option<String>>,
}

impl<'a> Placed<'a> {
    /// An array that is given no values stays unwritten, so that using one of them is a finding.
    pub fn new(described: &'a Value, values: &[u64], memory: &mut Memory) -> Result<Self> {
        let bytes = described.number.pack(values);
        let allocation = match (described.length, &described.fill) {
            (None, _) => None,
            (_, Fill::Poison) => Some(memory.allocate(bytes.len())?),
            _ => Some(memory.upload(&bytes)?),
        };
        Ok(Self {
            described,
            argument: (allocation.as_ref()).map_or(Argument(bytes), |array| array.base.into()),
            allocation,
        })
    }

    /// Reads an array back, and adds to `findings` any result that came from an unwritten value.
    pub fn download(&self, findings: &mut Vec<Finding>) -> Option<Array> {
        let (rows, number) = (Rows::all(self.allocation.clone()?), self.described.number);
        findings.extend(downloaded(&rows));
        let bits = number.unpack(&rows.allocation.to_vec());
        let mut values = Vec::from_iter(bits.into_iter().map(|bits| Some(number.show(bits))));
        for gap in rows.untouched() {
            values[gap.start / number.bytes()..gap.end.div_ceil(number.bytes())].fill(None);
        }
        let name = self.described.name.clone();
        Some(Array { name, values })
    }
}

/// Refuses a float for an integer, or the reverse, given the `types` that the PTX has. The core
/// checks only sizes, and PTX does not say what a pointer points to.
pub fn check_types(case: &Case, types: &[&str]) -> Result<()> {
    for (argument, ty) in case.arguments.iter().zip(types) {
        let is_float = argument.length.is_none() && argument.number.is_float();
        let (takes_float, takes) = match ty.get(..2) {
            Some(".f") => (true, "a floating-point number"),
            Some(".u" | ".s") => (false, "an integer or a pointer"),
            _ => continue,
        };
        ensure!(
            is_float == takes_float,
            "the argument `{}` has the wrong type: the kernel takes {takes} there",
            argument.name
        );
    }
    Ok(())
}
