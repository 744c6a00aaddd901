use anyhow::Result;

use crate::{product::Product, verdict::too_costly, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    let product = Product {
        kernel: "product",
        block: (32, 1),
        tile: (8, 16),
        b_is_transposed: false,
    };
    product.check(lab, &[[16, 8, 16], [16, 8, 48], [32, 24, 16], [48, 40, 64]])?;
    let multiplies = ["fma.rn.f32", "mul.f32", "mul.rn.f32"].map(|name| lab.ptx.contains(name));
    if multiplies.contains(&true) || !lab.ptx.contains("mma.sync") {
        return too_costly("the kernel does its own multiplying. Leave all of that to `mma`.");
    }
    Ok(())
}
