//! The profile's counts, against counts worked out on paper, and how it shows them.

use serde_json::{json, Value};

use crate::device::Device;
use crate::kernels::{source, Source};
use crate::outcome::{logged, observe, run};

pub const PATTERNS: Source = source!("patterns");
const REPORT: &str = "DEVICEEMU_PROFILE_REPORT";
const LISTING: &[(&str, &str)] = &[("DEVICEEMU_PROFILE", "1")];

pub fn run_every_pattern() {
    PATTERNS
        .kernels()
        .iter()
        .for_each(|kernel| drop(kernel.run().unwrap()));
}

/// One launch of each pattern.
pub fn launches(check: &str) -> Option<Vec<Value>> {
    logged(
        REPORT,
        check,
        &[("DEVICEEMU_CHECK", check)],
        run_every_pattern,
    )
}

pub fn each<'a>(record: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    record[key].as_array().unwrap().iter()
}

pub fn line_with(code: &str) -> u64 {
    PATTERNS
        .cuda
        .lines()
        .position(|line| line.contains(code))
        .unwrap() as u64
        + 1
}

fn counts_of(launches: &[Value], line: u64) -> &Value {
    launches
        .iter()
        .flat_map(|launch| each(launch, "lines"))
        .find(|counts| counts["line"] == line)
        .unwrap()
}

#[test]
fn every_marked_line_has_the_counts_of_its_mark() {
    let launches = launches("on").unwrap();
    let (mut marks, mut checked) = (Vec::new(), 0);
    for (number, line) in (1..).zip(PATTERNS.cuda.lines()) {
        if let Some(mark) = line.trim().strip_prefix("//= ") {
            marks.push(mark);
            continue;
        }
        for mark in marks.drain(..) {
            let (traffic, totals) = mark.split_once(": ").unwrap();
            let (space, action) = traffic.split_once(' ').unwrap();
            let counts = counts_of(&launches, number);
            let access = each(counts, "accesses")
                .find(|access| access["space"] == space && access["action"] == action);
            for (key, total) in totals.split(", ").map(|pair| pair.split_once(' ').unwrap()) {
                let found = access.map(|access| access[key].to_string());
                assert_eq!(
                    found.as_deref(),
                    Some(total),
                    "{key} of line {number}, `{mark}`: {counts}"
                );
            }
            checked += 1;
        }
    }
    assert_eq!(checked, PATTERNS.cuda.matches("  //= ").count());
}

#[test]
fn lanes_are_counted_on_lines_that_touch_no_memory_too() {
    let launches = launches("on").unwrap();
    let lanes = |code| {
        let counts = counts_of(&launches, line_with(code));
        counts["lanes"].as_f64().unwrap() / counts["instructions"].as_f64().unwrap()
    };
    assert_eq!(lanes("return 2 * value"), 32.0);
    assert_eq!(lanes("atomicAdd(&out[I], 1)"), 8.0);
    assert_eq!(lanes("out[1024 + I] = 1"), 24.0);
    assert_eq!(lanes("sum += in[k]"), 16.0);
}

#[test]
fn a_calls_arguments_are_not_local_memory() {
    let launches = launches("on").unwrap();
    let launch = launches
        .iter()
        .find(|launch| launch["kernel"] == "either_space")
        .unwrap();
    assert_eq!(
        (&launch["grid"], &launch["block"]),
        (&json!([2, 1, 1]), &json!([64, 1, 1]))
    );
    assert!(each(launch, "lines")
        .flat_map(|line| each(line, "accesses"))
        .all(|access| access["space"] != "local"));
}

#[test]
fn the_checks_change_no_count() {
    let [on, off] = ["on", "off"].map(launches);
    assert_eq!(on.as_ref().unwrap().len(), PATTERNS.kernels().len());
    assert_eq!(on, off);
}

#[test]
fn the_listing_sums_a_kernels_launches_and_leaves_stdout_alone() {
    let outcome = run(LISTING, || {
        for name in [
            "strided",
            "banks",
            "strided",
            "collisions",
            "constants",
            "either_space",
        ] {
            PATTERNS.kernel(name).run().unwrap();
        }
    });
    for text in [
        "profile of `strided`: 2 launches, 256 threads, 32.0 of 32 lanes active",
        "int a = in[2 * I];",
        "= global load: 8 requests, each 8.0 sectors (4.0 would do)\n",
        "= global store: 8 requests, each 4.0 sectors\n",
        "\ntotal: 0 FLOP, 11,264 bytes of global memory\n",
        "= shared load: 4 requests, each 31.0 bank conflicts\n",
        "= shared atomic: 4 requests, each 1.0 bank conflicts and 30.0 collisions\n",
        "= constant load: 4 requests, each 8.0 addresses\n",
    ] {
        outcome.assert_says(text);
    }
    assert_eq!(outcome.stderr.matches("profile of").count(), 5);
    assert!(!outcome.stderr.contains("-lineinfo"));
    assert!(!outcome.stdout.contains("profile of"));
}

#[test]
fn without_line_information_the_listing_is_of_the_ptx() {
    let bare: Vec<_> = crate::device::HOST
        .ptx
        .lines()
        .filter(|line| !line.trim_start().starts_with(".loc"))
        .collect();
    let outcome = run(LISTING, || {
        let device = Device::with(0, &bare.join("\n"));
        device.run("fill", &[device.buffer(), 5]).unwrap();
    });
    ["-lineinfo", "st.global", "= global store: 2 requests"]
        .iter()
        .for_each(|text| outcome.assert_says(text));
}

#[test]
fn the_toolkits_own_lines_are_counted_together() {
    let moved = crate::device::HOST.ptx.replace(
        "support/deviceemu/tests/kernels/",
        "/usr/local/cuda/include/",
    );
    let outcome = run(LISTING, || {
        let device = Device::with(0, &moved);
        device.run("fill", &[device.buffer(), 5]).unwrap();
    });
    ["(in the toolkit's headers)", "= global store: 2 requests"]
        .iter()
        .for_each(|text| outcome.assert_says(text));
}

#[test]
fn a_launch_that_was_stopped_is_marked() {
    let hang = || {
        let device = Device::open();
        assert!(device.run("count", &[device.buffer(), 200_000]).is_err());
    };
    let vars = [LISTING, &[("DEVICEEMU_BUDGET", "100K")]].concat();
    let (launches, outcome) = (
        logged(REPORT, "report", &vars, hang),
        observe("listing", &vars, hang),
    );
    assert_eq!(launches.unwrap()[0]["completed"], false);
    outcome.unwrap().assert_says("1 launch stopped early");
}

#[test]
fn a_program_with_no_launch_is_told_so() {
    run(LISTING, || drop(Device::open())).assert_says("no kernel ran");
}

#[test]
fn a_file_that_cannot_be_written_is_named_once() {
    let outcome = run(
        &[(REPORT, "no such folder/profile.json")],
        run_every_pattern,
    );
    assert_eq!(
        outcome
            .stderr
            .matches("cannot append to DEVICEEMU_PROFILE_REPORT")
            .count(),
        1
    );
}
