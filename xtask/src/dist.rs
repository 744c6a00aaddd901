//! `cargo xtask dist`: everything that a GPU machine without cargo needs, in `.dist/`.

use crate::book::{manifest::Manifest, records};
use crate::shell::{self, root};
use crate::{artifacts, test_all};
use anyhow::{ensure, Result};
use std::fs;
use std::path::{Path, PathBuf};

const MIB: f64 = (1 << 20) as f64;
const LIMIT_MIB: f64 = 40.0;

/// Packs everything, or only the chapters whose names hold one of `wanted`.
pub fn run(wanted: &[String]) -> Result<()> {
    let mut chapters = shell::entries(&root().join("chapters"))?;
    let matches = |folder: &PathBuf, part: &String| shell::name(folder).contains(part);
    for part in wanted {
        let exists = chapters.iter().any(|chapter| matches(chapter, part));
        ensure!(exists, "no chapter is named *{part}*");
    }
    let everything = wanted.is_empty();
    let is_wanted =
        |folder: &PathBuf| everything || wanted.iter().any(|part| matches(folder, part));
    chapters.retain(is_wanted);
    let mut manifests = Manifest::all()?;
    manifests.retain(|manifest| is_wanted(&manifest.folder));

    // The last dist stays until this one is whole.
    let staging = tempfile::Builder::new()
        .prefix(".dist-")
        .tempdir_in(root())?;
    let dist = staging.path().join("dist");
    let bin = dist.join("bin");
    pack_programs(&chapters, everything, &bin)?;
    for chapter in &chapters {
        let name = shell::name(chapter);
        let manifest = manifests.iter().find(|m| m.folder.ends_with(&name));
        let arguments = manifest.map(|m| m.sanitize.join("\n")).unwrap_or_default();
        shell::write(
            &dist.join(format!("sanitize/chapter-{name}")),
            arguments + "\n",
        )?;
    }
    for manifest in &manifests {
        records::pack(manifest, &dist.join("record"), &bin)?;
    }
    shell::copy(&root().join("xtask/scripts/run.sh"), &dist.join("run.sh"))?;
    shell::copy(
        &root().join("xtask/scripts/cargo"),
        &dist.join("scripts/cargo"),
    )?;
    if everything {
        test_all::build_book()?;
        shell::copy(&root().join("target/book"), &dist.join("book"))?;
        for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
            shell::copy(&root().join(name), &dist.join(name))?;
        }
    }

    let mut mib = 0.0;
    for program in shell::files_under(&bin)? {
        mib += fs::metadata(program)?.len() as f64 / MIB;
    }
    let place = root().join(".dist");
    if place.exists() {
        fs::remove_dir_all(&place)?;
    }
    fs::rename(&dist, &place)?;
    ensure!(
        mib < LIMIT_MIB,
        "the programs in .dist/ take {mib:.1} MiB, over {LIMIT_MIB}"
    );
    println!(
        ".dist/ holds {mib:.1} MiB of programs. Copy it to a GPU machine and run run.sh there."
    );
    Ok(())
}

/// A test program looks for its chapter's binary beside itself, so they all go into `bin`.
fn pack_programs(chapters: &[PathBuf], with_bench: bool, bin: &Path) -> Result<()> {
    let package = |folder: &PathBuf| format!("chapter-{}", shell::name(folder));
    let packages: Vec<String> = chapters.iter().map(package).collect();
    let selection = packages.iter().flat_map(|package| ["-p", package]);
    let bench = with_bench.then_some(["-p", "book-bench"]);
    let build = ["build", "--release", "--bins", "--test", "*"].into_iter();
    for artifact in artifacts::build(build.chain(selection).chain(bench.into_iter().flatten()))? {
        if artifact.is_test && chapters.contains(&artifact.package) {
            let name = format!("test.{}.{}", package(&artifact.package), artifact.name);
            shell::copy(&artifact.path, &bin.join(name))?;
        } else if artifact.is_program && !artifact.is_test {
            shell::copy(&artifact.path, &bin.join(shell::name(&artifact.path)))?;
        }
    }
    Ok(())
}
