//! `cargo xtask dist`: everything that a GPU machine without cargo needs, in `.dist/`.

mod programs;

use crate::book::manifest::{Manifest, Program};
use crate::book::records;
use crate::shell::{self, root};
use crate::test_all;
use anyhow::{ensure, Context, Result};
use std::fs;
use std::path::PathBuf;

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
    let package = |folder: &PathBuf| format!("chapter-{}", shell::name(folder));
    let mut packages: Vec<String> = chapters.iter().map(package).collect();
    packages.extend(everything.then(|| "book-bench".to_owned()));
    let binaries = packages.iter().map(|package| Program {
        package,
        example: None,
    });
    let recorded = manifests.iter().flat_map(|m| &m.runs).filter(|run| run.gpu);
    programs::pack(
        &binaries
            .chain(recorded.flat_map(|run| run.programs()))
            .collect(),
        &bin,
    )?;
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
        records::pack(manifest, &dist.join("record"))?;
    }
    shell::copy(&root().join("xtask/scripts/run.sh"), &dist.join("run.sh"))?;
    shell::copy(
        &root().join("xtask/scripts/cargo"),
        &dist.join("scripts/cargo"),
    )?;
    // The book may fail for want of a record that only these programs can make, so they go on.
    let mut book = Ok(());
    if everything {
        book = test_all::build_book()
            .and_then(|()| shell::copy(&root().join("target/book"), &dist.join("book")));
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
    book.context(".dist/ has the programs, but not the book")
}
