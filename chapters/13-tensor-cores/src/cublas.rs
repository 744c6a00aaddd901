//! The same product by cuBLAS: halves in and out, with sums of 32 bits.

use std::sync::Arc;

use anyhow::Result;
use book_lab::Shape;
use cudarc::cublas::sys::cublasComputeType_t::CUBLAS_COMPUTE_32F;
use cudarc::cublas::sys::cublasGemmAlgo_t::CUBLAS_GEMM_DFALT;
use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::sys::{self, cudaDataType::CUDA_R_16F};
use cudarc::cublas::{result::gemm_ex, CudaBlas};
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut};

use crate::operands::Operands;
use crate::Multiply;

pub(crate) fn load(stream: &Arc<CudaStream>) -> Result<Multiply> {
    let (blas, stream) = (CudaBlas::new(stream.clone())?, stream.clone());
    // Otherwise cuBLAS may split a long sum, and round each part to 16 bits.
    let mode = sys::cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    // SAFETY: the handle is live.
    unsafe { sys::cublasSetMathMode(*blas.handle(), mode) }.result()?;
    Ok(Box::new(move |on: &mut Operands| {
        let Shape { m, n, k } = on.padded;
        let [m, n, k] = [m, n, k].map(|side| side as i32);
        let (a, _a_guard) = on.a.device_ptr(&stream);
        let (b, _b_guard) = on.b.device_ptr(&stream);
        let (c, _c_guard) = on.c.device_ptr_mut(&stream);
        let [alpha, beta] = [&1f32, &0f32].map(|float| std::ptr::from_ref(float).cast());
        // SAFETY: read by columns, `b` is k × n, `a` is k × m and `c` is n × m.
        #[rustfmt::skip]
        unsafe {
            gemm_ex(
                *blas.handle(), CUBLAS_OP_T, CUBLAS_OP_N, n, m, k,
                alpha, b as _, CUDA_R_16F, k, a as _, CUDA_R_16F, k,
                beta, c as _, CUDA_R_16F, n,
                CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DFALT,
            )?;
        };
        Ok(())
    }))
}
