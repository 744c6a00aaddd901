//! Advice is right: a wrong kernel gets it, and the kernel that follows it is correct.
//!
//! In `advice_*.cu`, each body is compiled twice. With `fixed` false it makes a mistake, and the
//! text of its `//~ kind: text` must be in the help of every finding. With `fixed` true it does what
//! that help says, and must silently give the answer that the first word of its name picks.

use crate::correct::is_right;
use crate::kernels::{source, Kernel, Source};
use crate::outcome::{lines_of, observe};

fn gets_its_advice(kernel: &Kernel) -> Result<(), String> {
    let Some(outcome) = observe(kernel.name, &[], || drop(kernel.run())) else {
        return Ok(());
    };
    let advice = kernel.marks.iter().find(|mark| !mark.text.is_empty());
    let advice = advice.expect("a mark has the advice");
    let is_marked = |line: &u64| kernel.marks.iter().any(|mark| mark.line == *line);
    let is_advised = |finding: &serde_json::Value| {
        finding["kind"] == advice.kind
            && lines_of(finding).iter().all(is_marked)
            && finding["help"].as_str().unwrap().contains(advice.text)
    };
    if outcome.findings.is_empty() || !outcome.findings.iter().all(is_advised) {
        return Err(format!("expected {:?} in\n{}", advice.text, outcome.stderr));
    }
    outcome.ended_well()
}

fn check(source: &Source) {
    source.check_each(|kernel| gets_its_advice(kernel).and(is_right(&kernel.fixed())));
}

#[test]
fn races() {
    check(&source!("advice_races"));
}

#[test]
fn addresses_and_masks() {
    check(&source!("advice_addresses"));
}

#[test]
fn values() {
    check(&source!("advice_values"));
}

#[test]
fn asynchronous_copies() {
    check(&source!("advice_copies"));
}

#[test]
fn tensor_cores() {
    check(&source!("advice_products"));
}
