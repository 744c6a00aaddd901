//! Scans in each of the ladder's ways, or runs a side lesson.

use std::process::ExitCode;

use anyhow::{ensure, Result};
use book_lab::{same, units, Args, Cli, Device, Ladder, Report};
use chapter_11_scan::memory::{download, upload, zeros};
use chapter_11_scan::reporting::{input_size, show};
use chapter_11_scan::scanner::Scanner;
use chapter_11_scan::{keep, racy, reference, small_values, sort, THREADS, VARIANTS};

fn cli() -> Cli {
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants_of_both(VARIANTS, sort::VARIANTS)
        .size("Values, such as 1000 or 33K [default: 64M; emulated, 256K, or 64K to sort]")
        .block("Threads in a block of any scan but the tuned one [default: 1024]")
        .seed()
        .lesson("keep", "Keep the odd values, in order", &[])
        .lesson("sort", "Sort random keys", &["block", "keep"])
        .lesson(
            "racy",
            "Scan one block's values with too few barriers, to see it go wrong",
            &["variant", "size", "keep", "sort"],
        )
}

/// Fails if `--variant` names a sort without `--sort`, or a scan with it.
fn check_variant(args: &Args) -> Result<()> {
    if args.switch("sort") {
        let is_sort = !args.ladder(sort::VARIANTS).is_empty();
        ensure!(is_sort, "that variant is a scan: leave out --sort");
    } else {
        let is_scan = !args.ladder(VARIANTS).is_empty();
        ensure!(is_scan, "that variant is a sort: add --sort");
    }
    Ok(())
}

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        check_variant(&args)?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        if args.switch("keep") {
            keep::lesson(&args, &device, &mut report)?;
        } else if args.switch("sort") {
            sort::lesson(&args, &device, &mut report)?;
        } else if args.switch("racy") {
            racy::lesson(&args, &device, &mut report)?;
        } else {
            scan(&args, &device, &mut report)?;
        }
        report.finish()
    })
}

/// Times and checks each variant on random values that are already in the device's memory.
fn scan(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let n = input_size(args, device, report, 256 << 10, 2)?;
    let values = small_values(args.seed(), n);
    let stream = device.ctx.default_stream();
    let input = upload(&stream, &values)?;

    let run = |method| {
        let mut scanner = Scanner::new(&stream, method, args.block().unwrap_or(THREADS), n)?;
        // Every value is 1 or more, so a sum that is left at 0 fails the check.
        let mut sums = zeros(&stream, n)?;
        let time = book_lab::time(&stream, || scanner.scan(&input, &mut sums))?;
        Ok((download(&stream, &sums, n)?, time))
    };
    let answers = Ladder::new(report, args.ladder(VARIANTS))
        .bytes(8 * n as u64)
        .climb(
            || reference(&values),
            run,
            |_, found, expected| same(found, expected),
        )?;

    let sums = answers.last_or_expected();
    let total = sums.last().copied().unwrap_or(0);
    show(report, "values", &values)?;
    show(report, "sums", &sums)?;
    report.result("total", total);
    report.say(format!("The last sum is {}", units::count(total.into())))
}
