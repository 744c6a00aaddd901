//! Reads the flags, runs the chosen variants, and reports.

use std::process::ExitCode;

use anyhow::Result;
use book_lab::clap::{value_parser, Arg};
use book_lab::{picture, units, Args, Cli, Device, Report};
use chapter_05_ray_trace::tracer::Tracer;
use chapter_05_ray_trace::{reference, scatter, Sphere, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let size @ (width, height) = args.dimensions().unwrap_or((1024, 1024));
        let count = *args.get::<u32>("spheres").unwrap_or(&20);
        device.check_fits(picture::pixels(size)?, 16, 4)?;
        let mut report = Report::new(&args, &device)?;
        report.say(format!(
            "Picture: {width} x {height}, spheres: {count}, seed {}",
            args.seed()
        ))?;

        let spheres = scatter(args.seed(), count as usize, size);
        let pixels = climb(&spheres, size, &args, &device, &mut report)?;
        let lit = pixels.iter().filter(|&&pixel| pixel != 0).count();
        report.say(format!("Lit pixels: {}", units::count(lit as u64)))?;
        report.result("width", width);
        report.result("height", height);
        report.result("spheres", count);
        report.result("lit", lit);
        if let Some(path) = args.out() {
            let colour = |pixel: &u32| [16, 8, 0].map(|shift| (pixel >> shift) as u8);
            let colours = pixels.iter().map(colour);
            report.save(path, |out| picture::png(out, size, colours))?;
        }
        report.finish()
    })
}

/// Runs and checks each variant, and returns the last one's picture.
fn climb(
    spheres: &[Sphere],
    size: (u32, u32),
    args: &Args,
    device: &Device,
    report: &mut Report,
) -> Result<Vec<u32>> {
    let stream = device.ctx.default_stream();
    let block = picture::tile(args.block().unwrap_or(256));
    // Every scene is loaded first, so that one that does not fit is refused before the slow part.
    let mut ladder = Vec::new();
    for variant in args.ladder(VARIANTS) {
        let load = |kernel| Tracer::new(&stream, kernel, spheres, size, block);
        ladder.push((variant.name, variant.how.map(load).transpose()?));
    }

    let (expected, cpu_time) = book_lab::time_cpu(|| reference(spheres, size));
    let mut found = Vec::new();
    for (name, tracer) in ladder {
        let time;
        (found, time) = match tracer {
            None => (expected.clone(), cpu_time),
            Some(tracer) => {
                // This is no colour, so a pixel that is left out fails the check.
                let mut pixels = stream.clone_htod(&vec![u32::MAX; expected.len()])?;
                let time = book_lab::time(&stream, || tracer.draw(&stream, &mut pixels))?;
                (stream.clone_dtoh(&pixels)?, time)
            }
        };
        report.ran(name, time, book_lab::same(&found, &expected));
    }
    Ok(found)
}

fn cli() -> Cli {
    let spheres = Arg::new("spheres")
        .long("spheres")
        .value_name("N")
        .help("Spheres in the scene [default: 20]")
        .allow_negative_numbers(true)
        .value_parser(value_parser!(u32).range(0..=1_000_000));
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .dimensions("Pixels, such as 1000 or 800x600 [default: 1024]")
        .block("Threads in a block [default: 256]")
        .seed()
        .out("Where to write the picture, a PNG file")
        .adjust("out", |out| out.default_value("rays.png"))
        .arg(spheres)
}
