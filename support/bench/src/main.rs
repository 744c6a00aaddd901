//! The benchmark. It needs a GPU and its driver, and for its peers, nvcc, cuBLAS and PyTorch.

mod bench;
mod blas;
mod host;
mod jobs;
mod nvcc;
mod pytorch;
mod worker;

use std::collections::BTreeSet;
use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{ensure, Context, Result};
use book_bench_report::Record;
use book_lab::clap::{self, value_parser, Arg};
use book_lab::{Choice, Device};

use bench::Bench;
use jobs::{Entry, JOBS};
use worker::Begun;

fn main() -> ExitCode {
    book_lab::main(run)
}

fn run() -> Result<()> {
    let names: BTreeSet<_> = JOBS.iter().flat_map(|job| [job.group, job.id]).collect();
    let names = Arg::new("NAME")
        .num_args(0..)
        .value_parser(Vec::from_iter(names));
    let path = |name| {
        Arg::new(name)
            .long(name)
            .value_parser(value_parser!(PathBuf))
    };
    let out = path("out")
        .value_name("FOLDER")
        .default_value("measurements");
    let args = clap::Command::new("book-bench")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .arg(names.help("Run only these groups or jobs, and keep the rest of an existing record"))
        .arg(out.help("Where the card's record goes"))
        .arg(path("worker").hide(true))
        .get_matches();
    let names: Vec<&String> = args.get_many("NAME").into_iter().flatten().collect();
    let is_named = |job: &Entry| {
        names
            .iter()
            .any(|&name| name == job.group || name == job.id)
    };
    let wanted = Vec::from_iter(JOBS.iter().filter(|job| names.is_empty() || is_named(job)));
    let folder: &PathBuf = args.get_one("out").context("no --out")?;
    if let Some(path) = args.get_one::<PathBuf>("worker") {
        return measure(&wanted, &Begun(path.clone()), folder);
    }

    let scratch = tempfile::tempdir()?;
    let begun = Begun(scratch.path().join("begun"));
    let mut worker = Command::new(env::current_exe()?);
    worker
        .arg("--worker")
        .arg(&begun.0)
        .args(env::args_os().skip(1));
    blas::offer(&mut worker, scratch.path())?;
    let failed = worker::supervise(&mut worker, &begun, wanted.len())?;
    let failed = Vec::from_iter(failed.into_iter().map(|index| wanted[index].id));
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
}

/// Runs the jobs that have not begun, until one fails. That one leaves no figure behind.
fn measure(jobs: &[&'static Entry], begun: &Begun, folder: &Path) -> Result<()> {
    let device = Device::open(Choice::Gpu)?;
    ensure!(
        !device.emulated,
        "the driver is the emulator, whose times say nothing about a GPU's"
    );
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let fresh = Record::new(&device.name, &driver_version(), bench::METHOD);
    let path = folder.join(fresh.file_name());
    let mut record = if path.exists() {
        Record::read(&path)?
    } else {
        fresh.clone()
    };
    book_lab::print(format!("{}, driver {}", fresh.card, fresh.driver))?;

    let left = jobs.iter().enumerate().skip(begun.get()?);
    for source in left.clone().filter_map(|(_, job)| job.cub) {
        source.start(device.ctx.compute_capability()?);
    }
    for (index, job) in left {
        begun.set(index + 1)?;
        let mut bench = Bench::new(&device, fresh.clone())?;
        (job.run)(&mut bench).context(job.id)?;
        record.merge(bench.into_record());
        book_lab::write_whole(&path, |out| {
            Ok(Write::write_all(out, record.to_json()?.as_bytes())?)
        })?;
    }
    book_lab::print(format!("Wrote {}", path.display()))
}

/// The driver API knows only which CUDA it supports, and not its own release.
fn driver_version() -> String {
    let query = ["--query-gpu=driver_version", "--format=csv,noheader"];
    let output = Command::new("nvidia-smi").args(query).output().ok();
    let text = output
        .filter(|output| output.status.success())
        .map(|output| output.stdout);
    let text = String::from_utf8_lossy(text.as_deref().unwrap_or_default());
    text.lines().next().unwrap_or("unknown").trim().to_owned()
}
