//! The book's kernels, as PTX text.
//!
//! Each `src/NAME.cu` is a constant here, in capitals: `histogram.cu` is `HISTOGRAM`. Hand one to
//! cudarc's `Ptx::from_src`. The PTX is committed beside its source, so building needs no CUDA
//! tools until you edit a `.cu`; the build then compiles that file with NVRTC, which
//! `cargo xtask setup` fetches.

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
