//! Reads the flags, runs the chosen variants, and reports.

use std::process::ExitCode;

use anyhow::{ensure, Result};
use book_lab::clap::{value_parser, Arg};
use book_lab::{json, random, same, units, Args, Cli, Device, Report, Value};
use chapter_08_streams::copies::{self, pin, Direction, Memory};
use chapter_08_streams::pipeline::{Arrays, Order, Pipeline};
use chapter_08_streams::staging::{self, Stager};
use chapter_08_streams::timeline::{self, Span};
use chapter_08_streams::{child, reference, Job, VARIANTS};
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT;

/// More chunks than this make a timeline that nobody could read.
const MOST_DRAWN: usize = 1000;

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let mut variants = args.ladder(VARIANTS);
        if args.switch("timeline") {
            variants.retain(|variant| matches!(variant.how, Job::Mean(..)));
            ensure!(
                !variants.is_empty(),
                "--timeline draws one-stream, depth-first and breadth-first only"
            );
        }
        let device = args.open_device()?;
        let mut run = Run::new(&args, &device)?;
        run.introduce(variants.iter().map(|variant| variant.how))?;
        for variant in variants {
            let name = variant.name;
            match variant.how {
                Job::Copy(memory, direction) => run.copy(name, (memory, direction))?,
                Job::Mean(streams, order) => run.mean(name, (streams, order))?,
                Job::Child => run.child(name)?,
                Job::Staged => run.staged(name)?,
            }
        }
        run.draw_timelines()?;
        run.report.finish()
    })
}

fn cli() -> Cli {
    let number = |name| {
        let arg = Arg::new(name).long(name).value_name("N");
        arg.allow_negative_numbers(true)
    };
    let chunk = |text: &str| {
        let len = units::parse_count(text)?;
        ensure!(len > 0, "a chunk holds at least one integer");
        Ok(len)
    };
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .size("Integers in each job [default: 10M; for the mean, 20M; emulated, 320K and 640K]")
        .block("Threads in a block [default: 256]")
        .seed()
        .arg(
            (number("chunk").value_parser(chunk))
                .help("Integers in each chunk of the mean [default: 1M; emulated, 32K]"),
        )
        .arg(
            (number("copies").value_parser(value_parser!(u32).range(1..)))
                .help("How often to repeat a copy [default: 100; emulated, 3]"),
        )
        .switch(
            "timeline",
            "Run only the mean, and draw when each stage ran",
        )
}

/// The flags, with their defaults filled in, and what has come of them so far.
struct Run<'a> {
    args: &'a Args,
    device: &'a Device,
    report: Report,
    size: usize,
    means: usize,
    chunk: usize,
    copies: u32,
    threads: u32,
    timelines: Vec<(&'static str, Vec<Span>)>,
}

impl<'a> Run<'a> {
    fn new(args: &'a Args, device: &'a Device) -> Result<Self> {
        let unit = device.default_size(1 << 20, 32 << 10);
        let means = args.size().unwrap_or(20 * unit);
        let chunk = args.get("chunk").copied().unwrap_or(unit);
        Ok(Self {
            args,
            device,
            report: Report::new(args, device)?,
            size: args.size().unwrap_or(10 * unit),
            means,
            chunk: chunk.min(means).max(1),
            copies: (args.get("copies").copied()).unwrap_or(device.default_size(100, 3)),
            threads: args.block().unwrap_or(256),
            timelines: Vec::new(),
        })
    }

