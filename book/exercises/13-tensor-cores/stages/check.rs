use anyhow::Result;

use crate::counts::{at_least, SHARED_ACCESSES};
use crate::{product::Product, verdict::too_costly, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    let product = Product {
        kernel: "product",
        block: (16, 16),
        tile: (16, 16),
        b_is_transposed: false,
    };
    // The rule of sharing does not see asynchronous copies, so it finds little global memory used.
    lab.sharing.shared = f64::INFINITY;
    product.check(lab, &[[16; 3], [16, 16, 32], [16, 16, 80], [32, 64, 48]])?;
    let otherwise = "the tiles must still come to shared memory by `cp.async`.";
    if !lab.ptx.contains(".shared.global") {
        return too_costly(otherwise);
    }
    // In each of the last case's three steps, a thread needs at least four loads for a strip of 16.
    at_least(32 * 64 * 3 * 4, &SHARED_ACCESSES, otherwise)
}
