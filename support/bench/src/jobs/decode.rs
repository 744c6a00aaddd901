//! Chapter 15, beside PyTorch's operations in a CUDA graph.

use std::cell::RefCell;
use std::mem;

use anyhow::Result;
use chapter_15_language_model::model::{f16_bits, Model, Shape};
use chapter_15_language_model::{check, reference, Decoder, Method, VARIANTS};

use crate::bench::Bench;
use crate::pytorch::Inputs;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (shape, cached) = bench.size((Shape::GPT2, 128), (Shape::SMALL, 2));
    let title = "A token of GPT-2 124M, with random weights, after 128 others";
    bench.job("decode", title, 2 * shape.weights())?;
    let model = Model::seeded(shape, 1);
    let text = model.seeded_text(1, cached + 1);
    let expected = reference::logits(&model, &text);

    let tolerance = check::tolerance(&shape, text.len());
    // The graph goes first, as it does in its peer's process. It is a tenth slower in a process
    // that has already run other decoders.
    for variant in VARIANTS.iter().rev() {
        // `operations` would be a hundred times the length of the other bars.
        let Some(method) = variant.how.filter(|&method| method != Method::Operations) else {
            continue;
        };
        let mut decoder = Decoder::new(&bench.ctx, &model, method)?;
        decoder.push(&text)?;
        // The default stream cannot be captured, so the events and the flush move to this one.
        bench.stream.synchronize()?;
        let default = mem::replace(&mut bench.stream, decoder.stream());
        let timed = bench.time(variant.name, &mut decoder, Decoder::predict, |decoder| {
            check::prediction(&decoder.prediction()?, &expected, tolerance)
        });
        bench.stream = default;
        timed?;
    }

    let all = RefCell::new(Vec::new());
    let append = |values: &[f32]| {
        all.borrow_mut().extend(f16_bits(values));
        Ok(())
    };
    model.map(append, append)?;
    let weights = bench.stream.clone_htod(&all.into_inner())?;
    let text = bench.stream.clone_htod(&text)?;
    // The peer also rounds its vectors to 11 bits, some ten times in each layer.
    let tolerance = (10.0 * shape.layers as f64).sqrt() / 2048.0;
    Inputs::new()?
        .with("weights", "float16", &[weights.len()], &weights)?
        .with("text", "int32", &[text.len()], &text)?
        .compare(bench, include_str!("decode.py"), "graph", |found| {
            check::logits(found, &expected, tolerance)
        })?;
    bench.ceiling_read(&weights)
}
