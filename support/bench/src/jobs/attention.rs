//! Chapter 14, beside PyTorch's `softmax` and `scaled_dot_product_attention`.

use anyhow::{ensure, Result};
use book_lab::random;
use chapter_14_attention::attender::{can_run, Attender};
use chapter_14_attention::check::{check, tolerance};
use chapter_14_attention::softmaxer::Softmaxer;
use chapter_14_attention::{download, reference, softmax, Inputs, Shape, HEAD, VARIANTS};

use crate::bench::Bench;
use crate::{host, pytorch};

/// The CPU works out one row in this many. Being a prime, it visits every part of a tile.
const SPARSE: usize = 61;

/// The chosen rows of a result. The others need only have been written, and hold no NaN.
fn sample(matrix: &[f32], columns: usize) -> Result<Vec<f32>> {
    ensure!(!matrix.iter().any(|x| x.is_nan()), "it holds a NaN");
    Ok(Vec::from_iter(matrix.chunks(columns).step_by(SPARSE)).concat())
}

pub fn softmax(bench: &mut Bench, id: &str, rows: usize, columns: usize) -> Result<()> {
    let title = format!("Softmax of {rows} rows of {columns} floats");
    let (rows, stream) = (bench.size(rows, 2), bench.stream.clone());
    bench.job(id, &title, 8 * rows * columns)?;
    let part = |part: std::ops::Range<_>| random::floats(part.start as u64, part.len(), -4.0..4.0);
    let scores = host::fill(rows * columns, part);
    let expected = softmax::of_rows(&sample(&scores, columns)?, columns);
    let is_right = |found: &[f32]| softmax::check(&sample(found, columns)?, &expected, columns);
    let unwritten = stream.clone_htod(&vec![f32::NAN; scores.len()])?;
    let scores = stream.clone_htod(&scores)?;

    for variant in softmax::VARIANTS {
        if let Some(method) = variant.how {
            let ours = Softmaxer::new(&bench.ctx, method, columns)?;
            bench.time(
                variant.name,
                &mut unwritten.try_clone()?,
                |weights| ours.run(&stream, &scores, weights),
                |weights| is_right(&stream.clone_dtoh(weights)?),
            )?;
        }
    }
    pytorch::Inputs::new()?
        .with("scores", "float32", &[rows, columns], &scores)?
        .compare(bench, include_str!("softmax.py"), "softmax-tuned", is_right)?;
    bench.ceiling_copy()
}

pub fn attention(bench: &mut Bench) -> Result<()> {
    let title = "Causal attention, 8 × 12 heads of 4096 tokens × 64 halves";
    let sides = bench.size([8, 12, 4096, HEAD], [1, 2, 70, HEAD]);
    let (heads, tokens, stream) = (sides[0] * sides[1], sides[2], bench.stream.clone());
    let shape = Shape { heads, tokens };
    bench.job("attention", title, 4 * 2 * shape.rows() * HEAD)?;
    bench.operations(shape.operations())?;
    let inputs = Inputs::random(1, shape, 2.0);
    let each = |work: fn([&[f32]; 3]) -> [f64; HEAD]| {
        let row = |i| work(inputs.seen_by(SPARSE * i));
        host::map(shape.rows().div_ceil(SPARSE), |part| {
            Vec::from_iter(part.flat_map(row))
        })
        .concat()
    };
    let (expected, tolerances) = (each(reference), each(tolerance));
    let is_right = |found: &[f32]| check(&sample(found, HEAD)?, &expected, HEAD, |i| tolerances[i]);
    let qkv = inputs.upload(&stream)?;

    let mut last = "";
    for variant in VARIANTS {
        let Some(method) = variant.how else { continue };
        if let Err(reason) = can_run(&bench.device, method, shape) {
            book_lab::note(format!("`{}` is not run: {reason}", variant.name));
            continue;
        }
        let mut ours = Attender::new(&stream, method, shape)?;
        bench.time(
            variant.name,
            &mut shape.output(&stream)?,
            |out| ours.attend(&qkv, out),
            |out| is_right(&download(out)?),
        )?;
        last = variant.name;
    }
    pytorch::Inputs::new()?
        .with("q", "float16", &sides, &qkv[0])?
        .with("k", "float16", &sides, &qkv[1])?
        .with("v", "float16", &sides, &qkv[2])?
        .compare(bench, include_str!("attention.py"), last, is_right)?;
    // One for each score that is not masked.
    bench.ceiling_exponentials((shape.rows() * (tokens + 1) / 2) as u64)
}
