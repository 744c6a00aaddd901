//! Chapter 11's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::sync::Arc;

use anyhow::Result;
use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{json, random, same};
use chapter_11_scan::keep::{self, Keeper};
use chapter_11_scan::memory::{download, upload, zeros};
use chapter_11_scan::scanner::{Scanner, TUNED_TILE};
use chapter_11_scan::{by_bytes, reference, small_values, sort, Method};
use cudarc::driver::{CudaSlice, CudaStream};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-11-scan"));
const LADDER: [&str; 5] = ["cpu", "doubling", "three-launches", "look-back", "tuned"];
const METHODS: [Method; 4] = [
    Method::Doubling,
    Method::ThreeLaunches,
    Method::LookBack,
    Method::Tuned,
];

fn stream() -> Arc<CudaStream> {
    device().ctx.default_stream()
}

/// Runs `job` on `values`, and returns its output. Both arrays go on past their ends, and the job
/// must neither use the input's padding nor change the output's.
fn run(
    values: &[u32],
    job: impl FnOnce(&CudaSlice<u32>, &mut CudaSlice<u32>) -> Result<()>,
) -> Vec<u32> {
    const PADDING: [u32; 8] = [0xbad; 8];
    let (stream, n) = (stream(), values.len());
    let input = upload(&stream, &[values, &PADDING].concat()).unwrap();
    let mut output = upload(&stream, &vec![PADDING[0]; input.len()]).unwrap();
    job(&input, &mut output).unwrap();
    let mut output = download(&stream, &output, input.len()).unwrap();
    assert_eq!(output.split_off(n), PADDING);
    output
}

/// Each sum must be the one before it plus its own value. This shares nothing with the reference.
fn check_scan(method: Method, block: u32, values: &[u32]) -> Result<()> {
    let mut scanner = Scanner::new(&stream(), method, block, values.len())?;
    let sums = run(values, |input, output| scanner.scan(input, output));
    let steps = sums.iter().zip([0].iter().chain(&sums));
    let steps = Vec::from_iter(steps.map(|(sum, before)| sum.wrapping_sub(*before)));
    same(&steps, values)
}

fn check_keep(method: Method, values: &[u32]) -> Result<()> {
    let mut keeper = Keeper::new(&stream(), method, 256, values.len())?;
    let kept = run(values, |input, output| keeper.keep(input, output));
    same(&kept[..keeper.count()?], &keep::reference(values))
}

fn check_sort(name: &str, keys: &[u32]) -> Result<()> {
    let variant = sort::VARIANTS.iter().find(|variant| variant.name == name);
    let mut sorter = variant.unwrap().how.unwrap()(&stream(), keys.len())?;
    let sorted = run(keys, |input, output| sorter.sort(input, output));
    same(&sorted, &sort::reference(keys))
}

#[test]
fn the_reference_is_inclusive_and_wraps() {
    assert_eq!(reference(&[3, 1, 4, u32::MAX]), [3, 4, 8, 7]);
    assert_eq!(keep::reference(&[3, 4, 1, 6, 3]), [3, 1, 3]);
}

#[test]
fn the_plain_scans_are_right_at_awkward_sizes_and_blocks() {
    for method in [Method::Doubling, Method::ThreeLaunches, Method::LookBack] {
        for block in BLOCKS {
            // A block for each of 100,003 values would be slow, and show nothing more.
            for size in testing::sizes(block).map(|size| size.min(2000 * block as usize)) {
                let checked = check_scan(method, block, &random::words(size as u64, size));
                assert!(checked.is_ok(), "{method:?}, {block}, {size}: {checked:?}");
            }
        }
    }
}

#[test]
fn the_tuned_scan_is_right_at_the_edges_of_a_load_a_row_and_a_tile() {
    for edge in [4, 128, TUNED_TILE, 2 * TUNED_TILE, 100_003] {
        for size in edge - 4..edge + 4 {
            let checked = check_scan(Method::Tuned, 0, &random::words(1, size));
            assert!(checked.is_ok(), "size {size}: {checked:?}");
        }
    }
}

/// On a GPU, these are far more tiles than can run at once.
#[test]
fn one_pass_is_right_over_many_tiles() -> Result<()> {
    let values = random::words(2, device().default_size(5000, 70) * TUNED_TILE + 3);
    check_scan(Method::LookBack, 256, &values)?;
    check_scan(Method::Tuned, 0, &values)?;
    check_sort("sort-tuned", &values[..values.len() / 4])
}

#[test]
fn a_second_run_is_not_misled_by_what_the_first_published() -> Result<()> {
    let n = 3 * TUNED_TILE + 1;
    for method in METHODS {
        let mut scanner = Scanner::new(&stream(), method, 256, n)?;
        for values in [random::words(1, n), random::words(2, n)] {
            let sums = run(&values, |input, output| scanner.scan(input, output));
            same(&sums, &reference(&values))?;
        }
    }
    Ok(())
}

