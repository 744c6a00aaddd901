//! Reads the flags, runs the chosen variants, and reports.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{ensure, Result};
use book_lab::numbers::{show, Table};
use book_lab::{json, random, same, units, Args, Cli, Device, Real, Report, Variant};
use chapter_04_dot::reducer::Reducer;
use chapter_04_dot::{check, inputs, magnitude, reference, tolerance, tour, Method, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        match args.input_pair() {
            Some((a, b)) => dot_files(a, b, &args, &device, &mut report)?,
            None if args.switch("sum") => sum(&args, &device, &mut report)?,
            None if args.switch("barriers") => barriers(&args, &device, &mut report)?,
            None if args.switch("spaces") => spaces(&device, &mut report)?,
            None => dot_vectors(&args, &device, &mut report)?,
        }
        report.finish()
    })
}

fn cli() -> Cli {
    let not_for_tours = ["A", "variant", "size", "seed", "sum"];
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .size("Elements, such as 1000 or 100M [default: 33K; --sum, 16M]")
        .block("Threads in a block [default: 256; for tuned, 512]")
        .seed()
        .adjust("seed", |seed| {
            seed.help("Use random inputs, from this seed")
        })
        .input_pair("A text file of numbers, to multiply with those of B")
        .switch("sum", "Add up a vector of twos, and time that on the host")
        .switch("barriers", "Show the barriers that count, and, and or")
        .switch("spaces", "Pass values through each kind of memory")
        .adjust("sum", |arg| arg.conflicts_with_all(["A", "variant"]))
        .adjust("barriers", |arg| arg.conflicts_with_all(not_for_tours))
        .adjust("spaces", |arg| {
            arg.conflicts_with_all(not_for_tours)
                .conflicts_with_all(["barriers", "block"])
        })
}

fn dot_vectors(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let n = args.size().unwrap_or(33 * 1024);
    device.check_fits(n, 8, 8)?;
    let random = |seed| random::floats(seed, n, 0.0..1.0);
    let (a, b) = match args.get::<u64>("seed") {
        Some(&seed) => (random(seed), random(!seed)),
        None => inputs(n),
    };
    report.say(format!("Input: {} elements\n", units::count(n as u64)))?;
    climb(&args.ladder(VARIANTS), (&a, &b), args, device, report)
}

fn dot_files(a: &Path, b: &Path, args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let (a, b) = Table::read_pair(a, b)?;
    device.check_fits(a.values.len(), 0, 16)?;
    report.say(format!("Input: two tables of {}\n", a.shape()))?;
    let variants = args.fastest(VARIANTS);
    if let (
        [Variant {
            how: Some(only), ..
        }],
        Some(threads),
    ) = (&variants[..], args.block())
    {
        only.accepts(threads)
            .map_err(|why| why.context("cannot run this variant"))?;
    }
    climb(&variants, (&a.values, &b.values), args, device, report)
}

/// Times and checks each variant. The last one's answer is the result.
fn climb<T: Real>(
    variants: &[&Variant<Option<Method>>],
    (a, b): (&[T], &[T]),
    args: &Args,
    device: &Device,
    report: &mut Report,
) -> Result<()> {
    let (n, magnitude) = (a.len(), magnitude(a, b));
    ensure!(
        magnitude.is_finite(),
        "the products are too large for a 64-bit float"
    );
    let (expected, cpu_time) = book_lab::time_cpu(|| reference(a, b));
    let stream = device.ctx.default_stream();
    let on_device = [book_lab::upload(&stream, a)?, book_lab::upload(&stream, b)?];
    let inputs = on_device.each_ref().map(|vector| vector.slice(..n));

    let mut dot = expected;
    for variant in variants {
        let (time, verdict) = match variant.how {
            None => (cpu_time, Ok(())),
            Some(method) => {
                let Some(threads) = threads(variant.name, method, args, report)? else {
                    continue;
                };
                let mut reducer = Reducer::dot(&device.ctx, method, threads)?;
                let time = book_lab::time(&stream, || reducer.launch(&stream, &inputs))?;
                dot = reducer.total(&stream)?;
                (time, check(dot, expected, tolerance(method, n, magnitude)))
            }
        };
        report
            .ran(variant.name, time, verdict)
            .bytes(2 * size_of_val(a) as u64);
    }
    report.say(format!("a · b = {}", grouped(dot)))?;
    if dot != expected {
        let error = (dot - expected).abs();
        report.say(format!(
            "The reference is {}, which is {error:.1e} away",
            grouped(expected)
        ))?;
    }
    report.result("dot", dot);
    report.result("reference", expected);
    Ok(())
}

