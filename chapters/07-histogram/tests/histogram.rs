//! Chapter 7's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use std::io::{self, Read, Write};
use std::process::Stdio;
use std::{fs, thread};

use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{json, random, Value};
use chapter_07_histogram::counter::{download, Counter};
use chapter_07_histogram::{atomics, chart, check, file, generate, reference};
use chapter_07_histogram::{Counts, Kernel, GLOBAL, PATTERNS, SHARED, TUNED};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-07-histogram"));
const KERNELS: [Kernel; 3] = [GLOBAL, SHARED, TUNED];
const LADDER: [&str; 4] = ["cpu", "global", "shared", "tuned"];

/// Counts by sorting, and so shares nothing with the chapter's reference.
fn by_sorting(data: &[u8]) -> Counts {
    let mut sorted = data.to_vec();
    sorted.sort_unstable();
    let below = |bound: usize| sorted.partition_point(|&byte| usize::from(byte) < bound) as u64;
    std::array::from_fn(|bin| below(bin + 1) - below(bin))
}

/// Adds `data` to `counts` on the device, from `offset` bytes into an allocation.
fn add(kernel: Kernel, block: u32, data: &[u8], offset: usize, counts: Counts) -> Counts {
    let stream = device().ctx.default_stream();
    // A kernel that strays would count some of the padding.
    let padded = [&vec![0xaa; offset], data, &[0xbb; 32]].concat();
    let padded = stream.clone_htod(&padded).unwrap();
    let mut counts = stream.clone_htod(&counts).unwrap();
    let counter = Counter::new(&device().ctx, kernel.0, block).unwrap();
    let view = padded.slice(offset..offset + data.len());
    counter.add(&stream, &view, &mut counts).unwrap();
    download(&stream, &counts).unwrap()
}

fn piped(args: &[&str], data: &[u8]) -> Value {
    let mut command = PROGRAM.command(args);
    command.args(["--json", "-"]).stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pipe = child.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || data.chunks(4099).try_for_each(|part| pipe.write_all(part)));
        testing::verified(&child.wait_with_output().unwrap())
    })
}

#[track_caller]
fn assert_counts(report: &Value, data: &[u8]) {
    assert_eq!(report["result"]["counts"], json!(by_sorting(data)[..]));
    assert_eq!(report["result"]["bytes"], data.len());
}

#[test]
fn kernels_are_right_at_awkward_sizes_and_blocks() {
    for kernel in KERNELS {
        for block in BLOCKS {
            for size in testing::sizes(block) {
                let data = random::bytes(size as u64, size);
                let counts = add(kernel, block, &data, 0, [0; 256]);
                assert_eq!(
                    counts,
                    by_sorting(&data),
                    "{kernel:?}, block {block}, size {size}"
                );
            }
        }
    }
}

#[test]
fn tuned_is_right_at_every_alignment() {
    for offset in 0..16 {
        for size in [0, 1, 15 - offset, 16 - offset, 32 - offset, 47] {
            let data = random::bytes(7, size);
            let counts = add(TUNED, 64, &data, offset, [0; 256]);
            assert_eq!(counts, by_sorting(&data), "offset {offset}, size {size}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kernels_agree_with_an_independent_count(
        kernel in select(&KERNELS[..]),
        pattern in select(&PATTERNS[..]),
        block in 1..=1024u32,
        size in 0..300_000usize,
        offset in 0..16usize,
        seed: u64,
    ) {
        let data = generate(pattern, seed, size).unwrap();
        prop_assert_eq!(add(kernel, block, &data, offset, [0; 256]), by_sorting(&data));
    }

    #[test]
    fn the_check_notices_one_byte_dropped_or_misplaced(size in 1..5000usize, seed: u64) {
        let mut data = random::bytes(seed, size);
        let expected = reference(&data);
        prop_assert!(check(&by_sorting(&data), &expected).is_ok());
        prop_assert!(check(&by_sorting(&data[1..]), &expected).is_err());
        data[0] ^= 1;
        prop_assert!(check(&by_sorting(&data), &expected).is_err());
    }
}

#[test]
fn counts_carry_past_32_bits() {
    let start = u64::from(u32::MAX) - 5;
    for kernel in KERNELS {
        let counts = add(kernel, kernel.1, &[9; 100], 0, [start; 256]);
        assert_eq!((counts[8], counts[9]), (start, start + 100), "{kernel:?}");
    }
}

#[test]
fn files_are_counted_by_every_variant() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("直方图 of bytes.bin");
    let random = [0, 1, 15, 17, 1_000_003].map(|size| random::bytes(3, size));
    for data in random
        .into_iter()
        .chain([(0..=255).collect(), vec![0xff; 70_000]])
    {
        fs::write(&path, &data).unwrap();
        let report = PROGRAM.json(&["--variant", "all", path.to_str().unwrap()]);
        assert_eq!(testing::variants(&report), LADDER);
        assert_counts(&report, &data);
    }
}

#[test]
fn a_pipe_of_several_chunks_gets_the_fastest_variant() {
    let data = random::bytes(4, 2 * file::CHUNK + 17);
    let report = piped(&[], &data);
    assert_eq!(testing::variants(&report), ["tuned"]);
    assert_counts(&report, &data);
}

#[test]
fn one_pipe_serves_the_whole_ladder() {
    let report = piped(&["--variant", "all"], b"abracadabra");
    assert_eq!(testing::variants(&report), LADDER);
    assert_counts(&report, b"abracadabra");
}

#[test]
fn a_read_that_fails_midway_is_an_error() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("bad sector"))
        }
    }
    let input = io::repeat(1).take(file::CHUNK as u64 + 5).chain(Broken);
    let error = file::count(&device().ctx, input, &[None], 3).unwrap_err();
    assert_eq!(
        book_lab::describe(&error),
        "cannot read the input: bad sector"
    );
}

