//! Steps of `test-all`: the emulator serves programs that are not the book's.

use crate::shell::{self, cargo, root};
use anyhow::{ensure, Context, Result};
use serde_json::Value;
use std::fs;
use std::process::Command;

/// They assert speed or overlap, which the emulator does not model.
const ABOUT_SPEED: [&str; 3] = [
    "faster",
    "test_par_launch",
    "test_multi_stream_concurrent_reads",
];
const ALONE: [&str; 2] = ["test_post_alloc_memory", "test_device_side_assert"];
const CUDARC_FEATURES: &str = "std,driver,nvrtc,dynamic-loading,cuda-12000";

/// Follows the appendix's steps in a new crate, then plants a mistake that must fail its test.
pub fn own_crate() -> Result<()> {
    let work = tempfile::tempdir()?;
    let outside = |mut command: Command| {
        shell::forget_this_package(&mut command);
        command.env("CARGO_TARGET_DIR", root().join("target/own-crate"));
        command
    };
    let mut steps = outside(Command::new("sh"));
    steps
        .arg("-e")
        .arg(root().join("book/src/appendix/own-program/steps.sh"));
    shell::run(steps.env("BOOK", root()).current_dir(work.path()))?;

    let folder = work.path().join("double");
    let main = folder.join("src/main.rs");
    fs::write(
        &main,
        fs::read_to_string(&main)?.replace("as i32;", "as i32 + 1;"),
    )?;
    let test = outside(cargo(["test"])).current_dir(&folder).output()?;
    let log = String::from_utf8_lossy(&test.stderr);
    ensure!(
        !test.status.success() && log.contains("error[out-of-bounds]"),
        "reading one element too many was not reported\n{log}"
    );
    Ok(())
}

/// Runs cudarc's own tests of the driver, from a temporary copy of the downloaded crate.
pub fn cudarc() -> Result<()> {
    let metadata: Value = serde_json::from_str(&shell::read(&mut cargo([
        "metadata",
        "--format-version",
        "1",
    ]))?)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "cudarc")
        .and_then(|package| package["manifest_path"].as_str());
    let downloaded =
        std::path::Path::new(manifest.context("cudarc is not a dependency")?).with_file_name("");
    let copy = tempfile::tempdir()?;
    for file in shell::files_under(&downloaded)? {
        shell::copy(&file, &copy.path().join(file.strip_prefix(&downloaded)?))?;
    }

    let test = |filters: &[&str]| -> Result<()> {
        let mut test = cargo(["run", "--quiet", "--manifest-path"]);
        test.arg(root().join("xtask/Cargo.toml")).arg("--");
        test.args([
            "emulate",
            "--",
            "cargo",
            "test",
            "--lib",
            "--no-default-features",
        ]);
        test.args(["--features", CUDARC_FEATURES]);
        test.arg("--target-dir").arg(root().join("target/cudarc"));
        // The tests that need two devices, or a process of their own, are ignored by default.
        test.args(["--", "--include-ignored"]).args(filters);
        shell::run(test.current_dir(copy.path()))
    };
    let skips = ABOUT_SPEED
        .iter()
        .chain(&ALONE)
        .flat_map(|name| ["--skip", name]);
    test(&skips.chain(["driver::"]).collect::<Vec<_>>())?;
    ALONE.iter().try_for_each(|name| test(&[name]))
}
