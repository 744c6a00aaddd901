//! Chapter 13, beside cuBLAS's `cublasGemmEx`. Both take and give halves, and add in 32 bits.

use anyhow::Result;
use book_kernels::TENSOR_HOPPER;
use book_lab::Shape;
use chapter_13_tensor_cores::check::{check_exact, fractions, near, whole_numbers};
use chapter_13_tensor_cores::needs::suits;
use chapter_13_tensor_cores::operands::{to_halves, Input, Operands};
use chapter_13_tensor_cores::{reference, Method, VARIANTS};
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use cudarc::driver::{LaunchConfig, PushKernelArg};

use super::matmul::{sample, SPARSE};
use crate::bench::Bench;
use crate::blas;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (side, stream) = (bench.size(4096, 32), bench.stream.clone());
    let shape = Shape::square(side);
    let title = "Product of two matrices of 4096 × 4096 halves, with 32-bit sums";
    bench.job("matmul-f16", title, 3 * 2 * side * side)?;
    bench.operations(shape.operations())?;

    // A card draws less power for small whole numbers, and runs faster. So fractions are timed.
    let (timed, exact) = (fractions(1, shape), whole_numbers(1, shape));
    let m = side.div_ceil(SPARSE);
    let some_rows = |Input { a, b, .. }: &Input| Input {
        a: sample(a, side),
        b: b.clone(),
        shape: Shape { m, ..shape },
    };
    let (check_near, expected) = (near(&some_rows(&timed)), reference(&some_rows(&exact)));
    let mut first = None;
    let mut time = |bench: &mut Bench, name: &str, method: Method| {
        let multiply = method.load(&stream)?;
        let mut operands = Operands::upload(&stream, &timed)?;
        bench.time(name, &mut operands, &multiply, |operands| {
            check_near(&sample(&operands.download()?, side))?;
            let mut operands = Operands::upload(&stream, &exact)?;
            multiply(&mut operands)?;
            let found = operands.download()?;
            check_exact(&sample(&found, side), &expected)?;
            book_lab::same(&found, first.get_or_insert_with(|| found.clone()))
        })
    };

    let (capability, mut best) = (bench.ctx.compute_capability()?, None);
    for variant in VARIANTS {
        let ours = variant.how.filter(|&method| method != Method::Cublas);
        if let Some(method) = ours.filter(|&method| suits(method, capability).is_ok()) {
            time(bench, variant.name, method)?;
            best = Some(variant.name);
        }
    }
    if blas::open(bench).is_some() {
        time(bench, "cuBLAS", Method::Cublas)?;
        best.map_or(Ok(()), |best| bench.compare(best, "cuBLAS"))?;
    }
    match suits(Method::Hopper, capability) {
        Ok(()) => ceiling(bench, &timed),
        Err(_) => bench.ceiling_copy(),
    }
}

/// As many `wgmma`s, spread over every SM, on values of A that stay in shared memory.
fn ceiling(bench: &mut Bench, Input { a, shape, .. }: &Input) -> Result<()> {
    const OPERATIONS_IN_STEP: u64 = 2 * 128 * 256 * 64;
    let (ctx, stream) = (bench.ctx.clone(), bench.stream.clone());
    let kernel = book_lab::kernel(&ctx, TENSOR_HOPPER, "multiply_only")?;
    let sms = ctx.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
    let values = stream.clone_htod(&to_halves(a, shape.k, shape.m, shape.k))?;
    let count = (values.len() / 8) as i32;
    let steps = (shape.operations()).div_ceil(u64::from(sms) * OPERATIONS_IN_STEP) as i32;
    let config = LaunchConfig {
        grid_dim: (sms, 1, 1),
        block_dim: (256, 1, 1),
        shared_mem_bytes: 0,
    };
    bench.ceiling("multiplying alone", || {
        let mut launch = stream.launch_builder(&kernel);
        // SAFETY: the kernel only reads `values`, which has `count` pieces of 16 bytes.
        unsafe { launch.arg(&values).arg(&count).arg(&steps).launch(config) }?;
        Ok(())
    })
}
