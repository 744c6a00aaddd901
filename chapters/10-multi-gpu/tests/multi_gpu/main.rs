//! Chapter 10's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

mod ranks;

use std::num::NonZeroU32;
use std::sync::Arc;

use book_lab::random::whole_floats;
use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{json, Value};
use chapter_10_multi_gpu::split::shares;
use chapter_10_multi_gpu::worker::Worker;
use chapter_10_multi_gpu::{check, reference, variants, Run};
use cudarc::driver::CudaContext;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-10-multi-gpu"));
const IN_ONE_PROCESS: [&str; 4] = ["single", "threads", "portable", "peer"];
const RUNS: [(&str, Run); 3] = [
    ("pageable", variants::pageable),
    ("portable", variants::portable),
    ("peer", variants::peer),
];

/// The vectors that the program makes, and their dot product, summed backwards in floats.
fn vectors(seed: u64, n: usize) -> ([Vec<f32>; 2], u64) {
    let [a, b] = [seed, seed.wrapping_add(1)].map(|seed| whole_floats(seed, n));
    let dot: f64 = (0..n).rev().map(|i| f64::from(a[i] * b[i])).sum();
    ([a, b], dot as u64)
}

fn weights(weights: &[u32]) -> Vec<NonZeroU32> {
    weights.iter().map(|&w| w.try_into().unwrap()).collect()
}

fn every_device() -> Vec<Arc<CudaContext>> {
    let mut contexts = vec![device().ctx.clone()];
    let others = 1..CudaContext::device_count().unwrap() as usize;
    contexts.extend(others.map(|ordinal| CudaContext::new(ordinal).unwrap()));
    contexts
}

fn assert_all_right(contexts: &[Arc<CudaContext>], split: &[u32], n: usize, block: u32) {
    let ([a, b], expected) = vectors(n as u64, n);
    for (name, run) in RUNS {
        // New workers, so that no variant finds the last one's data in place.
        let dealt = (shares(n, &weights(split)).into_iter()).zip(contexts.iter().cycle());
        let worker = |(share, ctx)| Worker::new(ctx, share, block).unwrap();
        let mut workers: Vec<_> = dealt.map(worker).collect();
        let found = run(&mut workers, &a, &b).unwrap().0;
        let case = format!("{name}, {split:?}, block {block}, size {n}");
        assert_eq!(found, expected as f64, "{case}");
    }
}

fn without_nccl(report: &Value) -> Vec<&str> {
    let names = testing::variants(report).into_iter();
    names.filter(|name| *name != "nccl").collect()
}

#[test]
fn variants_are_right_at_awkward_sizes_and_blocks() {
    let contexts = every_device();
    for block in BLOCKS {
        for size in testing::sizes(block) {
            assert_all_right(&contexts, &[2, 1], size, block);
        }
    }
}

/// With one GPU, this is the only way to a real peer copy and a real use of the portable flag.
#[test]
fn variants_are_right_across_two_contexts_of_one_device() {
    let first = device().ctx.clone();
    let contexts = [first, CudaContext::new_non_primary(0, 0).unwrap()];
    for size in [0, 1, 10_007] {
        assert_all_right(&contexts, &[1, 3], size, 256);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_gives_the_same_total(
        split in vec(1..20u32, 1..6),
        block in 1..=1024u32,
        size in 0..40_000usize,
    ) {
        assert_all_right(&every_device(), &split, size, block);
    }

    #[test]
    fn shares_cover_everything_once_and_in_proportion(
        split in vec(1..=u32::MAX, 1..40),
        size in prop_oneof![0..50usize, 0..1usize << 40],
    ) {
        let total: f64 = split.iter().map(|&weight| f64::from(weight)).sum();
        let mut next = 0;
        for (share, weight) in shares(size, &weights(&split)).into_iter().zip(split) {
            let ideal = size as f64 * f64::from(weight) / total;
            prop_assert!(share.start == next && (share.len() as f64 - ideal).abs() < 1.001);
            next = share.end;
        }
        prop_assert_eq!(next, size);
    }

    #[test]
    fn the_check_notices_one_pair_dropped(size in 1..500_000usize, seed: u64) {
        let ([a, b], expected) = vectors(seed, size);
        prop_assert!(check(reference(&a, &b) as f64, expected).is_ok());
        prop_assert!(check(reference(&a[1..], &b[1..]) as f64, expected).is_err());
        prop_assert!(check(f64::NAN, expected).is_err());
    }
}

#[test]
fn it_is_right_with_any_number_of_emulated_devices() {
    for devices in [1, 2, 3, 8] {
        for size in [0, 1, 5, 10_007] {
            let mut command = std::process::Command::new(PROGRAM.path());
            command.args(["--device", "emu", "--json", "--size", &size.to_string()]);
            let output = command.env("DEVICEEMU_DEVICES", devices.to_string());
            let output = output.output().unwrap();
            assert!(output.status.success(), "{output:?}");
            let report: Value = String::from_utf8_lossy(&output.stdout).parse().unwrap();
            assert_eq!(testing::variants(&report), IN_ONE_PROCESS);
            assert_eq!(report["result"]["dot"], vectors(1, size).1);

            let shares = report["result"]["shares"].as_array().unwrap();
            let owners: Vec<_> = shares.iter().map(|share| &share["device"]).collect();
            let expected = match devices {
                1 => vec![0, 0],
                _ => (0..devices).collect(),
            };
            assert_eq!(json!(owners), json!(expected));
        }
    }
}

#[test]
fn uneven_shares_follow_their_flags() {
    let flags = "--size 1000 --weights 6,3,1 --seed 9 --block 100";
    let report = PROGRAM.json(&flags.split(' ').collect::<Vec<_>>());
    assert_eq!(without_nccl(&report), IN_ONE_PROCESS);
    assert_eq!(report["result"]["dot"], vectors(9, 1000).1);
    let lengths = [0, 1, 2].map(|i| &report["result"]["shares"][i]["elements"]);
    assert_eq!(lengths, [600, 300, 100]);
}

#[test]
fn the_default_run_on_one_device_says_so_and_ignores_a_stray_rank() {
    let mut command = PROGRAM.command(&[]);
    command.envs([("DEVICEEMU_DEVICES", "1"), ("CUDA_VISIBLE_DEVICES", "0")]);
    let output = command.env("RANK", "5").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{output:?}");
    assert!(text.contains("only one device"), "{text}");
    assert!(text.matches("verified").count() >= 4, "{text}");
}

#[test]
fn bad_input_is_refused() {
    PROGRAM.check_common_flags(&["--size", "100", "--variant", "threads"]);
    for (flags, words) in [
        ("--weights 1,0", "whole numbers from 1"),
        ("--weights 1,,2", "whole numbers from 1"),
        ("--timeout 0", "--timeout"),
        ("--rank 0 --world-size 2", "go with --variant nccl"),
        ("--variant nccl --rank 2 --world-size 2", "no rank 2"),
        ("--variant nccl --weights 1,1", "one weight for each"),
    ] {
        PROGRAM.refuses(&flags.split(' ').collect::<Vec<_>>(), words);
    }
}
