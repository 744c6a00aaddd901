//! The same product by cuBLAS, NVIDIA's library of linear algebra.

use anyhow::{ensure, Result};
use book_lab::Device;
use cudarc::cublas::sys::{self, cublasOperation_t::CUBLAS_OP_N};
use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use cudarc::driver::CudaSlice;

use crate::Shape;

/// Fails unless cuBLAS can run. cudarc would panic later if it could not load the library.
pub fn find_library(device: &Device) -> Result<()> {
    ensure!(!device.emulated, "cuBLAS needs a GPU");
    // SAFETY: this loads a library named as cuBLAS is, whose initialisers we must trust anyway.
    let is_present = unsafe { sys::is_culib_present() };
    ensure!(
        is_present,
        "cuBLAS was not found: install the CUDA toolkit, and put the folder that holds \
         libcublas.so on LD_LIBRARY_PATH (on Windows, CUDA 12's bin folder on PATH)"
    );
    Ok(())
}

/// Queues C = A B on the stream of `blas`.
pub fn multiply(
    blas: &CudaBlas,
    shape: Shape,
    a: &CudaSlice<f32>,
    b: &CudaSlice<f32>,
    c: &mut CudaSlice<f32>,
) -> Result<()> {
    shape.fits([a, b, c])?;
    // ANCHOR: gemm
    let [m, n, k] = [shape.m, shape.n, shape.k].map(|side| side as i32);
    let config = GemmConfig {
        transa: CUBLAS_OP_N,
        transb: CUBLAS_OP_N,
        m: n,
        n: m,
        k,
        alpha: 1.0,
        beta: 0.0,
        lda: n,
        ldb: k,
        ldc: n,
    };
    // SAFETY: read by columns, `b` is n × k, `a` is k × m and `c` is n × m, as `config` says.
    unsafe { blas.gemm(config, b, a, c) }?;
    // ANCHOR_END: gemm
    Ok(())
}
