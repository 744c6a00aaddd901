//! Reads the flags, runs the chosen demonstrations, and reports.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use book_lab::clap::Arg;
use book_lab::{json, same, Args, Cli, Report, Value};
use chapter_01_hello::devices::{self, Capability};
use chapter_01_hello::{errors, memory, Demo, VARIANTS};
use cudarc::driver::CudaContext;

/// What a demonstration has to show, in words and as JSON, and how it compared with its reference.
struct Shown {
    text: String,
    value: Value,
    check: Result<()>,
}

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        for variant in args.ladder(VARIANTS) {
            report.say(format!("\n{}: {}", variant.name, variant.idea))?;
            if variant.name == "greet" {
                report.say("Hello from the CPU")?;
            }
            // Each demonstration waits for the device itself.
            let (shown, mut time) = book_lab::time_cpu(|| show(variant.how, &args, &device.ctx));
            time.emulated = device.emulated;
            let shown = shown?;
            report.say(shown.text.trim_end())?;
            report.result(variant.name, shown.value);
            report.ran(variant.name, time, shown.check);
        }
        report.finish()
    })
}

fn cli() -> Cli {
    let capability = Arg::new("capability")
        .long("capability")
        .value_name("X.Y")
        .help("The compute capability that `choose` looks for")
        .value_parser(devices::parse_capability)
        .default_value("8.0");
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .adjust("variant", |arg| {
            arg.help("Which demonstration to run [default: all]")
        })
        .arg(capability)
}

fn show(demo: Demo, args: &Args, ctx: &Arc<CudaContext>) -> Result<Shown> {
    Ok(match demo {
        Demo::Print(printer) => {
            let text = book_lab::capture(|| printer.run(ctx))?;
            Shown {
                value: text.lines().collect(),
                check: printer.check(&text),
                text,
            }
        }
        Demo::Report => describe_devices(ctx)?,
        Demo::Choose => choose(*args.get("capability").context("no capability was given")?)?,
        Demo::Memset => {
            let words = memory::fill(&ctx.default_stream())?;
            let ones = u32::from_ne_bytes([1; 4]);
            Shown {
                text: format!("{words:?}, or in hexadecimal {words:08x?}"),
                check: same(&words, &[ones, ones, 0, 0]),
                value: words.into(),
            }
        }
        Demo::Copies => {
            let sent: Vec<f32> = (0..14).map(|i| 100.0 + i as f32).collect();
            let back = memory::round_trip(&ctx.default_stream(), &sent)?;
            Shown {
                text: format!("sent {sent:.0?}\nback {back:.0?}"),
                check: same(&back, &sent),
                value: back.into(),
            }
        }
        Demo::Errors => {
            let codes = errors::provoke(ctx)?;
            let steps = errors::STEPS.iter().zip(codes);
            let lines: Vec<_> =
                (steps.map(|((step, _), code)| format!("{step:28}{code:?}"))).collect();
            Shown {
                text: lines.join("\n"),
                value: codes.iter().map(|code| format!("{code:?}")).collect(),
                check: same(&codes, &errors::STEPS.map(|(_, code)| code)),
            }
        }
    })
}

fn describe_devices(first: &Arc<CudaContext>) -> Result<Shown> {
    let (mut text, mut values) = (String::new(), Vec::new());
    for ctx in devices::all()? {
        text += &format!("device {}\n", ctx.ordinal());
        let mut value = json!({});
        for fact in devices::facts(&ctx)? {
            text += &format!("  {:25}{}\n", fact.label, fact.text);
            value[fact.label.to_lowercase().replace(' ', "_")] = fact.value;
        }
        values.push(value);
    }
    Ok(Shown {
        text,
        value: values.into(),
        check: devices::check(first),
    })
}

fn choose(wanted: Capability) -> Result<Shown> {
    let all = devices::all()?;
    let capabilities = all.iter().map(|ctx| ctx.compute_capability());
    let capabilities = capabilities.collect::<Result<Vec<_>, _>>()?;
    let chosen = devices::nearest(&capabilities, wanted).context("there is no device")?;
    let [wanted, has] =
        [wanted, capabilities[chosen]].map(|(major, minor)| format!("{major}.{minor}"));
    Ok(Shown {
        text: format!(
            "Nearest to {wanted} is device {chosen} of {}, with {has}",
            all.len()
        ),
        value: json!({ "device": chosen, "capability": has }),
        check: devices::check(&all[chosen]),
    })
}
