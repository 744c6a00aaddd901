//! Chapter 15: GPT-2, a token at a time.
//!
//! The kernels are in `kernels/src/gpt.cu` and `kernels/src/gpt_fused.cu`.

mod arguments;
pub mod check;
mod decoder;
mod fused;
mod graph;
pub mod model;
mod plain;
pub mod reference;
mod sample;
mod workspace;

use book_lab::Variant;

pub use decoder::Decoder;
pub use graph::{capture, untracked_stream};
pub use sample::sample;

/// A way to work out the next token on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Operations,
    Cache,
    Fused,
    Graph,
}

use Method::*;

pub const VARIANTS: &[Variant<Option<Method>>] = &[
    Variant::new("cpu", "plain Rust, in 64 bits", None),
    Variant::new("operations", "a kernel an operation", Some(Operations)),
    Variant::new("cache", "keys and values are kept", Some(Cache)),
    Variant::new("fused", "f16 weights, and fewer kernels", Some(Fused)),
    Variant::new("graph", "one launch a token", Some(Graph)),
];

impl Method {
    /// Whether it rounds the matrices to 16 bits.
    pub fn is_f16(self) -> bool {
        matches!(self, Fused | Graph)
    }

    /// Fails, and says why, if this method's kernels cannot take a model of that shape.
    pub fn suits(self, shape: &model::Shape) -> anyhow::Result<()> {
        plain::suits(shape)?;
        if self.is_f16() {
            fused::suits(shape)?;
        }
        Ok(())
    }
}
