//! Steps of `test-all`: the emulator serves programs that are not the book's.

mod new_crate;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{ensure, Result};
use book_repo::{files, process, Repo};

/// They assert speed or overlap, which the emulator does not model.
const ABOUT_SPEED: [&str; 3] = [
    "faster",
    "test_par_launch",
    "test_multi_stream_concurrent_reads",
];
const ALONE: [&str; 2] = ["test_post_alloc_memory", "test_device_side_assert"];
const CORE_PROFILE: &str = "[profile.dev.package.deviceemu-core]";
const CUDARC_FEATURES: &str = "std,driver,nvrtc,dynamic-loading,cuda-12000";

/// A crate that `new` made, and one that was made by hand.
pub fn own_crate(repo: &Repo) -> Result<()> {
    let target = repo.path("target/own-crate");
    new_crate::check(repo, &target)?;
    by_hand(repo, &target)
}

/// Follows the appendix's steps in a new crate, then plants a mistake that must fail its test.
fn by_hand(repo: &Repo, target: &Path) -> Result<()> {
    let work = tempfile::tempdir()?;
    // The other crate has shown that the same profiles work. This one is quicker to build without.
    let unoptimised = format!("{CORE_PROFILE}\nopt-level = 0\n");
    files::write(&work.path().join(".cargo/config.toml"), unoptimised)?;
    let outside = |mut command: Command| {
        process::forget_this_package(&mut command);
        command.env("CARGO_TARGET_DIR", target);
        command
    };
    let mut steps = outside(Command::new("sh"));
    steps
        .arg("-e")
        .arg(repo.path("book/src/appendix/own-program/steps.sh"));
    process::run(steps.env("BOOK", repo.root()).current_dir(work.path()))?;

    let folder = work.path().join("double");
    let test = || outside(repo.cargo(["test"])).current_dir(&folder).output();
    let slow = test()?;
    let log = String::from_utf8_lossy(&slow.stderr);
    ensure!(
        slow.status.success() && log.matches(CORE_PROFILE).count() == 1,
        "with an unoptimised core, the test must pass and say so once\n{log}"
    );

    let main = folder.join("src/main.rs");
    let program = fs::read_to_string(&main)?;
    fs::write(&main, program.replace("as i32;", "as i32 + 1;"))?;
    let planted = test()?;
    let log = String::from_utf8_lossy(&planted.stderr);
    ensure!(
        !planted.status.success() && log.contains("error[out-of-bounds]"),
        "reading one element too many was not reported\n{log}"
    );
    Ok(())
}

/// Runs cudarc's own tests of the driver, from a temporary copy of the downloaded crate.
pub fn cudarc(repo: &Repo) -> Result<()> {
    let copy = tempfile::tempdir()?;
    files::copy(&repo.source_of("cudarc")?, copy.path())?;

    let test = |filters: &[&str]| -> Result<()> {
        let mut test = repo.cargo(["run", "--quiet", "--manifest-path"]);
        test.arg(repo.path("xtask/Cargo.toml")).arg("--");
        test.args([
            "emulate",
            "--",
            "cargo",
            "test",
            "--lib",
            "--no-default-features",
        ]);
        test.args(["--features", CUDARC_FEATURES]);
        test.arg("--target-dir").arg(repo.path("target/cudarc"));
        // The tests that need two devices, or a process of their own, are ignored by default.
        test.args(["--", "--include-ignored"]).args(filters);
        process::run(test.current_dir(copy.path()))
    };
    let skips = ABOUT_SPEED
        .iter()
        .chain(&ALONE)
        .flat_map(|name| ["--skip", name]);
    test(&skips.chain(["driver::"]).collect::<Vec<_>>())?;
    ALONE.iter().try_for_each(|name| test(&[name]))
}
