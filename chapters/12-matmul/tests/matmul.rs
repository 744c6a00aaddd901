//! Chapter 12's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::{env, fs};

use book_lab::testing::{self, device, Program};
use book_lab::{json, random};
use chapter_12_matmul::check::{check, exact_inputs, magnitudes, tolerance};
use chapter_12_matmul::multiplier::{Multiplier, BAND};
use chapter_12_matmul::{product, reference, Method, Method::*, Shape};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-12-matmul"));
const OURS: [Method; 6] = [Uncoalesced, Coalesced, Tiles, Patches, Spills, Tuned];

fn has_cublas() -> bool {
    !device().emulated && env::var("BOOK_WITHOUT_CUBLAS").as_deref() != Ok("1")
}

fn methods() -> Vec<Method> {
    Vec::from_iter(OURS.into_iter().chain(has_cublas().then_some(Cublas)))
}

fn multiply(method: Method, a: &[f32], b: &[f32], shape: Shape) -> Vec<f32> {
    let stream = device().ctx.default_stream();
    product(&stream, method, (a, b), shape).unwrap().0
}

#[track_caller]
fn check_exact(method: Method, shape: Shape, seed: u64) {
    let (a, b) = exact_inputs(seed, shape);
    let (found, expected) = (multiply(method, &a, &b, shape), reference(&a, &b, shape));
    if let Err(error) = check(&found, &expected, shape.n, |_| 0.0) {
        panic!("{method:?}, {shape}: {error}");
    }
}

/// Fractions from 1 to 2, whose sums round at almost every step.
fn fractions(seed: u64, shape: Shape) -> [Vec<f32>; 2] {
    let [a, b, _] = shape.elements();
    [(seed, a), (!seed, b)].map(|(seed, len)| random::floats(seed, len, 1.0..2.0))
}

fn is_near(found: &[f32], a: &[f32], b: &[f32], shape: Shape) -> anyhow::Result<()> {
    let (expected, sizes) = (reference(a, b, shape), magnitudes(a, b, shape));
    check(found, &expected, shape.n, |i| tolerance(shape.k, sizes[i]))
}

#[test]
fn the_reference_multiplies_rows_by_columns() {
    let (a, b) = ([1.0, 2.0, 3.0, 4.0], [1.0, 0.0, 5.0, 10.0, 1.0, -1.0]);
    let c = reference(&a, &b, "2x3x2".parse().unwrap());
    assert_eq!(c, [21.0, 2.0, 3.0, 43.0, 4.0, 11.0]);
}

#[test]
fn every_variant_is_exact_at_awkward_shapes() {
    let awkward = ["1", "131x77x53", "1x1x1009", "257x1x3", "1x257x3", "33"];
    // Whole tiles, and then one side at a time that is not.
    let round = ["128x128x16", "256x128x48", "128x256x32"];
    let nearly = ["127x128x16", "128x132x16", "128x128x20"];
    for size in [&awkward[..], &round, &nearly].concat() {
        for method in methods() {
            check_exact(method, size.parse().unwrap(), 1);
        }
    }
}

