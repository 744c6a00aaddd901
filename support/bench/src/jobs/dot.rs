//! Chapter 4, beside cuBLAS's `cublasSdot` and CUB's `DeviceReduce::Sum`.

use anyhow::{ensure, Result};
use chapter_04_dot::reducer::Reducer;
use chapter_04_dot::{check, reference, tolerance, Method, VARIANTS};
use cudarc::cublas::sys::{cublasPointerMode_t, cublasSdot_v2};
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaView, DevicePtr, DevicePtrMut};

use crate::bench::Bench;
use crate::nvcc::{self, Source};
use crate::{blas, host};

pub static CUB: Source = Source::new(include_str!("dot.cu"));

/// Of two vectors of 2 to the `power` floats.
pub fn dot(bench: &mut Bench, id: &str, power: u32) -> Result<()> {
    let (n, stream) = (bench.size(1 << power, 2052), bench.stream.clone());
    let title = format!("Dot product of {} Mi pairs of floats", n >> 20);
    bench.job(id, &title, 8 * n)?;
    if power <= 24 {
        bench.most_runs = 301;
    }
    // One allocation, so that the ceiling reads both vectors in one launch.
    let both = host::floats(1, 2 * n);
    let (a, b) = both.split_at(n);
    let expected = host::map(n, |part| reference(&a[part.clone()], &b[part]))
        .iter()
        .sum();
    let both = stream.clone_htod(&both)?;
    let inputs = [both.slice(..n), both.slice(n..)];

    for variant in VARIANTS {
        // `float` is there to show rounding, and is no rung of the ladder.
        if let Some(method) = variant.how.filter(|&method| method != Method::Float) {
            let reducer = Reducer::dot(&bench.ctx, method, method.threads())?;
            ours(bench, (variant.name, method), reducer, &inputs, expected)?;
        }
    }
    if let Some(blas) = blas::open(bench) {
        // Otherwise each call would also wait for its result to reach the host.
        blas.set_pointer_mode(cublasPointerMode_t::CUBLAS_POINTER_MODE_DEVICE)?;
        peer(bench, "cuBLAS", n, expected, |total| {
            let [a, b] = inputs.each_ref().map(|input| input.device_ptr(&stream));
            let (handle, n) = (*blas.handle(), n.try_into()?);
            // SAFETY: both inputs hold `n` floats, and `total` is one more on the device.
            Ok(
                unsafe { cublasSdot_v2(handle, n, a.0 as _, 1, b.0 as _, 1, total as _) }
                    .result()?,
            )
        })?;
        bench.compare("tuned", "cuBLAS")?;
    }
    bench.ceiling_read(&both)
}

pub fn sum(bench: &mut Bench) -> Result<()> {
    let (n, stream) = (bench.size(1 << 28, 2051), bench.stream.clone());
    bench.job("sum", "Sum of 256 Mi floats", 4 * n)?;
    let x = host::floats(1, n);
    let parts = host::map(n, |part| {
        x[part].iter().copied().map(f64::from).sum::<f64>()
    });
    let expected = parts.iter().sum();
    let x = stream.clone_htod(&x)?;

    for (name, method) in [("sum-tree", Method::Tree), ("sum-tuned", Method::Tuned)] {
        let reducer = Reducer::sum(&bench.ctx, method, method.threads())?;
        ours(bench, (name, method), reducer, &[x.as_view()], expected)?;
    }
    if let Some(cub) = CUB.library(bench) {
        // SAFETY: this is the signature in dot.cu.
        let sum = unsafe { cub.get::<nvcc::Reduction>("sum") }?;
        let call = |scratch, bytes: &mut usize, total| {
            let (x, n) = (x.device_ptr(&stream), n.try_into()?);
            // SAFETY: `x` holds `n` floats. Either the scratch is null and nothing is touched, or
            // it has the size that CUB asked for, and `total` is a float on the device.
            nvcc::succeeded(unsafe { sum(scratch, bytes, x.0, n, total, stream.cu_stream()) })
        };
        let mut bytes = 0;
        call(0, &mut bytes, 0)?;
        let mut scratch = stream.alloc_zeros::<u8>(bytes.max(1))?;
        peer(bench, "CUB", n, expected, |total| {
            call(scratch.device_ptr_mut(&stream).0, &mut bytes, total)
        })?;
        bench.compare("sum-tuned", "CUB")?;
    }
    bench.ceiling_read(&x)
}

/// Every term is positive, so `expected` is also the magnitude that the tolerance needs.
fn ours(
    bench: &mut Bench,
    (name, method): (&str, Method),
    mut reducer: Reducer<f32>,
    inputs: &[CudaView<f32>],
    expected: f64,
) -> Result<()> {
    let stream = bench.stream.clone();
    reducer.launch(&stream, inputs)?;
    let first = reducer.total(&stream)?;
    bench.time(
        name,
        &mut reducer,
        |reducer| reducer.launch(&stream, inputs),
        |reducer| {
            let last = reducer.total(&stream)?;
            ensure!(last == first, "it gave {first}, and later {last}");
            check(last, expected, tolerance(method, inputs[0].len(), expected))
        },
    )
}

/// Times a peer that adds in 32 bits, and leaves its total at the address that `work` is given.
fn peer(
    bench: &mut Bench,
    name: &str,
    n: usize,
    expected: f64,
    mut work: impl FnMut(CUdeviceptr) -> Result<()>,
) -> Result<()> {
    let stream = bench.stream.clone();
    bench.time(
        name,
        &mut stream.alloc_zeros::<f32>(1)?,
        |total| work(total.device_ptr_mut(&stream).0),
        |total| {
            let found = stream.clone_dtoh(total)?[0].into();
            check(found, expected, tolerance(Method::Float, n, expected))
        },
    )
}