    /// Checks that the jobs fit, and says how large they are.
    fn introduce(&mut self, jobs: impl Iterator<Item = Job>) -> Result<()> {
        let count = |count: usize| units::count(count as u64);
        let ctx = &self.device.ctx;
        let engines = ctx.attribute(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT)?;
        let mut lines = vec![format!("Copy engines: {engines}")];
        for job in jobs {
            let line = if let Job::Mean(streams, _) = job {
                let chunks = self.means.div_ceil(self.chunk);
                // The host also lists three steps for each chunk, of 16 bytes each.
                self.device
                    .check_fits(self.means, 20 + 48 / self.chunk, 0)?;
                self.device.check_fits(self.chunk, 0, 12 * streams)?;
                ensure!(
                    chunks <= MOST_DRAWN || !self.args.switch("timeline"),
                    "a timeline shows at most {MOST_DRAWN} chunks: use a larger --chunk"
                );
                self.report.result("chunks", chunks);
                let (means, chunk) = (count(self.means), count(self.chunk));
                format!("Mean: {means} integers, in {chunks} chunks of {chunk}")
            } else {
                self.device.check_fits(self.size, 16, 4)?;
                match job {
                    Job::Child => format!("Child: {} integers", count(self.size)),
                    _ => format!("Copies: {} of {} integers", self.copies, count(self.size)),
                }
            };
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        self.report.say(lines.join("\n"))
    }

    fn copied_bytes(&self) -> u64 {
        4 * self.size as u64 * u64::from(self.copies)
    }

    fn copy(&mut self, name: &str, how: (Memory, Direction)) -> Result<()> {
        let data = random::words(self.args.seed(), self.size);
        let stream = self.device.ctx.default_stream();
        let (arrived, time) = copies::run(&stream, how, &data, self.copies)?;
        let bytes = self.copied_bytes();
        (self.report.ran(name, time, same(&arrived, &data))).bytes(bytes);
        Ok(())
    }

    fn staged(&mut self, name: &str) -> Result<()> {
        let data = random::words(self.args.seed(), self.size);
        let ctx = &self.device.ctx;
        let stream = ctx.default_stream();
        let mut on_device = stream.alloc_zeros(self.size.max(1))?;
        let mut stager = Stager::new(ctx, staging::workers(), staging::PIECE)?;
        let ((), time) = book_lab::time_wall(ctx, || {
            (0..self.copies).try_for_each(|_| stager.upload(&data, &mut on_device))
        })?;
        let arrived = stream.clone_dtoh(&on_device.slice(..self.size))?;
        let bytes = self.copied_bytes();
        (self.report.ran(name, time, same(&arrived, &data))).bytes(bytes);
        Ok(())
    }

    fn mean(&mut self, name: &'static str, how: (usize, Order)) -> Result<()> {
        let (ctx, n, seed) = (&self.device.ctx, self.means, self.args.seed());
        let a = pin(ctx, &random::words(seed, n + 2))?;
        let b = pin(ctx, &random::words(seed.wrapping_add(1), n + 2))?;
        let expected = reference(a.as_slice()?, b.as_slice()?);
        // Every mean starts out wrong, so one that is never written fails the check.
        let mut means = pin(ctx, &expected.iter().map(|mean| !mean).collect::<Vec<_>>())?;
        let mut host = Arrays {
            a: a.as_slice()?,
            b: b.as_slice()?,
            means: &mut means.as_mut_slice()?[..n],
        };

        let mut pipeline = Pipeline::new(ctx, how, self.chunk, self.threads)?;
        let ((), time) = book_lab::time_wall_median(ctx, || pipeline.run(&mut host))?;
        let mut check = same(host.means, &expected);
        if self.args.switch("timeline") {
            let spans = timeline::record(&mut pipeline, &mut host)?;
            self.timelines.push((name, spans));
            check = check.and(same(host.means, &expected));
        }
        self.report.ran(name, time, check).bytes(12 * n as u64);
        let sum = (host.means.iter()).fold(0u32, |sum, &mean| sum.wrapping_add(mean));
        self.report.result("checksum", sum);
        Ok(())
    }

    fn child(&mut self, name: &str) -> Result<()> {
        if self.device.emulated {
            let reason = "the emulator cannot link libcudadevrt.a, which is machine code";
            return self.report.not_run(name, reason);
        }
        // A toolkit that is newer than the driver is found, but does not link.
        let parent = match child::find_runtime().and_then(|at| child::load(&self.device.ctx, &at)) {
            Ok(parent) => parent,
            Err(why) => return self.report.not_run(name, book_lab::describe(&why)),
        };
        let data = random::words(self.args.seed(), self.size);
        let stream = self.device.ctx.default_stream();
        let mut buffer = stream.alloc_zeros(self.size.max(1))?;
        // The first launch also starts the device runtime.
        child::double(&stream, &parent, &mut buffer.as_view_mut(), self.threads)?;

        let mut on_device = buffer.slice_mut(..self.size);
        stream.memcpy_htod(&data, &mut on_device)?;
        let time = book_lab::time_once(&stream, || {
            child::double(&stream, &parent, &mut on_device, self.threads)
        })?;
        let check = same(&stream.clone_dtoh(&on_device)?, &child::reference(&data));
        self.report.ran(name, time, check);
        Ok(())
    }

    /// Draws them all to one scale.
    fn draw_timelines(&mut self) -> Result<()> {
        let end = |spans: &[Span]| spans.iter().map(|span| span.end).fold(0.0, f32::max);
        let ends = self.timelines.iter().map(|(_, spans)| end(spans));
        let full_ms = ends.fold(0.0, f32::max);
        let label = if self.device.emulated {
            " (emulated: one piece of work at a time, unlike a GPU)"
        } else {
            ""
        };
        let mut all = Vec::new();
        for (name, spans) in &self.timelines {
            let (ms, rows) = (end(spans).into(), timeline::draw(spans, full_ms));
            let ms = units::figure(ms);
            (self.report).say(format!("\n{name}, {ms} ms{label}\n{rows}"))?;
            all.extend(spans.iter().map(|span| to_json(name, span)));
        }
        if !self.timelines.is_empty() {
            self.report.result("timeline", all);
        }
        Ok(())
    }
}

fn to_json(variant: &str, span: &Span) -> Value {
    json!({
        "variant": variant,
        "stream": span.stream,
        "chunk": span.chunk,
        "stage": timeline::name(span.stage),
        "start_ms": span.start,
        "end_ms": span.end,
    })
}