#[test]
fn a_matrix_taller_than_a_grid_is_done_in_bands() {
    let (m, methods) = device().default_size((9 << 20, methods()), (BAND, vec![Coalesced]));
    for method in methods {
        let (m, n, k) = (m + 3, 2, 1);
        check_exact(method, Shape { m, n, k }, 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_shape_is_exact_in_whole_numbers_and_near_in_fractions(
        method in select(methods()),
        (m, n, k) in (1..150usize, 1..150usize, 1..70usize),
        seed: u64,
    ) {
        let shape = Shape { m, n, k };
        check_exact(method, shape, seed);
        let [a, b] = fractions(seed, shape);
        is_near(&multiply(method, &a, &b, shape), &a, &b, shape).unwrap();
    }
}

#[test]
fn exact_inputs_have_no_zero_and_no_sum_that_a_float_would_round() {
    for k in [1, 53, 4096, 100_003, Shape::LONGEST] {
        let shape = Shape { m: 1, n: 1, k };
        let (a, b) = exact_inputs(7, shape);
        assert!(a.iter().chain(&b).all(|x| *x != 0.0 && x.fract() == 0.0));
        assert!(magnitudes(&a, &b, shape)[0] <= 16_777_216.0, "{k}");
    }
}

#[test]
fn the_tolerance_does_not_hide_one_dropped_term_or_a_nan() {
    let shape: Shape = "1x1x2000".parse().unwrap();
    let [a, b] = fractions(1, shape);
    let mut smallest = a.clone();
    let term = |&i: &usize| (a[i] * b[i]).to_bits();
    smallest[(0..shape.k).min_by_key(term).unwrap()] = 0.0;
    let verdict = |from: &[f32]| is_near(&multiply(Tiles, from, &b, shape), &a, &b, shape);
    verdict(&a).unwrap();
    let error = verdict(&smallest).unwrap_err().to_string();
    assert!(error.starts_with("row 1, column 1 is "), "{error}");
    assert!(is_near(&[f32::NAN], &a, &b, shape).is_err());
}

#[test]
fn matrices_of_another_shape_are_refused_before_any_launch() {
    let stream = device().ctx.default_stream();
    let multiplier = Multiplier::new(&device().ctx, Tuned, Shape::square(128)).unwrap();
    let [a, b, mut c] = [128, 127, 128].map(|rows| stream.alloc_zeros(rows * 128).unwrap());
    let error = multiplier.multiply(&stream, &a, &b, &mut c).unwrap_err();
    assert!(error.to_string().contains("not those of"), "{error}");
}

#[test]
fn the_ladder_runs_and_cublas_is_listed_where_it_cannot() {
    let report = PROGRAM.json(&["--size", "131x77x53"]);
    let mut ladder = vec![
        "cpu",
        "uncoalesced",
        "coalesced",
        "tiles",
        "patches",
        "tuned",
    ];
    if has_cublas() {
        ladder.insert(1, "cublas");
    } else {
        assert_eq!(report["not_run"][0]["variant"], "cublas");
        PROGRAM.refuses(&["--variant", "cublas", "--size", "1"], "cuBLAS");
    }
    assert_eq!(testing::variants(&report), ladder);
    let sides = ["m", "n", "k"].map(|side| report["result"][side].clone());
    assert_eq!(sides, [131, 77, 53]);
}

#[test]
fn the_occupancy_lesson_describes_and_runs_each_kernel() {
    let report = PROGRAM.json(&["--occupancy", "--size", "9"]);
    assert_eq!(testing::variants(&report).len(), OURS.len());
    let tiles = &report["result"]["kernels"][2];
    assert_eq!(tiles["variant"], "tiles");
    assert_eq!(tiles["shared_bytes"], 2 * 32 * 32 * 4);
}

#[test]
fn mistakes_in_the_flags_are_refused() {
    PROGRAM.check_common_flags(&["--size", "9"]);
    for (size, words) in [
        ("0", "zero"),
        ("3x0x3", "zero"),
        ("3x4", "one side or three"),
        ("3x4x5x6", "one side or three"),
        ("1x1x17M", "at most 16,777,216"),
        ("16M", "too large"),
    ] {
        PROGRAM.refuses(&["--size", size], words);
    }
}

/// Gives `run` the paths of two files that hold these texts.
fn with_files<T>(a: &str, b: &str, run: impl FnOnce(&[&str]) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let paths = [("a.csv", a), ("b.csv", b)].map(|(name, text)| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    });
    run(&[&paths[0], &paths[1]])
}

#[test]
fn files_are_multiplied_as_they_were_saved() {
    let (a, b) = ("\u{feff}x;y;z\r\n1;2;3\r\n0,1;0;0\r\n", "1 0\n10 1\n100 1");
    with_files(a, b, |files| {
        let report = PROGRAM.json(files);
        assert_eq!(testing::variants(&report), ["tuned"]);
        let expected = json!([[321.0, 5.0], [0.1, 0.0]]);
        assert_eq!(report["result"]["product"], expected);
        let on_cpu = PROGRAM.text(&[files, &["--variant", "cpu"]].concat());
        assert!(on_cpu.contains("\n321 5\n0.1 0\n"), "{on_cpu}");

        let out = format!("{}.out", files[0]);
        PROGRAM.json(&[files, &["--out", &out, "--variant", "all"]].concat());
        assert_eq!(fs::read_to_string(out).unwrap(), "321 5\n0.1 0\n");
    });
}

#[test]
fn files_that_do_not_fit_each_other_or_a_float_are_refused() {
    for (a, b, words) in [
        ("1 2 3\n4 5 6", "1 2 3\n4 5 6", "a.csv is 2 × 3 and "),
        ("1 2", "3 4", "as many columns as the second has rows"),
        ("1 2", "3\nx", "b.csv"),
        ("1 1e39", "1\n1", "row 1, column 2, 1.0e39 is too large"),
        ("1 1", "1\n-1e-40", "row 2, column 1, -1.0e-40 is too small"),
        ("1e30 1e30", "1e30\n-1e30", "2.0e60 is too large"),
        ("1e-30", "1e-30", "1.0e-60 is too small"),
    ] {
        with_files(a, b, |files| PROGRAM.refuses(files, words));
    }
}
