//! Chapter 12, beside cuBLAS's `cublasSgemm`. A new handle does not use tf32.

use anyhow::Result;
use book_lab::same;
use chapter_12_matmul::check::{check, exact_inputs};
use chapter_12_matmul::multiplier::Multiplier;
use chapter_12_matmul::{cublas, reference, Method, Shape, VARIANTS};
use cudarc::driver::CudaSlice;

use crate::bench::Bench;
use crate::blas;

/// The CPU works out one row in this many. Being a prime, it visits every part of a tile.
pub const SPARSE: usize = 31;

/// Those rows of a matrix that has `side` columns.
pub fn sample(matrix: &[f32], side: usize) -> Vec<f32> {
    Vec::from_iter(matrix.chunks(side).step_by(SPARSE)).concat()
}

type Work<'a> = &'a dyn Fn(&mut CudaSlice<f32>) -> Result<()>;

/// Of two square matrices.
pub fn run(bench: &mut Bench, id: &str, side: usize) -> Result<()> {
    let title = format!("Product of two matrices of {side} × {side} floats");
    let (side, stream) = (bench.size(side, side / 128), bench.stream.clone());
    let shape = Shape::square(side);
    bench.job(id, &title, 3 * 4 * side * side)?;
    let (a, b) = exact_inputs(1, shape);
    let m = side.div_ceil(SPARSE);
    let expected = reference(&sample(&a, side), &b, Shape { m, ..shape });
    let (a, b) = (stream.clone_htod(&a)?, stream.clone_htod(&b)?);

    let mut first = None;
    let mut time = |bench: &mut Bench, name: &str, work: Work| {
        let mut c = stream.clone_htod(&vec![f32::NAN; side * side])?;
        bench.time(name, &mut c, work, |c| {
            let found = stream.clone_dtoh(c)?;
            check(&sample(&found, side), &expected, side, |_| 0.0)?;
            // Nothing rounds, so in the other rows the variants must agree with one another.
            same(&found, first.get_or_insert_with(|| found.clone()))
        })
    };
    for variant in VARIANTS {
        if let Some(method) = variant.how.filter(|&method| method != Method::Cublas) {
            let ours = Multiplier::new(&bench.ctx, method, shape)?;
            time(bench, variant.name, &|c| ours.multiply(&stream, &a, &b, c))?;
        }
    }
    if let Some(blas) = blas::open(bench) {
        time(bench, "cuBLAS", &|c| {
            cublas::multiply(&blas, shape, &a, &b, c)
        })?;
        bench.compare("tuned", "cuBLAS")?;
    }
    bench.ceiling_multiply(shape.operations())
}
