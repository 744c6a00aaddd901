//! One layer of chapter 15's model, as the two variants launch it.

use crate::draw::{Drawing, Figure};

/// Each fused kernel, and the operations that it does.
const KERNELS: [(&str, &[&str]); 5] = [
    (
        "norm_linear_remember",
        &["layer_norm", "linear (qkv)", "remember"],
    ),
    ("attend_wide", &["attend"]),
    ("linear_add", &["linear (out)", "add_to"]),
    ("norm_linear_gelu", &["layer_norm", "linear (up)", "gelu"]),
    ("linear_add", &["linear (down)", "add_to"]),
];

pub fn figure() -> Figure {
    const STEP: f64 = 27.0;
    let (mut d, mut top) = (Drawing::default(), 28.0);
    d.text("bold", (90.0, 12.0), "an operation each");
    d.text("bold", (270.0, 12.0), "fused");
    for (kernel, operations) in KERNELS {
        let height = STEP * operations.len() as f64 - 5.0;
        d.cell("wash green", (190.0, top), (160.0, height), kernel);
        d.arrow("", (164.0, top + height / 2.0), (186.0, top + height / 2.0));
        for operation in operations {
            let look = match operation.starts_with("linear") {
                true => "wash blue",
                false => "shade",
            };
            d.cell(look, (20.0, top), (140.0, STEP - 5.0), operation);
            top += STEP;
        }
        top += 6.0;
    }
    let alt = "A column of eleven kernels, beside the five fused kernels that do the same work.";
    let caption = "One layer, from top to bottom. Only the four blue kernels read a matrix.";
    Figure::still(d, top, alt, caption)
}
