//! Chapter 8's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use book_lab::testing::{self, device, Program, BLOCKS};
use book_lab::{random, Value};
use chapter_08_streams::copies::{self, pin, Direction, Memory};
use chapter_08_streams::pipeline::{schedule, Arrays, Order, Pipeline, Stage};
use chapter_08_streams::staging::Stager;
use chapter_08_streams::timeline::{self, Span};
use chapter_08_streams::{child, reference};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-08-streams"));
const PIPELINES: [(usize, Order); 3] = [
    (1, Order::DepthFirst),
    (2, Order::DepthFirst),
    (2, Order::BreadthFirst),
];
const EVERYWHERE: [&str; 8] = [
    "pageable-up",
    "pageable-down",
    "pinned-up",
    "pinned-down",
    "one-stream",
    "depth-first",
    "breadth-first",
    "staged-up",
];

/// The two inputs that the program makes for `n` means.
fn inputs(seed: u64, n: usize) -> [Vec<u32>; 2] {
    [seed, seed.wrapping_add(1)].map(|seed| random::words(seed, n + 2))
}

/// The means by way of floats, which are exact enough here, and unlike the reference.
fn by_floats([a, b]: &[Vec<u32>; 2]) -> Vec<u32> {
    let pair = |i: usize| f64::from(a[i]) + f64::from(b[i]);
    let mean = |i| ((pair(i) + pair(i + 1) + pair(i + 2)) / 6.0) as u32;
    (0..a.len() - 2).map(mean).collect()
}

fn means(how: (usize, Order), chunk: usize, block: u32, [a, b]: &[Vec<u32>; 2]) -> Vec<u32> {
    let (ctx, n) = (&device().ctx, a.len() - 2);
    let (a, b) = (pin(ctx, a).unwrap(), pin(ctx, b).unwrap());
    let mut out = pin(ctx, &vec![7; n + 1]).unwrap();
    let (means, beyond) = out.as_mut_slice().unwrap().split_at_mut(n);
    let (a, b) = (a.as_slice().unwrap(), b.as_slice().unwrap());
    let mut pipeline = Pipeline::new(ctx, how, chunk, block).unwrap();
    pipeline.run(&mut Arrays { a, b, means }).unwrap();
    assert_eq!(beyond, [7]);
    means.to_vec()
}

fn without_child(report: &Value) -> Vec<&str> {
    let mut names = testing::variants(report);
    names.retain(|name| *name != "child");
    names
}

#[test]
fn the_reference_gives_what_was_worked_out_on_paper() {
    assert_eq!(reference(&[1, 2, 3, 10], &[0, 0, 5, 4]), [1, 4]);
    assert_eq!(reference(&[u32::MAX; 3], &[u32::MAX; 3]), [u32::MAX]);
}

