//! Reads the flags, runs the chosen variants, and reports.

use std::process::ExitCode;

use anyhow::Result;
use book_lab::clap::{value_parser, Arg};
use book_lab::picture::{self, Colour};
use book_lab::{units, Args, Cli, Device, Report};
use chapter_03_julia::painter::Painter;
use chapter_03_julia::{reference, Complex, View, LARGEST_C, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let view = view(&args);
        let size = (view.width, view.height);
        device.check_fits(picture::pixels(size)?, 16, 4)?;
        let mut report = Report::new(&args, &device)?;
        report.say(format!(
            "Picture: {} x {}, c = {}{:+}i, {} steps",
            view.width, view.height, view.c.re, view.c.im, view.steps
        ))?;

        let counts = climb(&view, &args, &device, &mut report)?;
        let inside = counts.iter().filter(|&&count| count == view.steps).count();
        report.say(format!("Members: {}", units::count(inside as u64)))?;
        report.result("width", view.width);
        report.result("height", view.height);
        report.result("inside", inside);
        if let Some(path) = args.out() {
            let palette = match args.get::<String>("palette").map(String::as_str) {
                Some("escape") => by_escape,
                _ => by_membership,
            };
            let colours = counts.iter().map(|&count| palette(count, view.steps));
            report.save(path, |out| picture::png(out, size, colours))?;
        }
        report.finish()
    })
}

/// Runs and checks each variant, and returns the last one's counts.
fn climb(view: &View, args: &Args, device: &Device, report: &mut Report) -> Result<Vec<u32>> {
    let (expected, cpu_time) = book_lab::time_cpu(|| reference(view));
    let stream = device.ctx.default_stream();
    let mut found = Vec::new();
    for variant in args.ladder(VARIANTS) {
        let time;
        (found, time) = match variant.how {
            None => (expected.clone(), cpu_time),
            Some(kernel) => {
                let painter = Painter::new(&device.ctx, kernel, args.block().map(picture::tile))?;
                // No pixel has this count, so one that is left out fails the check.
                let mut counts = stream.clone_htod(&vec![u32::MAX; view.pixels()])?;
                let time = book_lab::time(&stream, || painter.paint(&stream, view, &mut counts))?;
                (stream.clone_dtoh(&counts)?, time)
            }
        };
        report.ran(variant.name, time, book_lab::same(&found, &expected));
    }
    Ok(found)
}

fn by_membership(count: u32, steps: u32) -> Colour {
    [if count == steps { 255 } else { 0 }, 0, 0]
}

/// Most points escape early, and the square root gives them more of the colours.
fn by_escape(count: u32, steps: u32) -> Colour {
    picture::glow((255.0 * (count as f32 / steps as f32).sqrt()) as u8)
}

fn view(args: &Args) -> View {
    let classic = View::CLASSIC;
    let (width, height) = args.dimensions().unwrap_or((classic.width, classic.height));
    View {
        width,
        height,
        c: *args.get("c").unwrap_or(&classic.c),
        centre: *args.get("centre").unwrap_or(&classic.centre),
        scale: *args.get("scale").unwrap_or(&classic.scale),
        steps: *args.get("steps").unwrap_or(&classic.steps),
    }
}

fn cli() -> Cli {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        let option = Arg::new(name).long(name).value_name(value).help(help);
        option.allow_hyphen_values(true)
    };
    let c = option("c", "RE,IM", "What each step adds [default: -0.8,0.156]");
    let centre = option("centre", "RE,IM", "The point in the middle [default: 0,0]");
    let scale = option("scale", "X", "From the middle to an edge [default: 1.5]");
    let steps = option("steps", "N", "Steps that a member survives [default: 200]");
    let palette = option("palette", "NAME", "Colour members, or by time to escape");
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .dimensions("Pixels, such as 1000 or 800x600 [default: 1000]")
        .block("Threads in a tile [default: 16 x 16; for tuned, 8 x 16]")
        .out("Where to write the picture, a PNG file")
        .adjust("out", |out| out.default_value("julia.png"))
        .arg(c.value_parser(complex))
        .arg(centre.alias("center").value_parser(complex))
        .arg(scale.value_parser(positive))
        .arg(steps.value_parser(value_parser!(u32).range(1..=1_000_000)))
        .arg(palette.value_parser(["red", "escape"]).default_value("red"))
}

fn complex(text: &str) -> Result<Complex, String> {
    let part = |text: &str| (text.trim().parse::<f32>().ok()).filter(|x| x.abs() <= LARGEST_C);
    match text.split_once(',').map(|(re, im)| (part(re), part(im))) {
        Some((Some(re), Some(im))) => Ok(Complex { re, im }),
        _ => Err(format!(
            "expected two numbers from -{LARGEST_C} to {LARGEST_C}, such as -0.8,0.156"
        )),
    }
}

fn positive(text: &str) -> Result<f32, &'static str> {
    let number = text.parse::<f32>().ok();
    let number = number.filter(|number| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number above zero")
}
