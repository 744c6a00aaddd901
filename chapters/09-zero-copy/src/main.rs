//! Reads the flags, runs the chosen variants, and reports.

use std::process::ExitCode;

use anyhow::Result;
use book_lab::clap::{value_parser, Arg};
use book_lab::{random, units, Cli, Report};
use chapter_09_zero_copy::dot::Dot;
use chapter_09_zero_copy::{check, reference, VARIANTS};
use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::CudaContext;

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        let n = (args.size()).unwrap_or(device.default_size(20 << 20, 1 << 20));
        let reads = args.get("reads").copied().unwrap_or(1);
        // Unified memory could go past what the device has, but this program does not let it.
        device.check_fits(n, 16, 8)?;
        report.say(support(&device.ctx)?)?;
        let how_often = match reads {
            1 => "once".into(),
            _ => format!("{reads} times"),
        };
        let count = units::count(n as u64);
        report.say(format!("Input: {count} pairs, read {how_often}"))?;

        let a = random::whole_floats(args.seed(), n);
        let b = random::whole_floats(args.seed().wrapping_add(1), n);
        let expected = reference(&a, &b);
        report.say(format!("Dot product: {}", units::count(expected as u64)))?;
        report.result("dot", expected as u64);

        let dot = Dot::new(&device.ctx, n, args.block().unwrap_or(256), reads)?;
        for variant in args.ladder(VARIANTS) {
            match variant.how.needs {
                Some((attribute, what)) if device.ctx.attribute(attribute)? == 0 => {
                    report.not_run(variant.name, format!("this device has no {what}"))?
                }
                _ => {
                    let (found, time) = (variant.how.run)(&dot, &a, &b)?;
                    let run = report.ran(variant.name, time, check(found, expected));
                    run.bytes(8 * n as u64 * u64::from(reads));
                }
            }
        }
        report.finish()
    })
}

fn cli() -> Cli {
    let reads = Arg::new("reads")
        .long("reads")
        .value_name("N")
        .allow_negative_numbers(true)
        .value_parser(value_parser!(u32).range(1..));
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .size("Elements in each vector, such as 1000 or 33K [default: 20M; emulated, 1M]")
        .block("Threads in a block [default: 256]")
        .seed()
        .arg(reads.help("How many times the kernel reads the vectors [default: 1]"))
}

// ANCHOR: support
fn support(ctx: &CudaContext) -> Result<String> {
    let has = |attribute| anyhow::Ok(["no", "yes"][usize::from(ctx.attribute(attribute)? != 0)]);
    Ok(format!(
        "Integrated: {}. Mapped memory: {}. Unified memory: {}; moved on demand: {}.",
        has(CU_DEVICE_ATTRIBUTE_INTEGRATED)?,
        has(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY)?,
        has(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)?,
        has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)?,
    ))
}
// ANCHOR_END: support
