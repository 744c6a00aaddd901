//! Comparing an array with what the reference kernel left in it.

use anyhow::Result;
use book_plan::{Compare, Fill, Tolerance, Value};

use crate::compare::{difference, wrong_values};

pub fn same(array: &Value, tolerance: Tolerance, found: &[u64], right: &[u64]) -> Result<()> {
    let number = array.number;
    let (mut name, mut found, mut right) = (array.name.clone(), found.to_vec(), right.to_vec());
    match array.compare {
        Compare::InOrder => {}
        Compare::AnyOrder => {
            number.sort(&mut found);
            number.sort(&mut right);
            name.insert_str(0, "After sorting, ");
        }
        Compare::Never => return Ok(()),
    }
    // A byte or a short may be the poison by right, so nothing is said of it.
    let is_poison =
        |bits| array.fill == Fill::Poison && number.bytes() >= 4 && bits == number.poison();
    let agree = |found, right| {
        let is_near = || tolerance.allows(number.decode(found), number.decode(right));
        found == right || number.is_float() && !is_poison(found) && !is_poison(right) && is_near()
    };
    let wrong = (0..right.len()).filter(|&i| !agree(found[i], right[i]));
    wrong_values(wrong, right.len(), |i| {
        let shown = |bits| (number.show(bits), is_poison(bits));
        let differs = difference(shown(found[i]), shown(right[i]));
        format!("{name}[{i}] {differs}")
    })
}
