//! Peers that exist only as C++ templates, built by the GPU machine's nvcc and loaded here.
//!
//! They share this process's primary context, so they can take its pointers and its stream.

use std::fs;
use std::process::Command;

use anyhow::{ensure, Context, Result};
use libloading::Library;

use crate::bench::Bench;

/// Builds `source` as a library for this machine's card. Without nvcc it says so and gives `None`.
pub fn build(bench: &Bench, source: &str) -> Result<Option<&'static Library>> {
    let works = |nvcc: &&str| Command::new(nvcc).arg("--version").output().is_ok();
    let nvcc = ["nvcc", "/usr/local/cuda/bin/nvcc"].into_iter().find(works);
    let Some(nvcc) = nvcc.filter(|_| !bench.rehearsal) else {
        book_lab::note("CUB is not timed: it needs nvcc and a GPU");
        return Ok(None);
    };
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("peer.cu"), source)?;
    let (major, minor) = bench.ctx.compute_capability()?;
    let output = Command::new(nvcc)
        .args([
            "-O3",
            "-std=c++17",
            "-shared",
            "-Xcompiler",
            "-fPIC",
            "-o",
            "peer.so",
            "peer.cu",
        ])
        .arg(format!("-arch=sm_{major}{minor}"))
        .current_dir(&folder)
        .output()?;
    ensure!(
        output.status.success(),
        "nvcc failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    // SAFETY: the library is our own source with CUDA's runtime, whose initialisers only
    // register its kernels.
    let library = unsafe { Library::new(folder.path().join("peer.so")) };
    // The runtime inside it expects to live until the process ends.
    Ok(Some(Box::leak(Box::new(
        library.context("cannot load what nvcc built")?,
    ))))
}
