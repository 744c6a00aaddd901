//! Every planted mistake is found on every run, at its marked line, and nothing else is.

use std::collections::BTreeSet;

use crate::kernels::{source, Kernel, Source};
use crate::outcome::{lines_of, observe, Outcome};

const RUNS: usize = 3;

fn judge(source: &Source, kernel: &Kernel, outcome: &Outcome) -> Result<(), String> {
    let require = |holds: bool, what: &str| {
        holds
            .then_some(())
            .ok_or_else(|| format!("{what}\n{:?}\n{}", outcome.findings, outcome.stderr))
    };
    let marked: BTreeSet<u64> = kernel.marks.iter().map(|mark| mark.line).collect();
    let kind = kernel.marks[0].kind;
    require(!outcome.findings.is_empty(), "nothing was found")?;
    for finding in &outcome.findings {
        require(
            finding["kind"] == kind,
            &format!("the kind should be {kind}"),
        )?;
        let is_named = |name: &str| name == kernel.name || name.starts_with("child_");
        require(
            finding["kernel"].as_str().is_some_and(is_named),
            "the kernel is not named",
        )?;
        require(
            finding["file"]
                .as_str()
                .is_some_and(|file| file.ends_with(source.file)),
            "the file is not named",
        )?;
        require(
            finding["line"].is_u64() && lines_of(finding).is_subset(&marked),
            &format!("the lines should be among {marked:?}"),
        )?;
        require(finding["count"].as_u64() >= Some(1), "there is no count")?;
        for mark in kernel
            .marks
            .iter()
            .filter(|mark| lines_of(finding).contains(&mark.line))
        {
            require(
                outcome.stderr.contains(mark.code),
                "the source line is not shown",
            )?;
            require(
                outcome.stderr.contains(mark.text),
                &format!("the message should mention {}", mark.text),
            )?;
        }
    }
    if kind == "race" {
        let both_sides = |finding: &serde_json::Value| {
            finding["other"]["file"] == finding["file"] && lines_of(finding) == marked
        };
        require(
            outcome.findings.iter().any(both_sides),
            &format!("no finding has both sides, {marked:?}"),
        )?;
    }
    outcome.ended_well()
}

/// Fails unless every run finds what the kernel's marks say.
pub fn is_found(source: &Source, kernel: &Kernel) -> Result<(), String> {
    let vars: &[_] = if kernel.marks[0].kind == "hang" {
        &[("DEVICEEMU_BUDGET", "1M")]
    } else {
        &[]
    };
    let program = || assert!(kernel.run().is_err(), "the synchronisation succeeded");
    (0..RUNS)
        .filter_map(|_| observe(kernel.name, vars, program))
        .try_for_each(|outcome| judge(source, kernel, &outcome))
}

fn check(source: &Source) {
    source.check_each(|kernel| is_found(source, kernel));
}

#[test]
fn addresses() {
    check(&source!("bad_addresses"));
}

#[test]
fn races() {
    check(&source!("bad_races"));
}

#[test]
fn meetings() {
    check(&source!("bad_meetings"));
}

#[test]
fn order() {
    check(&source!("bad_order"));
}

#[test]
fn storage() {
    check(&source!("bad_storage"));
}

#[test]
fn values() {
    check(&source!("bad_values"));
}

#[test]
fn shipped() {
    check(&source!("bad_shipped"));
}
