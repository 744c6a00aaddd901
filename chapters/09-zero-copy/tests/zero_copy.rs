//! Chapter 9's tests. `BOOK_DEVICE=gpu` runs them on a GPU, but never `unified`: on a shared
//! machine, trouble with unified memory can take the card away from everyone.

use book_lab::random::whole_floats;
use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::Variant;
use chapter_09_zero_copy::dot::Dot;
use chapter_09_zero_copy::mapped::Mapped;
use chapter_09_zero_copy::{check, reference, Way, VARIANTS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-09-zero-copy"));
const LADDER: [&str; 3] = ["copy", "mapped", "write-combined"];

/// The ladder, and on the emulator `unified` as well.
fn allowed() -> impl Iterator<Item = &'static Variant<Way>> {
    (VARIANTS.iter()).filter(|variant| device().emulated || LADDER.contains(&variant.name))
}

/// The vectors that the program makes, and their dot product in integers.
fn inputs(seed: u64, n: usize) -> (Vec<f32>, Vec<f32>, u64) {
    let (a, b) = (whole_floats(seed, n), whole_floats(seed.wrapping_add(1), n));
    let dot = (0..n).map(|i| a[i] as u64 * b[i] as u64).sum();
    (a, b, dot)
}

fn assert_all_right(seed: u64, n: usize, block: u32, reads: u32) {
    let (a, b, expected) = inputs(seed, n);
    let dot = Dot::new(&device().ctx, n, block, reads).unwrap();
    for Variant { name, how, .. } in allowed() {
        let found = (how.run)(&dot, &a, &b).unwrap().0;
        assert_eq!(found, expected as f64, "{name}, block {block}, size {n}");
    }
}

#[test]
fn variants_are_right_at_awkward_sizes_and_blocks() {
    assert_eq!(allowed().count(), device().default_size(3, 4));
    for block in BLOCKS {
        for size in testing::sizes(block) {
            assert_all_right(size as u64, size, block, 1);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn variants_agree_with_a_sum_of_integers(
        block in 1..=1024u32,
        size in 0..60_000usize,
        reads in 1..3u32,
        seed: u64,
    ) {
        assert_all_right(seed, size, block, reads);
    }

    #[test]
    fn the_check_notices_one_pair_dropped(size in 1..500_000usize, seed: u64) {
        let (a, b, expected) = inputs(seed, size);
        prop_assert!(check(reference(&a, &b), expected as f64).is_ok());
        prop_assert!(check(reference(&a[1..], &b[1..]), expected as f64).is_err());
    }
}

#[test]
fn a_kernel_that_never_ran_fails_the_check() {
    let dot = Dot::new(&device().ctx, 0, 32, 0).unwrap();
    for variant in allowed() {
        let found = (variant.how.run)(&dot, &[], &[]).unwrap().0;
        assert!(check(found, 0.0).is_err(), "{}", variant.name);
    }
}

#[test]
fn an_array_that_is_too_short_is_refused() {
    let dot = Dot::new(&device().ctx, 3, 1, 1).unwrap();
    let floats = |len| Mapped::new(&dot.stream, &vec![1.0f32; len], 0).unwrap();
    let sums = |len| Mapped::new(&dot.stream, &vec![0.0f64; len], 0).unwrap();
    assert!(dot.launch(&floats(3), &floats(3), &mut sums(3)).is_ok());
    assert!(dot.launch(&floats(3), &floats(2), &mut sums(3)).is_err());
    assert!(dot.launch(&floats(3), &floats(3), &mut sums(2)).is_err());
}

#[test]
fn the_ladder_follows_its_flags_and_leaves_unified_out() {
    for size in [0, 1, 10_007] {
        let flags = format!("--variant all --size {size} --seed 9 --block 100 --reads 3");
        let report = PROGRAM.json(&flags.split(' ').collect::<Vec<_>>());
        assert_eq!(testing::variants(&report), LADDER);
        assert_eq!(report["result"]["dot"], inputs(9, size).2);
    }
}

#[test]
fn the_default_run_says_what_the_device_supports() {
    let text = PROGRAM.text(&[]);
    assert!(text.contains("Mapped memory: yes"), "{text}");
    assert_eq!(text.matches("verified").count(), 3, "{text}");
}

#[test]
fn unified_runs_when_it_is_named() {
    assert!(PROGRAM.text(&["--help"]).contains("(only when named)"));
    if device().emulated {
        let report = PROGRAM.json(&["--variant", "unified", "--size", "10007"]);
        assert_eq!(testing::variants(&report), ["unified"]);
        assert_eq!(report["result"]["dot"], inputs(1, 10_007).2);
    }
}

#[test]
fn bad_input_is_refused() {
    PROGRAM.check_common_flags(&["--size", "100"]);
    PROGRAM.refuses(&["--reads", "0"], "--reads");
}