#[test]
fn random_data_follows_its_flags() {
    for pattern in PATTERNS {
        let flags = [
            "--size", "33K", "--seed", "9", "--block", "100", "--data", pattern,
        ];
        let report = PROGRAM.json(&flags);
        assert_eq!(testing::variants(&report), LADDER);
        assert_counts(&report, &generate(pattern, 9, 33 * 1024).unwrap());
    }
    assert_counts(&PROGRAM.json(&["--size", "0"]), &[]);
}

#[test]
fn the_default_run_shows_its_size_a_chart_and_the_ladder() {
    let text = PROGRAM.text(&[]);
    assert!(
        text.contains(device().default_size("100 MiB", "4 MiB")),
        "{text}"
    );
    assert_eq!(
        text.lines().filter(|line| line.ends_with('■')).count(),
        16,
        "{text}"
    );
    assert_eq!(text.matches("verified").count(), 4, "{text}");
    assert_eq!(
        text.matches("ms  emulated").count(),
        device().default_size(0, 3),
        "{text}"
    );
}

#[test]
fn the_chart_is_to_scale() {
    let chart = chart::draw(&reference(b"aaab\n"));
    let bars: Vec<_> = chart
        .lines()
        .map(|line| line.matches('■').count())
        .collect();
    assert_eq!(bars[..8], [12, 0, 0, 0, 0, 0, 48, 0]);
    assert!(chart.ends_with("61 'a' (3), 0a (1), 62 'b' (1)"), "{chart}");
}

#[test]
fn out_holds_the_counts_and_a_failed_run_leaves_it_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counts.txt");
    let out = path.to_str().unwrap();
    piped(&["--out", out], b"\x01\x01\x02");
    let written = fs::read_to_string(out).unwrap();
    assert!(written.starts_with("0 0\n1 2\n2 1\n") && written.ends_with("\n255 0\n"));

    PROGRAM.refuses(&["--out", out, "no such file"], "cannot read no such file");
    assert_eq!(fs::read_to_string(out).unwrap(), written);
}

#[test]
fn bad_input_is_refused() {
    PROGRAM.check_common_flags(&["--size", "100"]);
    PROGRAM.refuses(&["."], "it is a folder");
    PROGRAM.refuses(&["--size", "10", "-"], "cannot be used with");
    PROGRAM.refuses(&["--data", "lumpy"], "possible values");
}

#[test]
fn counting_without_atomics_is_caught() {
    let verdict = device().default_size("`racy` is wrong", "race");
    PROGRAM.refuses(&["--racy", "--size", "64K"], verdict);
}

#[test]
fn the_atomics_give_what_was_worked_out_on_paper() {
    let expected = [
        190,
        810,
        50,
        69,
        2,
        4,
        0xfff0_0000,
        0xf_ffff,
        0x10_0001,
        3u32.pow(20),
        42,
        1,
    ];
    assert_eq!(atomics::reference(), expected);
    assert_eq!(
        PROGRAM.json(&["--atomics"])["result"]["cells"],
        json!(expected)
    );
}
