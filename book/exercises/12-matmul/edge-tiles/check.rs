use anyhow::Result;

use crate::{product::Product, Lab};

pub fn check(lab: &mut Lab) -> Result<()> {
    let product = Product {
        kernel: "product",
        block: (16, 16),
        tile: (16, 16),
        b_is_transposed: false,
    };
    // Whole tiles, and then one edge at a time.
    product.check(lab, &[[16; 3], [16, 16, 20], [16, 5, 16], [5, 16, 16]])?;
    // The limit is for the last of these.
    product.check(lab, &[[1; 3], [33, 47, 19], [2, 40, 100], [48; 3]])
}
