//! Every method against the reference, on random models.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use book_lab::testing;
use chapter_15_language_model::check::{self, Prediction};
use chapter_15_language_model::model::{Model, Shape};
use chapter_15_language_model::{reference, sample, Decoder, Method, VARIANTS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TINY: Shape = Shape {
    vocabulary: 37,
    width: 24,
    hidden: 40,
    heads: 1,
    layers: 1,
    ..Shape::GPT2
};

/// Lends a decoder to one test at a time: a wait for the whole device would spoil another's capture.
fn with_decoder<T>(
    model: &Model,
    method: Method,
    work: impl FnOnce(&mut Decoder) -> Result<T>,
) -> Result<T> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut decoder = Decoder::new(&testing::device().ctx, model, method)?;
    work(&mut decoder)
}

fn predict(decoder: &mut Decoder, tokens: &[u32]) -> Result<Prediction> {
    decoder.push(tokens)?;
    decoder.predict()?;
    decoder.prediction()
}

fn check(model: &Model, text: &[u32], found: &Prediction) -> Result<()> {
    let tolerance = check::tolerance(&model.shape, text.len());
    check::prediction(found, &reference::logits(model, text), tolerance)
}

fn methods() -> impl Iterator<Item = Method> {
    VARIANTS.iter().filter_map(|variant| variant.how)
}

#[track_caller]
fn assert_right(shape: Shape, seed: u64, len: usize) {
    let model = Model::seeded(shape, seed);
    let text = model.seeded_text(seed, len);
    for method in methods().filter(|method| method.suits(&shape).is_ok()) {
        let found = with_decoder(&model, method, |decoder| predict(decoder, &text));
        let verdict = found.and_then(|found| check(&model, &text, &found));
        verdict.unwrap_or_else(|error| panic!("{method:?}, {len} tokens, {shape:?}: {error}"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_shape_is_right(
        (heads, size) in (1..4usize, prop_oneof![3..=64usize, (1..=8usize).prop_map(|n| 8 * n)]),
        (eights, vocabulary, layers) in (1..50usize, 1..300usize, 1..3usize),
        (seed, len) in (any::<u64>(), 1..4usize),
    ) {
        let (width, hidden) = (heads * size, 8 * eights);
        assert_right(Shape { vocabulary, width, hidden, heads, layers, ..TINY }, seed, len);
    }
}

#[test]
fn long_texts_and_a_full_context_are_right() {
    // A block of `attend_wide` takes 192 tokens in one turn of its loop.
    for len in [33, 197] {
        assert_right(
            Shape {
                context: 197,
                ..TINY
            },
            1,
            len,
        );
    }
}

#[test]
fn the_largest_sizes_are_right() {
    let (vocabulary, width, hidden) = (100_003, 8, 8192);
    assert_right(
        Shape {
            vocabulary,
            width,
            hidden,
            ..TINY
        },
        2,
        2,
    );
    let (width, heads) = (320, 5);
    assert_right(
        Shape {
            width,
            heads,
            ..TINY
        },
        3,
        2,
    );
}

#[test]
fn a_decoder_goes_on_from_token_to_token() {
    let model = Model::seeded(Shape { layers: 2, ..TINY }, 4);
    let text = model.seeded_text(4, 8);
    for method in methods() {
        let steps = |decoder: &mut Decoder| {
            for new in [0..1, 1..2, 2..2, 2..7, 7..8] {
                let found = predict(decoder, &text[new.clone()])?;
                check(&model, &text[..new.end], &found)?;
            }
            Ok(())
        };
        with_decoder(&model, method, steps).unwrap();
    }
}

#[test]
fn of_equal_logits_the_first_is_picked() {
    let mut model = Model::seeded(
        Shape {
            vocabulary: 3000,
            ..TINY
        },
        5,
    );
    model.tokens.weights.fill(0.0);
    for token in [2999, 1500, 1030] {
        model.tokens.bias[token] = 1.0;
    }
    let found = with_decoder(&model, Method::Cache, |decoder| predict(decoder, &[0]));
    assert_eq!(found.unwrap().best, 1030);
}

#[test]
fn the_check_notices_one_dropped_term_of_any_product() {
    let model = Model::seeded(Shape::SMALL, 6);
    let text = model.seeded_text(6, 33);
    let tolerance = check::tolerance(&model.shape, text.len());
    let expected = reference::logits(&model, &text);
    assert!(check::logits(&expected.rounded(), &expected, tolerance).is_ok());
    for which in 0..5 {
        let mut wrong = model.clone();
        let layer = &mut wrong.layers[1];
        let (qkv, out, up, down) = (
            &mut layer.qkv,
            &mut layer.out,
            &mut layer.up,
            &mut layer.down,
        );
        let linear = [qkv, out, up, down, &mut wrong.tokens]
            .into_iter()
            .nth(which)
            .unwrap();
        let cols = linear.weights.len() / linear.bias.len();
        linear
            .weights
            .chunks_mut(cols)
            .for_each(|row| row[cols - 1] = 0.0);
        let found = reference::logits(&wrong, &text).rounded();
        assert!(
            check::logits(&found, &expected, tolerance).is_err(),
            "{which}"
        );
    }
    assert!(check::logits(&[f32::NAN; 1001], &expected, tolerance).is_err());
}

#[test]
fn what_would_overrun_a_buffer_is_refused() {
    let refusal = |model: &Model, method, tokens: &[u32]| {
        let outcome = with_decoder(model, method, |decoder| predict(decoder, tokens));
        outcome.unwrap_err().to_string()
    };
    let mut model = Model::seeded(Shape { context: 2, ..TINY }, 7);
    assert!(refusal(&model, Method::Cache, &[]).contains("no text"));
    assert!(refusal(&model, Method::Cache, &[37]).contains("model's 37"));
    assert!(refusal(&model, Method::Graph, &[1, 1, 1]).contains("context is 2"));
    model.layers[0].up.weights.pop();
    assert!(refusal(&model, Method::Cache, &[1]).contains("do not fit"));
    let odd = Model::seeded(Shape { width: 20, ..TINY }, 7);
    assert!(refusal(&odd, Method::Fused, &[1]).contains("multiple of 8"));
    let thin = Model::seeded(Shape { heads: 4, ..TINY }, 7);
    assert!(refusal(&thin, Method::Fused, &[1]).contains("multiple of 4"));
    let wide = Model::seeded(Shape { width: 72, ..TINY }, 7);
    assert!(refusal(&wide, Method::Cache, &[1]).contains("heads of up to 64"));
}

#[test]
fn tokens_are_sampled_in_proportion_to_their_weights() {
    let logits = [0.0, 3f32.ln(), -1e30, 0.0];
    let counts = |temperature| {
        let mut counts = [0; 4];
        for i in 0..110 {
            counts[sample(&logits, temperature, (i as f32 + 0.5) / 110.0) as usize] += 1;
        }
        counts
    };
    assert_eq!(counts(1.0), [22, 66, 0, 22]);
    assert_eq!(counts(0.5), [10, 90, 0, 10]);
    assert_eq!([counts(0.0), counts(1e-300)], [[0, 110, 0, 0]; 2]);
}
