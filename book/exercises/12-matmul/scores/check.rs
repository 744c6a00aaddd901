use anyhow::Result;

use crate::{product::Product, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    let product = Product {
        kernel: "scores",
        block: (32, 32),
        tile: (32, 32),
        b_is_transposed: true,
    };
    product.check(lab, &[[2, 3, 2], [1, 1, 1], [32, 32, 32], [3, 2, 130]])?;
    // The limits are for the last of these.
    product.check(lab, &[[33, 70, 45], [70, 1, 3], [64, 128, 64]])
}
