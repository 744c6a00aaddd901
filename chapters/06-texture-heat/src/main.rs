//! Reads the flags, runs the chosen variants, and reports.

mod film;

use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::{ensure, Result};
use book_lab::clap::{value_parser, Arg};
use book_lab::{picture, Args, Cli, Device, Report};
use chapter_06_texture_heat::{reference, sampling, texture, Plate, IN_PLACE, VARIANTS};
use film::Film;

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        if args.switch("sampling") {
            return tour(&args);
        }
        let (out, animation) = destinations(&args)?;
        let device = args.open_device()?;
        let usual = device.default_size((512, 512), (128, 128));
        let (width, height) = args.dimensions().unwrap_or(usual);
        let steps = *args.get("steps").unwrap_or(&device.default_size(2000, 320));
        // On the device, expect each row to be padded to 512 bytes.
        picture::pixels((width, height))?;
        let padded = picture::pixels((width.next_multiple_of(128), height))?;
        device.check_fits(padded, 0, 8)?;
        device.check_fits(width as usize * height as usize, 24, 8)?;
        let mut report = Report::new(&args, &device)?;
        report.say(format!(
            "Plate: {width} x {height}, steps: {steps}, seed {}",
            args.seed()
        ))?;

        let first = Plate::new(args.seed(), width as usize, height as usize);
        let film = climb(&first, steps, &args, &device, &mut report)?;
        let degrees = film.last.cells.iter().map(|cell| f64::from(cell.abs()));
        let mean = degrees.sum::<f64>() / first.cells.len() as f64;
        report.say(format!("Mean temperature: {mean:.3}"))?;
        report.result("width", width);
        report.result("height", height);
        report.result("steps", steps);
        report.result("mean", mean);
        report.save(&out, |out| film.write_picture(out))?;
        if let Some(path) = animation {
            report.save(&path, |out| film.write_animation(out))?;
        }
        report.finish()
    })
}

/// Runs and checks each variant, and returns the last one's film.
fn climb(
    first: &Plate,
    steps: u32,
    args: &Args,
    device: &Device,
    report: &mut Report,
) -> Result<Film> {
    let mut ladder = match args.switch("in-place") {
        true => vec![&IN_PLACE],
        false => args.ladder(VARIANTS),
    };
    let texture = ladder.iter().position(|variant| variant.name == "texture");
    let fits = texture::check_size(&device.ctx, first.width as u32, first.height as u32);
    if let (Some(place), Err(reason)) = (texture, fits) {
        report.not_run(ladder.remove(place).name, reason)?;
    }

    let expected = Film::shoot(first, steps, |plate, steps| {
        let time;
        (*plate, time) = book_lab::time_cpu(|| reference(plate, steps));
        Ok(time)
    })?;
    let stream = device.ctx.default_stream();
    let block = picture::tile(args.block().unwrap_or(256));
    let mut last = None;
    for variant in ladder {
        let Some(start) = variant.how else {
            report.ran(variant.name, expected.time, Ok(()));
            continue;
        };
        let mut simulation = start(&stream, first, block)?;
        let film = Film::shoot(first, steps, |plate, steps| {
            let time = book_lab::time_once(&stream, || simulation.advance(steps))?;
            plate.cells = simulation.plate().download()?;
            Ok(time)
        })?;
        report.ran(variant.name, film.time, film.check(&expected));
        last = Some(film);
    }
    Ok(last.unwrap_or(expected))
}

/// Where the picture and the animation go. A picture that goes to a device or a pipe has no
/// place beside it for an animation.
fn destinations(args: &Args) -> Result<(PathBuf, Option<PathBuf>)> {
    let out = args.out().map_or("heat.png".into(), PathBuf::from);
    let beside = (!book_lab::is_stream(&out)).then(|| out.with_extension("gif"));
    let animation = args.input("animation").map(PathBuf::from).or(beside);
    book_lab::check_writable(&out)?;
    if let Some(animation) = &animation {
        book_lab::check_writable(animation)?;
        ensure!(
            book_lab::is_stream(&out) || path::absolute(animation)? != path::absolute(&out)?,
            "the picture and the animation would both be {}: --out names the PNG file, \
             and --animation the GIF file",
            out.display()
        );
    }
    Ok((out, animation))
}

fn tour(args: &Args) -> Result<()> {
    let device = args.open_device()?;
    let mut report = Report::new(args, &device)?;
    let stream = device.ctx.default_stream();
    let (values, time) = book_lab::time_wall(&device.ctx, || sampling::tour(&stream))?;
    report.say(sampling::table(&values))?;
    let check = book_lab::same(&values, &sampling::reference());
    report.ran("sampling", time, check);
    report.result("samples", values);
    report.finish()
}

fn cli() -> Cli {
    let steps = Arg::new("steps")
        .long("steps")
        .value_name("N")
        .help("Steps to take [default: 2000; emulated, 320]")
        .allow_negative_numbers(true)
        .value_parser(value_parser!(u32));
    let animation = Arg::new("animation")
        .long("animation")
        .value_name("FILE")
        .help("Where to write the animation, a GIF file [default: beside the picture]")
        .value_parser(value_parser!(PathBuf));
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .dimensions("Cells, such as 1000 or 800x600 [default: 512; emulated, 128]")
        .block("Threads in a block; the tuned kernel always has 32 [default: 256]")
        .seed()
        .out("Where to write the last picture, a PNG file [default: heat.png]")
        .arg(animation)
        .arg(steps)
        .switch("in-place", "Step with one buffer, to see it go wrong")
        .switch(
            "sampling",
            "Show what a texture's settings do, and no plate",
        )
        .adjust("in-place", |wrong| wrong.conflicts_with("variant"))
        .adjust("sampling", |tour| {
            let plate = ["variant", "size", "block", "seed", "steps", "in-place"];
            tour.conflicts_with_all(plate.into_iter().chain(["out", "animation"]))
        })
}
