use anyhow::Result;

use crate::{
    counts::{launches, Count},
    product::Product,
    verdict::too_costly,
    Lab,
};

const SHARED_BYTES_LOADED: Count = Count {
    field: "bytes",
    space: "shared",
    action: "load",
};

pub fn check(lab: &mut Lab) -> Result<()> {
    let product = Product {
        kernel: "product",
        block: (16, 16),
        tile: (64, 64),
        b_is_transposed: false,
    };
    // The limits are for the last of these.
    let last = [128, 256, 32];
    product.check(lab, &[[64, 64, 16], [64, 64, 80], [128, 64, 48], last])?;

    let terms = f64::from(last.iter().product::<u32>());
    for launch in launches() {
        let each = launch.total(&SHARED_BYTES_LOADED) as f64 / 4.0 / terms;
        if each > 0.5 {
            return too_costly(format!(
                "the threads read shared memory too often.\nThey loaded {each:.2} floats from it \
                 for each multiply-add, and the limit is 0.50."
            ));
        }
    }
    Ok(())
}
