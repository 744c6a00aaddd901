//! Chapter 14's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use anyhow::Result;
use book_lab::random;
use book_lab::testing::{self, device, Program};
use chapter_14_attention::attender::{can_run, Attender};
use chapter_14_attention::check::{check, softmax_tolerance, tolerance};
use chapter_14_attention::softmax::{self, Method as Softmax};
use chapter_14_attention::{attention, reference, weights, Inputs, Method, Shape, HEAD, VARIANTS};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-14-attention"));
const SAFE: [Softmax; 3] = [Softmax::Passes, Softmax::Online, Softmax::Tuned];

fn shape(heads: usize, tokens: usize) -> Shape {
    Shape { heads, tokens }
}

/// Those that this device can run.
fn methods() -> Vec<Method> {
    let all = VARIANTS.iter().filter_map(|variant| variant.how);
    Vec::from_iter(all.filter(|&method| can_run(device(), method, shape(1, 1)).is_ok()))
}

fn try_softmax(method: Softmax, scores: &[f32], columns: usize) -> Result<()> {
    let (found, _) = softmax::softmax(&device().ctx.default_stream(), method, scores, columns)?;
    softmax::check(&found, &softmax::of_rows(scores, columns), columns)
}

/// Checks one row in every `step`, counting back from the last.
fn try_attention(method: Method, inputs: &Inputs, step: usize) -> Result<()> {
    let (found, _) = attention(&device().ctx.default_stream(), method, inputs)?;
    let mut rows = found.chunks(HEAD).enumerate().rev().step_by(step);
    rows.try_for_each(|(row, found)| {
        let (seen, place) = (inputs.seen_by(row), format!("{method:?}, row {row}"));
        let tolerance = tolerance(seen);
        check(found, &reference(seen), HEAD, |i| tolerance[i]).map_err(|e| e.context(place))
    })
}

#[test]
fn the_reference_weighs_the_values_of_earlier_tokens_by_their_scores() {
    let mut inputs = Inputs::telling(1, shape(2, 3));
    inputs.q.fill(0.0);
    inputs.k.fill(0.0);
    inputs.v.fill(0.0);
    (0..6).for_each(|row| inputs.v[row * HEAD + row] = 1.0);
    // In the second head, the second token's scores are 0 and ln 3.
    (inputs.q[4 * HEAD], inputs.k[4 * HEAD]) = (8.0, 3f32.ln());
    let found = reference(inputs.seen_by(4)).map(|x| (1e6 * x).round() / 1e6);
    assert_eq!(found[..6], [0.0, 0.0, 0.0, 0.25, 0.75, 0.0]);
}

#[test]
fn every_softmax_is_right_at_awkward_widths() {
    let narrow = [1, 2, 31, 33, 197, 511, 512, 513, 4095, 4096, 4097];
    for columns in [&narrow[..], &[16_383, 16_385, 50_257, 51_199, 100_003]].concat() {
        let scores = softmax::random_scores(1, 3, columns, 0.0);
        for method in SAFE.into_iter().chain([Softmax::Naive]) {
            let verdict = try_softmax(method, &scores, columns);
            assert!(verdict.is_ok(), "{method:?}, {columns}: {verdict:?}");
        }
    }
}

#[test]
fn only_the_naive_softmax_overflows() {
    for offset in [100.0, -200.0, 1e30, f32::MAX, f32::MIN] {
        let scores = softmax::random_scores(1, 2, 700, offset);
        let error = try_softmax(Softmax::Naive, &scores, 700).unwrap_err();
        assert!(error.to_string().contains("is NaN"), "{error}");
        for method in SAFE {
            try_softmax(method, &scores, 700).unwrap();
        }
    }
}

#[test]
fn a_softmax_copes_with_masks_extremes_and_a_top_that_keeps_rising() {
    for columns in [5, 700, 60_001] {
        let row = |score: &dyn Fn(usize) -> f32| Vec::from_iter((0..columns).map(score));
        let rows = [
            row(&|i| [f32::NEG_INFINITY, -1e30][usize::from(i == columns - 1)]),
            row(&|i| [f32::MIN, f32::MAX, 0.0, f32::NEG_INFINITY][i % 4]),
            row(&|i| i as f32 / 1000.0),
            row(&|i| -(i as f32)),
        ];
        for method in SAFE {
            try_softmax(method, &rows.concat(), columns).unwrap();
        }
    }
}

