use anyhow::Result;

use crate::{product::Product, verdict::too_costly, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    let product = Product {
        kernel: "product",
        block: (32, 1),
        tile: (16, 16),
        b_is_transposed: true,
    };
    product.check(lab, &[[16, 16, 32], [16, 32, 96], [32, 64, 64]])?;
    if lab.kernel("product")?.static_shared_bytes() > 2048 || lab.ptx.contains(".extern .shared") {
        return too_costly("the tiles must still fit in 2,048 bytes of static shared memory.");
    }
    if !lab.ptx.contains("ldmatrix") {
        return too_costly("the fragments must still be loaded by `ldmatrix`.");
    }
    Ok(())
}
