//! Multiplies two matrices in each of the ladder's ways.

mod flags;
mod matrices;

use std::process::ExitCode;

use anyhow::Result;
use book_lab::{Device, Ladder, Report, Variant};
use chapter_12_matmul::check::check;
use chapter_12_matmul::{cublas, occupancy, product, reference, Method, VARIANTS};
use matrices::Input;

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = flags::cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        let (input, mut variants) = match args.input_pair() {
            Some(paths) => (Input::read(paths, &device)?, args.fastest(VARIANTS)),
            None => (Input::make(&args, &device)?, args.ladder(VARIANTS)),
        };
        report.say(format!("Input: {}, in 32-bit floats\n", input.shape))?;
        if args.switch("occupancy") {
            variants = occupancy::lesson(input.shape, &device, &mut report)?;
        }
        let c = climb(&input, variants, &device, &mut report)?;
        matrices::show(&c, input.shape, &args, &mut report)?;
        report.finish()
    })
}

/// Times and checks each variant, and returns the last one's C.
fn climb(
    input: &Input,
    variants: Vec<&Variant<Option<Method>>>,
    device: &Device,
    report: &mut Report,
) -> Result<Vec<f32>> {
    let (a, b, shape) = (&input.a[..], &input.b[..], input.shape);
    let stream = device.ctx.default_stream();
    let answers = Ladder::new(report, variants)
        .operations(shape.operations())
        .only_if(|variant| match variant.how {
            Method::Cublas => cublas::find_library(device),
            _ => Ok(()),
        })?
        .climb(
            || reference(a, b, shape),
            |method| product(&stream, method, (a, b), shape),
            |_, found, expected| check(found, expected, shape.n, |i| input.tolerance(i)),
        )?;
    let rounded = || answers.expected.iter().map(|&x| x as f32).collect();
    Ok(answers.last.unwrap_or_else(rounded))
}
