//! The benchmark. It needs a GPU and its driver, and nvcc for the peers that come from CUB.

mod bench;
mod jobs;
mod nvcc;
mod record;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{ensure, Context, Result};
use book_lab::clap::{self, value_parser, Arg};
use book_lab::{Choice, Device};

use bench::Bench;
use record::Record;

fn main() -> ExitCode {
    book_lab::main(run)
}

fn run() -> Result<()> {
    let names: Vec<_> = jobs::GROUPS.iter().map(|group| group.0).collect();
    let groups = Arg::new("GROUP").num_args(0..).value_parser(names);
    let out = Arg::new("out").long("out").value_name("FOLDER");
    let out = out
        .value_parser(value_parser!(PathBuf))
        .default_value("measurements");
    let args = clap::Command::new("book-bench")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .arg(groups.help("Run only these, and keep the rest of an existing record"))
        .arg(out.help("Where the card's record goes"))
        .get_matches();
    let wanted: Vec<&String> = args.get_many("GROUP").into_iter().flatten().collect();
    let folder: &PathBuf = args.get_one("out").context("no --out")?;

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

    // A group that fails leaves no figure behind, and does not stop the others.
    let mut failed = Vec::new();
    for (name, run) in jobs::GROUPS {
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut bench = Bench::new(&device, fresh.clone())?;
        if let Err(error) = run(&mut bench) {
            book_lab::note(format!("error: {name}: {}", book_lab::describe(&error)));
            failed.push(*name);
            continue;
        }
        record.merge(bench.into_record());
        book_lab::write_whole(&path, |out| {
            Ok(Write::write_all(out, record.to_json()?.as_bytes())?)
        })?;
        book_lab::print(format!("Wrote {}", path.display()))?;
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    Ok(())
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