#[test]
fn every_attention_is_right_at_awkward_lengths() {
    for (heads, tokens) in [
        (1, 1),
        (17, 2),
        (18, 33),
        (1, 64),
        (2, 65),
        (1, 129),
        (3, 197),
    ] {
        for method in methods() {
            try_attention(method, &Inputs::telling(1, shape(heads, tokens)), 1).unwrap();
        }
    }
}

#[test]
fn a_long_sequence_uses_each_stage_again_and_again() {
    let (tokens, step) = device().default_size((20_011, 499), (601, 1));
    let inputs = Inputs::telling(2, shape(1, tokens));
    for method in methods() {
        try_attention(method, &inputs, step).unwrap();
    }
}

#[test]
fn attention_copes_with_scores_as_large_and_as_negative_as_halves_can_make() {
    let mut inputs = Inputs::random(1, shape(1, 150), 1.0);
    inputs.k.fill(65_504.0);
    for sign in [1.0, -1.0] {
        inputs.q.fill(sign * 65_504.0);
        for method in methods() {
            // The scores are all equal, as they would be if all were 0.
            let (found, _) = attention(&device().ctx.default_stream(), method, &inputs).unwrap();
            for (row, found) in found.chunks(HEAD).enumerate() {
                let [_, keys, values] = inputs.seen_by(row);
                let plain = [&[0.0; HEAD], keys, values];
                let tolerance = tolerance(plain);
                check(found, &reference(plain), HEAD, |i| tolerance[i]).unwrap();
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_softmax_is_near_the_reference(
        method in select(SAFE.to_vec()),
        (rows, columns) in (1..5usize, prop_oneof![1..600usize, 1..20_000usize]),
        (middle, spread) in (-1e4..1e4f32, select(vec![1f32, 30.0, 1000.0])),
        seed: u64,
    ) {
        let scores = random::floats(seed, rows * columns, middle - spread..middle + spread);
        try_softmax(method, &scores, columns).unwrap();
    }

    #[test]
    fn any_attention_is_near_the_reference(
        method in select(methods()),
        (heads, tokens) in (1..3usize, 1..280usize),
        size in select(vec![1f32, 4.0, 16.0]),
        seed: u64,
    ) {
        try_attention(method, &Inputs::random(seed, shape(heads, tokens), size), 1).unwrap();
    }
}

#[test]
fn no_tolerance_of_a_softmax_hides_a_term_that_its_sum_has_lost() {
    // Any term of a short row, and the peak of a long one.
    for (columns, from) in [(4000, 0), (100_003, 100_002)] {
        let weights = softmax::of_rows(&softmax::random_scores(1, 1, columns, 0.0), columns);
        let peak = weights[columns - 1];
        for lost in &weights[from..] {
            assert!(peak / (1.0 - lost) - peak > 2.0 * softmax_tolerance(peak, columns));
        }
    }
}

#[test]
fn the_row_of_zeros_shows_a_lost_term_at_any_width() {
    for columns in [2, 4000, 100_003, 1 << 21] {
        let expected = softmax::of_rows(&softmax::random_scores(1, 2, columns, 5.0), columns);
        let without = |lost: usize| {
            let rows = expected.chunks(columns);
            let rows = rows.flat_map(|row| row.iter().map(move |w| (w / (1.0 - row[lost])) as f32));
            Vec::from_iter(rows)
        };
        let right = Vec::from_iter(expected.iter().map(|&weight| weight as f32));
        softmax::check(&right, &expected, columns).unwrap();
        for lost in [0, columns / 3, columns / 2, columns - 1] {
            let verdict = softmax::check(&without(lost), &expected, columns);
            assert!(verdict.is_err(), "{lost} of {columns}");
        }
    }
}

#[test]
fn values_from_the_wrong_tile_or_head_fail() {
    const TILE: usize = 64 * HEAD;
    let inputs = Inputs::telling(1, shape(2, 4096));
    let row = inputs.shape.rows() - 1;
    let (expected, room) = (
        reference(inputs.seen_by(row)),
        tolerance(inputs.seen_by(row)),
    );
    // One tile of the second head is replaced by each of the others, in either head.
    for other in (0..128).filter(|&other| other != 100) {
        let mut wrong = inputs.clone();
        (wrong.v).copy_within(other * TILE..(other + 1) * TILE, 100 * TILE);
        let found = reference(wrong.seen_by(row)).map(|x| x as f32);
        assert!(
            check(&found, &expected, HEAD, |i| room[i]).is_err(),
            "{other}"
        );
    }
}

#[test]
fn no_tolerance_of_attention_hides_a_lost_key() {
    let inputs = Inputs::telling(1, shape(1, 4096));
    for row in [1, 196, 4095] {
        let seen = inputs.seen_by(row);
        let (tolerance, weights) = (tolerance(seen), weights(seen[0], seen[1]));
        for (key, (weight, value)) in weights.iter().zip(seen[2].chunks(HEAD)).enumerate() {
            let column = value.iter().position(|&x| x == 1.0).unwrap();
            assert!(*weight > 2.0 * tolerance[column], "{row}, {key}");
        }
    }
    assert!(check(&[f32::NAN], &[0.0], 1, |_| f64::INFINITY).is_err());
}

#[test]
fn matrices_of_another_shape_are_refused_before_any_launch() {
    let stream = device().ctx.default_stream();
    let qkv = Inputs::telling(1, shape(1, 9)).upload(&stream).unwrap();
    let mut attender = Attender::new(&stream, Method::Fused, shape(1, 10)).unwrap();
    let error = attender.attend(&qkv, &mut shape(1, 10).output(&stream).unwrap());
    assert!(error.unwrap_err().to_string().contains("not those of"));
    assert!(softmax::softmax(&stream, Softmax::Tuned, &[0.0; 7], 2).is_err());
}

#[test]
fn an_older_card_lists_what_it_cannot_run_and_runs_the_rest() {
    if !device().emulated {
        let report = PROGRAM.json(&["--size", "197"]);
        return assert_eq!(testing::variants(&report).len(), 1 + methods().len());
    }
    let all = ["cpu", "scores", "fused", "tensor", "tuned"];
    for (capability, runs) in [("7.0", 3), ("7.5", 3), ("8.0", 4), ("8.6", 4), ("9.0", 5)] {
        let run = |args: &[&str]| {
            let mut command = PROGRAM.command(args);
            command
                .env("DEVICEEMU_CAPABILITY", capability)
                .arg("--json");
            testing::verified(&command.output().unwrap())
        };
        let report = run(&["--size", "70", "--heads", "1"]);
        assert_eq!(testing::variants(&report), all[..runs]);
        for (i, name) in all[runs..].iter().enumerate() {
            assert_eq!(report["not_run"][i]["variant"], *name);
            let reason = report["not_run"][i]["reason"].to_string();
            assert!(reason.contains("needs compute capability"), "{reason}");
        }
        let widest = run(&[
            "--variant",
            "softmax-tuned",
            "--size",
            "50257",
            "--rows",
            "1",
        ]);
        assert_eq!(testing::variants(&widest), ["softmax-tuned"]);
    }
}

#[test]
fn the_softmax_ladder_runs_its_naive_variant_on_large_scores_only_when_named() {
    let small = ["--softmax", "--size", "9", "--rows", "2"];
    assert_eq!(testing::variants(&PROGRAM.json(&small)).len(), 5);
    let large = [&small[..], &["--offset", "-1e4"]].concat();
    assert_eq!(
        PROGRAM.json(&large)["not_run"][0]["variant"],
        "softmax-naive"
    );
    PROGRAM.refuses(
        &[&large[..], &["--variant", "softmax-naive"]].concat(),
        "is NaN",
    );
}

#[test]
fn mistakes_in_the_flags_are_refused() {
    PROGRAM.check_common_flags(&["--size", "9"]);
    for (args, words) in [
        ("--size 0", "zero"),
        ("--heads 0", "zero"),
        ("--size 2M", "too large"),
        ("--size 1M --heads 60000", "too large"),
        ("--softmax --size 1G --rows 1G", "too large"),
        ("--softmax --offset 1e39", "a float can hold"),
        ("--softmax --offset NaN", "a float can hold"),
        ("--softmax --variant fused", "not a softmax's"),
        ("--variant softmax-tuned --heads 2", "no --heads"),
        ("--rows 3", "need --softmax"),
    ] {
        PROGRAM.refuses(&Vec::from_iter(args.split(' ')), words);
    }
}