#[test]
fn pipelines_are_right_at_awkward_sizes_and_blocks() {
    for how in PIPELINES {
        for block in BLOCKS {
            for size in testing::sizes(block) {
                let inputs = inputs(size as u64, size);
                let right = means(how, size / 5 + 1, block, &inputs) == by_floats(&inputs);
                assert!(right, "{how:?}, block {block}, size {size}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_means_do_not_depend_on_chunks_or_streams(
        streams in 1..5usize,
        order in select(&[Order::DepthFirst, Order::BreadthFirst][..]),
        chunk in 1..3000usize,
        block in 1..=1024u32,
        size in 0..20_000usize,
        seed: u64,
    ) {
        let inputs = inputs(seed, size);
        let expected = by_floats(&inputs);
        prop_assert_eq!(&reference(&inputs[0], &inputs[1]), &expected);
        prop_assert_eq!(means((streams, order), chunk, block, &inputs), expected);
    }

    #[test]
    fn staging_delivers_every_value_and_no_more(
        workers in 1..=8usize,
        piece in 1..2000usize,
        size in prop_oneof![0..10usize, 0..60_000usize],
        seed: u64,
    ) {
        let stream = device().ctx.default_stream();
        let mut stager = Stager::new(&device().ctx, workers, piece).unwrap();
        let mut on_device = stream.clone_htod(&vec![7; size + 1]).unwrap();
        // The second upload finds the buffers used.
        for seed in [seed, !seed] {
            let mut data = random::words(seed, size);
            stager.upload(&data, &mut on_device).unwrap();
            data.push(7);
            prop_assert_eq!(stream.clone_dtoh(&on_device).unwrap(), data);
        }
    }
}

#[test]
fn a_copy_that_is_never_made_leaves_every_value_wrong() {
    let stream = device().ctx.default_stream();
    let data = random::words(1, 1009);
    for memory in [Memory::Pageable, Memory::Pinned] {
        for direction in [Direction::Up, Direction::Down] {
            let arrived = |times| copies::run(&stream, (memory, direction), &data, times);
            assert_eq!(arrived(2).unwrap().0, data);
            let untouched = arrived(0).unwrap().0;
            assert!(untouched.iter().zip(&data).all(|(x, y)| x != y));
        }
    }
}

#[test]
fn arrays_of_the_wrong_length_are_refused() {
    let ctx = &device().ctx;
    let mut pipeline = Pipeline::new(ctx, PIPELINES[1], 2, 32).unwrap();
    let (a, b, means) = (&[0; 5][..], &[0; 4][..], &mut [0; 3][..]);
    let error = pipeline.run(&mut Arrays { a, b, means }).unwrap_err();
    assert_eq!(error.to_string(), "3 means need two inputs of 5 values");

    let mut short = ctx.default_stream().alloc_zeros(4).unwrap();
    let error = Stager::new(ctx, 2, 2).unwrap().upload(a, &mut short);
    assert!(error.unwrap_err().to_string().contains("too short"));
}

#[test]
fn the_two_orders_differ_as_their_names_say() {
    let spelled = |order| {
        let steps = schedule(order, 3, 2).into_iter();
        let words = steps.map(|(chunk, stage)| format!("{}{chunk}", &timeline::name(stage)[..1]));
        words.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(spelled(Order::DepthFirst), "u0 k0 d0 u1 k1 d1 u2 k2 d2");
    assert_eq!(spelled(Order::BreadthFirst), "u0 u1 k0 k1 d0 d1 u2 k2 d2");
}

#[test]
fn a_timeline_has_every_stage_in_its_streams_order() {
    let report = PROGRAM.json(&["--timeline", "--size", "5000", "--chunk", "1000"]);
    assert_eq!(testing::variants(&report), EVERYWHERE[4..7]);
    let spans = report["result"]["timeline"].as_array().unwrap();
    assert_eq!(spans.len(), 3 * 5 * 3);
    for (variant, stream, chunks) in [("one-stream", 0, 5), ("breadth-first", 1, 2)] {
        let on_stream = |span: &&Value| span["variant"] == variant && span["stream"] == stream;
        let spans: Vec<_> = spans.iter().filter(on_stream).collect();
        let stages: Vec<_> = spans.iter().filter_map(|s| s["stage"].as_str()).collect();
        assert_eq!(stages, ["up", "kernel", "down"].repeat(chunks));
        let times = (spans.iter()).flat_map(|span| ["start_ms", "end_ms"].map(|key| &span[key]));
        assert!(times.map(|ms| ms.as_f64().unwrap()).is_sorted());
    }
    let text = PROGRAM.text(&["--timeline", "--size", "10", "--variant", "depth-first"]);
    assert_eq!(text.contains("ms (emulated"), device().emulated, "{text}");
}

#[test]
fn a_timeline_is_drawn_to_scale() {
    let span = |stream, chunk, stage, start, end| Span {
        stream,
        chunk,
        stage,
        start,
        end,
    };
    let spans = [
        span(0, 0, Stage::Up, 0.0, 2.0),
        span(1, 13, Stage::Kernel, 8.0, 8.0),
    ];
    let drawing = timeline::draw(&spans, 8.0);
    let rows: Vec<_> = drawing.lines().collect();
    assert_eq!(rows.len(), 6);
    assert_eq!(rows[0], format!("stream 0 up     |{:72}|", "0".repeat(18)));
    assert_eq!(rows[4], format!("stream 1 kernel |{:>72}|", "3"));
}

#[test]
fn the_child_doubles_or_is_listed_as_not_run() {
    let report = PROGRAM.json(&["--size", "1000", "--copies", "1"]);
    if !device().emulated && child::find_runtime().is_err() {
        assert!(
            std::env::var("BOOK_WITHOUT_CUDADEVRT").as_deref() == Ok("1"),
            "`child` cannot be tested without libcudadevrt.a: set CUDA_HOME to a CUDA toolkit, \
             or waive it with BOOK_WITHOUT_CUDADEVRT=1"
        );
        assert_eq!(report["not_run"][0]["variant"], "child");
        return PROGRAM.refuses(&["--variant", "child"], "libcudadevrt.a");
    }
    assert!(testing::variants(&report).contains(&"child"), "{report}");
    let stream = device().ctx.default_stream();
    let parent = child::find_and_load(&device().ctx).unwrap();
    for block in BLOCKS {
        for size in testing::sizes(block) {
            let mut data = random::words(8, size + 1);
            let mut on_device = stream.clone_htod(&data).unwrap();
            child::double(&stream, &parent, &mut on_device.slice_mut(..size), block).unwrap();
            data[..size].iter_mut().for_each(|value| *value <<= 1);
            let right = stream.clone_dtoh(&on_device).unwrap() == data;
            assert!(right, "block {block}, size {size}");
        }
    }
}

#[test]
fn without_a_toolkit_the_child_is_emulated_or_is_a_clear_error() {
    let mut command = PROGRAM.command(&["--variant", "child"]);
    let output = command.env("CUDA_HOME", "no-toolkit").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    if device().emulated {
        assert!(output.status.success(), "{message}");
        assert!(String::from_utf8_lossy(&output.stdout).contains("verified"));
    } else {
        assert_eq!(output.status.code(), Some(1));
        assert!(message.contains("is not under no-toolkit"), "{message}");
    }
}

#[test]
fn every_variant_follows_the_flags() {
    for (size, chunks) in [(0, 0), (1, 1), (10_007, 11)] {
        let flags = format!("--size {size} --chunk 1000 --block 100 --seed 9 --copies 2");
        let report = PROGRAM.json(&flags.split(' ').collect::<Vec<_>>());
        assert_eq!(without_child(&report), EVERYWHERE);
        assert_eq!(report["result"]["chunks"], chunks);
        let sum: u64 = by_floats(&inputs(9, size)).into_iter().map(u64::from).sum();
        assert_eq!(report["result"]["checksum"], sum as u32);
    }
}

#[test]
fn the_default_run_has_twenty_chunks() {
    let report = PROGRAM.json(&[]);
    assert_eq!(without_child(&report), EVERYWHERE);
    assert_eq!(report["result"]["chunks"], 20);
}

#[test]
fn bad_input_is_refused() {
    PROGRAM.check_common_flags(&["--size", "100"]);
    PROGRAM.refuses(&["--chunk", "0"], "at least one");
    PROGRAM.refuses(&["--copies", "0"], "--copies");
    PROGRAM.refuses(&["--timeline", "--variant", "pinned-up"], "draws");
    PROGRAM.refuses(&["--timeline", "--chunk", "1"], "at most 1000 chunks");
}
