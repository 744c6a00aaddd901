//! Chapter 1's tests. `BOOK_DEVICE=gpu` runs them on a GPU.

use book_lab::testing::{self, device, Program};
use book_lab::{json, random, Value};
use chapter_01_hello::threads::{Printer, IDS};
use chapter_01_hello::{devices, memory};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-01-hello"));

fn sorted(lines: &Value) -> Vec<&str> {
    let lines = lines.as_array().unwrap().iter();
    let mut lines: Vec<_> = lines.map(|line| line.as_str().unwrap()).collect();
    lines.sort();
    lines
}

#[test]
fn the_default_run_shows_everything_but_the_fault() {
    let report = PROGRAM.json(&[]);
    let ladder = [
        "greet", "ids", "places", "report", "choose", "memset", "copies",
    ];
    assert_eq!(testing::variants(&report), ladder);
    let result = &report["result"];
    let (ids, places) = (sorted(&result["ids"]), sorted(&result["places"]));
    assert_eq!((ids.len(), ids[6]), (8, "block 1, thread 2: global id 6"));
    assert_eq!(
        (places.len(), places[11]),
        (12, "block (0, 0, 2), thread (1, 1, 0)")
    );
    assert_eq!(result["memset"], json!([16_843_009, 16_843_009, 0, 0]));
    assert_eq!(
        result["copies"],
        json!(Vec::from_iter((100..114).map(f64::from)))
    );

    let first = &result["report"][0];
    assert_eq!(first["name"], device().name);
    assert_eq!(first["warp_size"], 32);
    assert_eq!(first["largest_block"], json!([1024, 1024, 64]));
    let number = |key: &str| first[key].as_u64().unwrap();
    assert_eq!(
        number("peak_bandwidth"),
        number("memory_clock") * number("memory_bus_bits") / 4
    );
}

#[test]
fn the_cpu_greets_before_the_gpu() {
    let text = PROGRAM.text(&["--variant", "greet"]);
    let (before, after) = text.split_once("Hello from the CPU").unwrap();
    assert!(!before.contains("Hello"), "{text}");
    for thread in 0..8 {
        assert_eq!(
            after.matches(&format!("GPU thread {thread}\n")).count(),
            1,
            "{text}"
        );
    }
}

#[test]
fn the_check_allows_any_order_but_no_missing_or_repeated_line() {
    let mut lines = IDS.reference();
    lines.reverse();
    assert!(IDS.check(&lines.join("\n")).is_ok());
    assert!(IDS.check(&lines[1..].join("\n")).is_err());
    lines[0] = lines[1].clone();
    assert!(IDS.check(&lines.join("\n")).is_err());
}

#[test]
fn a_block_past_the_limit_is_refused() {
    for block in [(1025, 1, 1), (33, 32, 1)] {
        let mut printer: Printer = IDS;
        printer.block = block;
        let message = book_lab::describe(&printer.run(&device().ctx).unwrap_err());
        assert!(message.contains("CUDA_ERROR_INVALID_VALUE"), "{message}");
    }
}

#[test]
fn a_fault_shows_only_at_the_next_synchronisation() {
    let (fine, fault) = ("CUDA_SUCCESS", "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_eq!(
        PROGRAM.json(&["--variant", "errors"])["result"]["errors"],
        json!(["CUDA_ERROR_INVALID_VALUE", fine, fine, fault, fault])
    );
}

#[test]
fn the_nearest_device_is_new_enough_if_any_is() {
    let cards = [(9, 0), (7, 5), (8, 6), (8, 6), (12, 0)];
    for (wanted, chosen) in [
        ((7, 0), 1),
        ((7, 6), 2),
        ((9, 0), 0),
        ((10, 0), 4),
        ((13, 0), 4),
    ] {
        assert_eq!(devices::nearest(&cards, wanted), Some(chosen), "{wanted:?}");
    }
    assert_eq!(devices::nearest(&[], (8, 0)), None);
}

#[test]
fn bad_input_is_refused() {
    PROGRAM.check_common_flags(&[]);
    for capability in ["new", "8.x", "86"] {
        PROGRAM.refuses(&["--capability", capability], "expected a capability");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn copies_change_nothing(size in 1..100_000usize, seed: u64) {
        let sent = random::floats(seed, size, -1.0..1.0);
        prop_assert_eq!(memory::round_trip(&device().ctx.default_stream(), &sent).unwrap(), sent);
    }
}
