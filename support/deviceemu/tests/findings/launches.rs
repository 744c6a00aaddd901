//! Cooperative launches, the heap, and launches from a kernel.

use crate::correct::is_right;
use crate::kernels::{source, Source};
use crate::mistakes::is_found;
use crate::outcome::{logged, run};

const CHILDREN: Source = source!("children");
const GRIDS: Source = source!("grids");

/// A kernel with a mark must be found out, and any other must be right.
fn check(source: &Source) {
    source.check_each(|kernel| match kernel.marks.is_empty() {
        true => is_right(kernel),
        false => is_found(source, kernel),
    });
}

#[test]
fn grid_barriers() {
    check(&GRIDS);
}

#[test]
fn the_heap() {
    check(&source!("heap"));
}

#[test]
fn children() {
    check(&CHILDREN);
}

#[test]
fn each_child_has_a_profile_of_its_own() {
    let program = || drop(CHILDREN.kernel("reverse_in_one_stream").run().unwrap());
    let profiles = logged("DEVICEEMU_PROFILE_REPORT", "only", &[], program).unwrap();
    let kernels: Vec<_> = profiles.iter().map(|profile| &profile["kernel"]).collect();
    assert_eq!(
        kernels,
        ["reverse_in_one_stream", "child_copy", "child_reverse"]
    );
}

#[test]
fn a_grid_barrier_needs_a_cooperative_launch() {
    let mut kernel = GRIDS.kernel("reverse_once");
    kernel.is_cooperative = false;
    let outcome = run(&[], || assert!(kernel.run().is_err()));
    let line = GRIDS
        .cuda
        .lines()
        .position(|line| line == "    grid_sync();");
    assert_eq!(outcome.only("bad-launch")["line"], line.unwrap() + 1);
    outcome.assert_says("not cooperative");
}

#[test]
fn a_plain_launch_has_no_valid_grid() {
    let mut kernel = GRIDS.kernel("copy_if_valid");
    kernel.is_cooperative = false;
    run(&[], || assert_eq!(kernel.run().unwrap(), [0; 64])).assert_silent();
}

#[test]
fn a_skipped_grid_barrier_is_found_with_the_checks_off() {
    let kernel = GRIDS.kernel("block_returns_early");
    run(&[("DEVICEEMU_CHECK", "off")], || {
        assert!(kernel.run().is_err())
    })
    .only("divergent-barrier");
}
