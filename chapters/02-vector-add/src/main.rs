//! Reads the flags, runs the chosen variants, and reports.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, Result};
use book_lab::numbers::{self, show, Table};
use book_lab::{json, random, same, units, upload, Args, Cli, Device, Real, Report, Variant};
use chapter_02_vector_add::adder::Adder;
use chapter_02_vector_add::saxpy::{self, Saxpy};
use chapter_02_vector_add::{accumulate, inputs, reference, Method, THREADS, VARIANTS};
use cudarc::driver::CudaSlice;

/// How many elements of a long vector are shown.
const SHOWN: usize = 10;

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        match args.input_pair() {
            Some((a, b)) => add_files(a, b, &args, &device, &mut report)?,
            None if args.switch("accumulate") => run_accumulate(&args, &device, &mut report)?,
            None if args.switch("saxpy") => run_saxpy(&args, &device, &mut report)?,
            None => add_vectors(&args, &device, &mut report)?,
        }
        report.finish()
    })
}

fn cli() -> Cli {
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .size("Elements, such as 1000 or 33K [default: 10; --accumulate, 4K; --saxpy, 1M]")
        .block("Threads in a block, but for `blocks` and `threads` [default: 256]")
        .seed()
        .adjust("seed", |seed| {
            seed.help("Use random inputs, from this seed")
        })
        .out("Write the result as rows of space-separated numbers")
        .input_pair("A matrix in a text file, to add to B")
        .switch(
            "accumulate",
            "Add two vectors of ones into a total, 100 times",
        )
        .switch("saxpy", "Compute 2x + y, where x is 1 and y is 2")
        .adjust("accumulate", |arg| {
            arg.conflicts_with_all(["A", "variant", "saxpy"])
        })
        .adjust("saxpy", |arg| arg.conflicts_with_all(["A", "variant"]))
}

/// The job's two vectors: the classic ones, or random ones if there is a `--seed`.
fn vectors(
    args: &Args,
    device: &Device,
    default_size: usize,
    classic: fn(usize) -> (Vec<f32>, Vec<f32>),
) -> Result<(Vec<f32>, Vec<f32>)> {
    let n = args.size().unwrap_or(default_size);
    device.check_fits(n, 24, 12)?;
    let random = |seed| random::floats(seed, n, -1.0..1.0);
    Ok(match args.get::<u64>("seed") {
        Some(&seed) => (random(seed), random(!seed)),
        None => classic(n),
    })
}

/// Times and checks each variant, and returns the sum that they all had to match.
fn climb<T: Real>(
    variants: &[&Variant<Option<Method>>],
    (a, b): (&[T], &[T]),
    args: &Args,
    device: &Device,
    report: &mut Report,
) -> Result<Vec<T>> {
    let n = a.len();
    let bytes = 3 * size_of_val(a) as u64;
    let (expected, cpu_time) = book_lab::time_cpu(|| reference(a, b));
    let stream = device.ctx.default_stream();
    let (a, b) = (upload(&stream, a)?, upload(&stream, b)?);
    for variant in variants {
        let Some(method) = variant.how else {
            report.ran(variant.name, cpu_time, Ok(())).bytes(bytes);
            continue;
        };
        let adder = Adder::new(&device.ctx, method, args.block().unwrap_or(THREADS))?;
        if let Err(reason) = adder.config(n) {
            report.not_run(variant.name, reason)?;
            continue;
        }
        // An element that the kernel misses stays NaN, and fails the check.
        let mut c = upload(&stream, &vec![T::NAN; n])?;
        let time = book_lab::time(&stream, || {
            adder.add(&stream, &a.slice(..n), &b.slice(..n), &mut c.slice_mut(..n))
        })?;
        let check = same(&stream.clone_dtoh(&c)?[..n], &expected);
        report.ran(variant.name, time, check).bytes(bytes);
    }
    Ok(expected)
}

fn add_vectors(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let (a, b) = vectors(args, device, 10, inputs)?;
    report.say(format!(
        "Input: {} elements\n",
        units::count(a.len() as u64)
    ))?;
    let c = climb(&args.ladder(VARIANTS), (&a, &b), args, device, report)?;
    for i in 0..c.len().min(SHOWN) {
        report.say(format!("{:>2} + {:>2} = {:>2}", a[i], b[i], c[i]))?;
    }
    if c.len() > SHOWN {
        report.say("…")?;
    }
    record(&c, report);
    save(&c, args, report)
}