/// The size of a variant's blocks, unless `--block` rules the variant out.
fn threads(name: &str, method: Method, args: &Args, report: &mut Report) -> Result<Option<u32>> {
    let threads = args.block().unwrap_or(method.threads());
    match method.accepts(threads) {
        Ok(()) => Ok(Some(threads)),
        Err(reason) => report.not_run(name, reason).map(|()| None),
    }
}

/// A whole number with commas between its thousands, and any other as it is.
fn grouped(value: f64) -> String {
    match value.fract() == 0.0 && (0.0..1e16).contains(&value) {
        true => units::count(value as u64),
        false => show(value),
    }
}

fn sum(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let n = args.size().unwrap_or(1 << 24);
    device.check_fits(n, 4, 4)?;
    let x = match args.get::<u64>("seed") {
        Some(&seed) => random::floats(seed, n, 0.0..1.0),
        None => vec![2.0; n],
    };
    let expected: f64 = x.iter().map(|&x| f64::from(x)).sum();
    let stream = device.ctx.default_stream();
    let x = book_lab::upload(&stream, &x)?;
    let inputs = [x.slice(..n)];
    report.say(format!("Input: {} elements\n", units::count(n as u64)))?;

    for (name, method) in [("sum-tree", Method::Tree), ("sum-tuned", Method::Tuned)] {
        let Some(threads) = threads(name, method, args, report)? else {
            continue;
        };
        let mut reducer = Reducer::sum(&device.ctx, method, threads)?;
        let time = book_lab::time(&stream, || reducer.launch(&stream, &inputs))?;
        if method == Method::Tree {
            // ANCHOR: clock
            stream.synchronize()?;
            let start = Instant::now();
            reducer.launch(&stream, &inputs)?;
            let queued = start.elapsed();
            stream.synchronize()?;
            let finished = start.elapsed();
            // ANCHOR_END: clock
            let [queued, finished] = [queued, finished].map(|time| time.as_secs_f64() * 1e3);
            report.result("host_ms", json!({ "queued": queued, "finished": finished }));
            report.say(format!(
                "By the host's clock{}: {} ms until the launch returned, {} ms until it finished",
                if device.emulated { ", emulated" } else { "" },
                units::figure(queued),
                units::figure(finished),
            ))?;
        }
        let total = reducer.total(&stream)?;
        let verdict = check(total, expected, tolerance(method, n, expected));
        report.ran(name, time, verdict).bytes(4 * n as u64);
        report.say(format!("{name} = {}", grouped(total)))?;
        report.result("sum", total);
    }
    Ok(())
}

fn barriers(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let threads = args.block().unwrap_or(256);
    let limits = [0, threads / 3, threads];
    let (answers, time) = book_lab::time_wall(&device.ctx, || {
        let ask = |&limit| tour::votes(&device.ctx, threads, limit);
        limits.iter().map(ask).collect::<Result<Vec<_>>>()
    })?;
    report.say(format!("\nIn a block of {threads}:\nlimit  count  and  or"))?;
    for (limit, row) in limits.iter().zip(&answers) {
        report.say(format!(
            "{limit:5}  {:5}  {:3}  {:2}",
            row[0], row[1], row[2]
        ))?;
    }
    let expected = limits.map(|limit| tour::votes_reference(threads, limit));
    report.ran(
        "barriers",
        time,
        same(&answers.concat(), &expected.concat()),
    );
    report.result("votes", answers);
    Ok(())
}

fn spaces(device: &Device, report: &mut Report) -> Result<()> {
    let (out, time) = book_lab::time_wall(&device.ctx, || tour::spaces(&device.ctx, 100))?;
    report.say(format!("out = {out:?}"))?;
    report.ran("spaces", time, same(&out, &tour::spaces_reference(100)));
    report.result("out", out);
    Ok(())
}
