//! Multiplies two matrices of halves in each of the ladder's ways, or runs a side lesson.

mod flags;

use std::process::ExitCode;

use anyhow::{Context, Result};
use book_lab::{Args, Device, Ladder, Report, Shape};
use chapter_13_tensor_cores::check::{check_exact, whole_numbers};
use chapter_13_tensor_cores::needs::can_run;
use chapter_13_tensor_cores::operands::padded;
use chapter_13_tensor_cores::{lanes, mistakes, precision, product, reference, Method, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = flags::cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        if let Some(name) = args.get::<String>("mistake") {
            mistakes::lesson(name, &device, &mut report)?;
        } else if args.switch("precision") {
            can_run(Method::Plain, &device).context("cannot run --precision")?;
            precision::lesson(&device, &mut report)?;
        } else if args.switch("lanes") {
            can_run(Method::Plain, &device).context("cannot run --lanes")?;
            lanes::lesson(&device, &mut report)?;
        } else {
            climb(&args, &device, &mut report)?;
        }
        report.finish()
    })
}

/// Times and checks each variant that the device can run.
fn climb(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let shape = args.get_or("size", Shape::square(device.default_size(2048, 256)));
    // The host keeps C as a double, two floats and a half. A and B take less.
    let [a, b, c] = padded(shape).elements();
    device.check_fits_writing(c + (a + b).div_ceil(2), 18, 4, 1)?;
    report.say(format!("Input: {shape}, in 16-bit floats\n"))?;

    let input = whole_numbers(args.seed(), shape);
    let stream = device.ctx.default_stream();
    let answers = Ladder::new(report, args.ladder(VARIANTS))
        .operations(shape.operations())
        .only_if(|variant| can_run(variant.how, device))?
        .climb(
            || reference(&input),
            |method| product(&stream, method, &input),
            |_, found, expected| check_exact(found, expected),
        )?;

    let first = answers.last.map_or(answers.expected[0], |c| c[0].into());
    for (name, side) in [("m", shape.m), ("n", shape.n), ("k", shape.k)] {
        report.result(name, side);
    }
    report.result("first", first);
    report.say(format!("C[0][0] = {first}"))
}
