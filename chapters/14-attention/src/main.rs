//! Climbs the ladder of attention, or that of softmax.

mod flags;

use std::process::ExitCode;

use anyhow::{ensure, Result};
use book_lab::{Args, Device, Ladder, Report, Variant};
use chapter_14_attention::attender::can_run;
use chapter_14_attention::check::{check, tolerance};
use chapter_14_attention::{attention, reference, softmax, Inputs, Shape, HEAD, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = flags::cli().parse()?;
        let is_softmax = flags::is_softmax(&args)?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        if is_softmax {
            climb_softmax(&args, &device, &mut report)?;
        } else {
            climb_attention(&args, &device, &mut report)?;
        }
        report.finish()
    })
}

fn climb_attention(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let heads = args.get_or("heads", device.default_size(12, 2));
    let tokens = args.size().unwrap_or(device.default_size(1024, 256));
    let shape = Shape { heads, tokens }.checked()?;
    device.check_fits_writing(shape.rows() * HEAD, 36, 8, 1)?;
    report.say(format!(
        "Input: {heads} × {tokens} × {HEAD} (heads × tokens × numbers), in f16"
    ))?;
    report.result("heads", heads);
    report.result("tokens", tokens);

    let ladder = Ladder::new(report, args.ladder(VARIANTS))
        .operations(shape.operations())
        .only_if(|variant| can_run(device, variant.how, shape))?;
    if shape.operations() > 20_000_000_000 {
        book_lab::note("the reference runs on one core, so checking this size takes a long time");
    }
    let (inputs, stream) = (
        Inputs::telling(args.seed(), shape),
        device.ctx.default_stream(),
    );
    let rows = || (0..shape.rows()).map(|row| inputs.seen_by(row));
    let tolerances = Vec::from_iter(rows().flat_map(tolerance));
    let answers = ladder.climb(
        || Vec::from_iter(rows().flat_map(reference)),
        |method| attention(&stream, method, &inputs),
        |_, found, expected| check(found, expected, HEAD, |i| tolerances[i]),
    )?;
    show_last_row(report, answers, HEAD)
}

fn climb_softmax(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let columns = args.size().unwrap_or(4096);
    let rows = device
        .default_size(32usize << 20, 256 << 10)
        .div_ceil(columns);
    let (rows, offset) = (args.get_or("rows", rows), args.get_or("offset", 0f32));
    device.check_fits_writing(rows.saturating_mul(columns), 32, 8, 1)?;
    report.say(format!(
        "Input: {rows} × {columns} scores, around {offset:?}"
    ))?;
    report.result("rows", rows);
    report.result("columns", columns);

    let scores = softmax::random_scores(args.seed(), rows, columns, offset);
    let stream = device.ctx.default_stream();
    // Scores that are far from 0 overflow in the naive kernel. Name it to see that happen.
    let can_run = |variant: &Variant<softmax::Method>| {
        let overflows = variant.how == softmax::Method::Naive && offset.abs() > 8.0;
        let is_named = args.named_variant().is_some();
        ensure!(is_named || !overflows, "it is safe only for scores near 0");
        Ok(())
    };
    let answers = Ladder::new(report, args.ladder(softmax::VARIANTS))
        .bytes(8 * scores.len() as u64)
        .only_if(can_run)?
        .climb(
            || softmax::of_rows(&scores, columns),
            |method| softmax::softmax(&stream, method, &scores, columns),
            |_, found, expected| softmax::check(found, expected, columns),
        )?;
    show_last_row(report, answers, columns)
}

/// Shows how the last row of the result begins.
fn show_last_row(
    report: &mut Report,
    answers: book_lab::Answers<Vec<f64>, Vec<f32>>,
    columns: usize,
) -> Result<()> {
    let (expected, last) = (answers.expected, answers.last);
    let at = |i| last.as_ref().map_or(expected[i], |last| f64::from(last[i]));
    let start = Vec::from_iter((expected.len() - columns..expected.len()).take(4).map(at));
    let shown = Vec::from_iter(start.iter().map(|x| format!("{x:.2e}")));
    report.say(format!("The last row begins [{}]", shown.join(", ")))?;
    report.result("last_row_begins", start);
    Ok(())
}