fn add_files(a: &Path, b: &Path, args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let (a, b) = Table::read_pair(a, b)?;
    device.check_fits(a.values.len(), 16, 24)?;
    report.say(format!("Input: two matrices of {}\n", a.shape()))?;
    let sum = climb(
        &args.fastest(VARIANTS),
        (&a.values, &b.values),
        args,
        device,
        report,
    )?;
    if let Some(i) = sum.iter().position(|value| value.is_infinite()) {
        let (row, column) = (i / a.columns + 1, i % a.columns + 1);
        bail!("the sum in row {row}, column {column} is too large for a 64-bit float");
    }
    report.result("rows", a.rows());
    report.result("columns", a.columns);
    match args.out() {
        Some(path) => report.save(path, |out| numbers::write(out, a.columns, &sum))?,
        None if args.switch("json") => report.result("sum", Vec::from_iter(sum.chunks(a.columns))),
        None => {
            for row in sum.chunks(a.columns) {
                report.say(Vec::from_iter(row.iter().map(|&value| show(value))).join(" "))?;
            }
        }
    }
    Ok(())
}

fn run_accumulate(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let (a, b) = vectors(args, device, 4096, |n| (vec![1.0; n], vec![1.0; n]))?;
    let threads = args.block().unwrap_or(THREADS);
    let ((totals, [grid, block]), time) = book_lab::time_wall(&device.ctx, || {
        accumulate::run(&device.ctx, &a, &b, threads)
    })?;
    report.ran(
        "accumulate",
        time,
        same(&totals, &accumulate::reference(&a, &b)),
    );
    report.say(format!(
        "{} launches of {grid} blocks of {block} threads",
        accumulate::ROUNDS
    ))?;
    report.result("grid", grid);
    report.result("block", block);
    summarise("totals", &totals, report)?;
    let Some(path) = args.out() else {
        return Ok(());
    };
    report.save(path, |out| {
        let mut rows = totals
            .iter()
            .map(|&total| [total.into(), grid.into(), block.into()]);
        rows.try_for_each(|row| numbers::write(out, 3, &row))
    })
}

fn run_saxpy(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let (x, y) = vectors(args, device, 1 << 20, |n| (vec![1.0; n], vec![2.0; n]))?;
    let (alpha, n) = (2.0, x.len());
    let expected = saxpy::reference(alpha, &x, &y);
    let stream = device.ctx.default_stream();
    let x = upload(&stream, &x)?;
    for (name, tuned) in [("saxpy", false), ("saxpy-tuned", true)] {
        let kernel = Saxpy::new(&device.ctx, tuned, args.block().unwrap_or(THREADS))?;
        let apply = |y: &mut CudaSlice<f32>| {
            kernel.apply(&stream, alpha, &x.slice(..n), &mut y.slice_mut(..n))
        };
        // Each launch changes y, so the first is checked and later ones are timed.
        let mut y = upload(&stream, &y)?;
        apply(&mut y)?;
        let check = same(&stream.clone_dtoh(&y)?[..n], &expected);
        let time = book_lab::time(&stream, || apply(&mut y))?;
        report.ran(name, time, check).bytes(12 * n as u64);
    }
    summarise("y", &expected, report)?;
    save(&expected, args, report)
}

fn summarise(name: &str, values: &[f32], report: &mut Report) -> Result<()> {
    record(values, report);
    let count = units::count(values.len() as u64);
    match values {
        [first, ..] if values.iter().all(|value| value == first) => {
            report.say(format!("{name}: {count} elements, all {first}"))
        }
        _ => {
            let first = &values[..values.len().min(SHOWN)];
            report.say(format!("{name}: {count} elements, starting {first:?}"))
        }
    }
}

fn record(values: &[f32], report: &mut Report) {
    report.result("size", values.len());
    report.result("first", json!(values[..values.len().min(SHOWN)]));
}

fn save(values: &[f32], args: &Args, report: &mut Report) -> Result<()> {
    let Some(path) = args.out() else {
        return Ok(());
    };
    report.save(path, |out| {
        (values.iter()).try_for_each(|&value| numbers::write(out, 1, &[value.into()]))
    })
}