#[test]
fn an_array_that_is_too_short_is_refused() -> Result<()> {
    let (short, mut long) = (zeros(&stream(), 9)?, zeros(&stream(), 10)?);
    let refused = Scanner::new(&stream(), Method::Tuned, 0, 10)?.scan(&short, &mut long);
    assert!(refused.unwrap_err().to_string().contains("holds 9 values"));
    Ok(())
}

#[test]
fn a_filter_can_keep_all_or_nothing() -> Result<()> {
    for values in [&[][..], &[1], &[2], &[7; 1000], &[8; 1000]] {
        check_keep(Method::Tuned, values)?;
    }
    Ok(())
}

#[test]
fn the_sorts_are_right_at_awkward_sizes() -> Result<()> {
    let tile = by_bytes::TILE;
    for size in [0, 1, 2, 3, 33, tile - 1, tile, tile + 1] {
        check_sort("sort-bits", &random::words(3, size))?;
        check_sort("sort-tuned", &random::words(3, size))?;
    }
    check_sort("sort-tuned", &random::words(3, 100_003))
}

/// The largest key is also what pads the last tile.
#[test]
fn the_tuned_sort_takes_keys_that_are_equal_or_in_order() -> Result<()> {
    let n = by_bytes::TILE + 100;
    let rising = Vec::from_iter(0..n as u32);
    let falling = Vec::from_iter(rising.iter().map(|key| !key));
    for keys in [vec![0; n], vec![u32::MAX; n], rising, falling] {
        check_sort("sort-tuned", &keys)?;
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_scan_is_right(
        method in select(&METHODS[..]),
        block in 1..=1024u32,
        size in 0..60_000usize,
        seed: u64,
    ) {
        check_scan(method, block, &random::words(seed, size)).unwrap();
    }

    #[test]
    fn any_filter_is_right(method in select(&METHODS[..]), size in 0..30_000usize, seed: u64) {
        check_keep(method, &random::words(seed, size)).unwrap();
    }

    /// The mask makes many digits equal, so that a pass which is not stable shows.
    #[test]
    fn any_tuned_sort_is_right(size in 0..25_000usize, mask: u32, seed: u64) {
        let keys = Vec::from_iter(random::words(seed, size).iter().map(|key| key & mask));
        check_sort("sort-tuned", &keys).unwrap();
    }

    #[test]
    fn the_check_notices_any_one_value_left_out(place in 0..500usize, seed: u64) {
        let mut values = small_values(seed, 500);
        let expected = reference(&values);
        values[place] = 0;
        prop_assert!(same(&reference(&values), &expected).is_err());
    }
}

#[test]
fn the_program_climbs_the_ladder_at_any_size() {
    for size in [0, 1, 100_003] {
        let report = PROGRAM.json(&["--size", &size.to_string(), "--seed", "5"]);
        assert_eq!(testing::variants(&report), LADDER);
        let total: u32 = small_values(5, size).iter().sum();
        assert_eq!(report["result"]["total"], total);
    }
}

#[test]
fn each_sort_runs_alone() {
    for name in ["cpu", "sort-bits", "sort-tuned"] {
        let report = PROGRAM.json(&["--sort", "--variant", name, "--size", "9"]);
        assert_eq!(testing::variants(&report), [name]);
    }
}

#[test]
fn the_program_filters_and_sorts() {
    for size in [0, 1, 1001] {
        let report = PROGRAM.json(&["--keep", "--size", &size.to_string(), "--block", "100"]);
        assert_eq!(testing::variants(&report), LADDER);
        let kept = keep::reference(&small_values(1, size));
        assert_eq!(report["result"]["count"], kept.len());

        let report = PROGRAM.json(&["--sort", "--size", &size.to_string()]);
        assert_eq!(
            testing::variants(&report),
            ["cpu", "sort-bits", "sort-tuned"]
        );
        let sorted = sort::reference(&random::words(1, size));
        assert_eq!(report["result"]["sorted"], json!(sorted[..size.min(8)]));
    }
}

/// A GPU may well get the right sums, so only the emulator is asked.
#[test]
fn the_emulator_finds_the_race_in_place() {
    if device().emulated {
        PROGRAM.refuses(&["--racy", "--block", "8"], "sums[t] += sums[t - distance]");
    }
}

#[test]
fn mistakes_in_the_flags_are_refused() {
    PROGRAM.check_common_flags(&["--size", "100"]);
    PROGRAM.refuses(&["--sort", "--size", "2G"], "up to 1G keys");
    PROGRAM.refuses(&["--keep", "--size", "1000000G"], "too large");
    PROGRAM.refuses(&["--sort", "--keep"], "cannot be used with");
    PROGRAM.refuses(&["--sort", "--variant", "tuned"], "leave out --sort");
    PROGRAM.refuses(&["--variant", "sort-tuned"], "add --sort");
    PROGRAM.refuses(&["--racy", "--size", "8"], "cannot be used with");
}
