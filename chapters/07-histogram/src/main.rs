//! Reads the flags, runs the chosen variants, and reports.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{ensure, Context, Result};
use book_lab::clap::Arg;
use book_lab::{units, Args, Cli, Device, Progress, Report, Variant};
use chapter_07_histogram::counter::{download, Counter};
use chapter_07_histogram::{atomics, chart, file};
use chapter_07_histogram::{check, generate, reference, Counts, Kernel, PATTERNS, RACY, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        if args.switch("atomics") {
            tour(&device, &mut report)?;
            return report.finish();
        }

        let counts = match args.input("FILE") {
            Some(path) => count_file(path, &args, &device, &mut report)?,
            None => count_random(&args, &device, &mut report)?,
        };
        report.say(chart::draw(&counts))?;
        report.result("bytes", counts.iter().sum::<u64>());
        report.result("counts", counts.to_vec());
        if let Some(path) = args.out() {
            report.save(path, |out| {
                (0..256).try_for_each(|byte| Ok(writeln!(out, "{byte} {}", counts[byte])?))
            })?;
        }
        report.finish()
    })
}

fn cli() -> Cli {
    let data = Arg::new("data")
        .long("data")
        .value_name("PATTERN")
        .value_parser(PATTERNS);
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .size("Bytes of random data, such as 1000 or 33K [default: 100M; emulated, 4M]")
        .block("Threads in a block [default: 256; for tuned, 1024]")
        .seed()
        .out("Write 256 lines, each a byte value and its count")
        .input(
            "FILE",
            "Count this file, or standard input for -, in place of random data",
        )
        .arg(
            data.help("How the random data is spread")
                .default_value("uniform")
                .conflicts_with("FILE"),
        )
        .switch("racy", "Count without atomics, to see it go wrong")
        .switch(
            "atomics",
            "Show each atomic operation in place of a histogram",
        )
        .adjust("racy", |racy| racy.conflicts_with_all(["FILE", "variant"]))
        .adjust("atomics", |tour| {
            tour.conflicts_with_all([
                "FILE", "variant", "size", "block", "seed", "out", "data", "racy",
            ])
        })
}

/// Loads a variant's kernel, if it has one.
fn load(
    variant: &Variant<Option<Kernel>>,
    args: &Args,
    device: &Device,
) -> Result<Option<Counter>> {
    let load =
        |Kernel(name, threads)| Counter::new(&device.ctx, name, args.block().unwrap_or(threads));
    variant.how.map(load).transpose()
}

/// Times each variant on data that is already in the device's memory.
fn count_random(args: &Args, device: &Device, report: &mut Report) -> Result<Counts> {
    let size = args
        .size()
        .unwrap_or(device.default_size(100 << 20, 4 << 20));
    let pattern = args.get::<String>("data").map_or("uniform", String::as_str);
    device.check_fits(size, if pattern == "skewed" { 2 } else { 1 }, 1)?;
    report.say(format!(
        "Input: {}, {pattern}, seed {}\n",
        units::bytes(size as u64),
        args.seed()
    ))?;

    let data = generate(pattern, args.seed(), size)?;
    let (expected, cpu_time) = book_lab::time_cpu(|| reference(&data));
    let stream = device.ctx.default_stream();
    // The driver may refuse to allocate nothing.
    let mut on_device = stream.alloc_zeros::<u8>(size.max(1))?;
    stream.memcpy_htod(&data, &mut on_device)?;
    let mut counts = stream.alloc_zeros::<u64>(256)?;

    let variants = if args.switch("racy") {
        vec![&RACY]
    } else {
        args.ladder(VARIANTS)
    };
    for variant in variants {
        let (found, time) = match load(variant, args, device)? {
            None => (expected, cpu_time),
            Some(counter) => {
                let time = book_lab::time(&stream, || {
                    stream.memset_zeros(&mut counts)?;
                    counter.add(&stream, &on_device.slice(..size), &mut counts)
                })?;
                (download(&stream, &counts)?, time)
            }
        };
        report
            .ran(variant.name, time, check(&found, &expected))
            .bytes(size as u64);
    }
    Ok(expected)
}

/// Times each variant from the first read to the last count, with the CPU checking alongside.
fn count_file(path: &Path, args: &Args, device: &Device, report: &mut Report) -> Result<Counts> {
    let variants = args.fastest(VARIANTS);
    // A pipe can be read only once, so there the variants share one pass, and its time.
    let rereadable = path != Path::new("-") && path.is_file();
    let mut expected = [0; 256];
    for pass in variants.chunks(if rereadable { 1 } else { variants.len() }) {
        let kernels = pass
            .iter()
            .filter_map(|variant| load(variant, args, device).transpose());
        let mut methods = kernels
            .map(|kernel| kernel.map(Some))
            .collect::<Result<Vec<_>>>()?;
        let cpu_only = methods.is_empty();
        methods.push(None);

        let input = open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let workers = if cpu_only { 1 } else { file::workers() };
        let (mut found, mut time) = book_lab::time_wall(&device.ctx, || {
            file::count(&device.ctx, input, &methods, workers)
        })?;
        time.emulated &= !cpu_only;
        expected = found.pop().context("the CPU counted nothing")?;
        for variant in pass {
            let counts = if variant.how.is_some() {
                found.remove(0)
            } else {
                expected
            };
            report
                .ran(variant.name, time, check(&counts, &expected))
                .bytes(expected.iter().sum());
        }
    }
    let size = units::bytes(expected.iter().sum());
    let shared = if rereadable || variants.len() == 1 {
        ""
    } else {
        " in one pass for all variants"
    };
    report.say(format!(
        "Input: {size} from {}, timed end to end{shared}\n",
        path.display()
    ))?;
    Ok(expected)
}

fn open(path: &Path) -> Result<Progress<Box<dyn Read + Send>>> {
    if path == Path::new("-") {
        return Ok(Progress::new(Box::new(io::stdin()), None));
    }
    ensure!(!path.is_dir(), "it is a folder");
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok(Progress::new(Box::new(file), Some(size)))
}

fn tour(device: &Device, report: &mut Report) -> Result<()> {
    let (cells, time) = book_lab::time_wall(&device.ctx, || atomics::tour(&device.ctx))?;
    report.say(format!("\n{}", atomics::table(&cells)))?;
    report.ran(
        "atomics",
        time,
        book_lab::same(&cells, &atomics::reference()),
    );
    report.result("cells", cells);
    Ok(())
}
