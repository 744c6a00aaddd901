//! Continues a prompt with GPT-2, or climbs the ladder on one token of a random model.

mod flags;
#[cfg(feature = "pretrained")]
mod pretrained;

use std::process::ExitCode;

use anyhow::{ensure, Result};
use book_lab::{Answers, Args, Device, Ladder, Report, Variant};
use chapter_15_language_model::check::{self, Prediction};
use chapter_15_language_model::model::{Model, Shape};
use chapter_15_language_model::reference::{Logits, Reference};
use chapter_15_language_model::{Decoder, Method, VARIANTS};

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = flags::cli().parse()?;
        let device = args.open_device()?;
        let mut report = Report::new(&args, &device)?;
        match args.get::<String>("PROMPT") {
            None => seeded(&args, &device, &mut report)?,
            #[cfg(feature = "pretrained")]
            Some(prompt) => pretrained::continue_text(prompt, &args, &device, &mut report)?,
            #[cfg(not(feature = "pretrained"))]
            Some(_) => anyhow::bail!("to read a real model, build with the feature `pretrained`"),
        }
        report.finish()
    })
}

fn seeded(args: &Args, device: &Device, report: &mut Report) -> Result<()> {
    let shape = match args.switch("full") {
        true => Shape::GPT2,
        false => Shape::SMALL,
    };
    let earlier = args.size().unwrap_or(device.default_size(128, 4));
    ensure!(
        earlier < shape.context,
        "the size is too large: the model's context is {} tokens, with the new one",
        shape.context
    );
    device.check_fits(shape.weights(), 6, 4)?;
    report.say(format!("Model: random, with {shape}"))?;
    report.say(format!("Input: one token, after {earlier} others"))?;
    let model = Model::seeded(shape, args.seed());
    let text = model.seeded_text(args.seed(), earlier + 1);
    let variants = args.ladder(VARIANTS);
    let answers = climb(
        &model,
        &text,
        &mut Reference::new(&model),
        variants,
        device,
        report,
    )?;
    let best = chapter_15_language_model::sample(&answers.expected.rounded(), 0.0, 0.0);
    report.result("tokens", [best].as_slice());
    report.say(format!("The likeliest token to follow is number {best}."))
}

/// Times and checks each variant's logits for the token that follows `text`.
fn climb(
    model: &Model,
    text: &[u32],
    reference: &mut Reference,
    variants: Vec<&Variant<Option<Method>>>,
    device: &Device,
    report: &mut Report,
) -> Result<Answers<Logits, (Prediction, Decoder)>> {
    let ladder = Ladder::new(report, variants).only_if(|v| v.how.suits(&model.shape))?;
    let (earlier, last) = text.split_at(text.len() - 1);
    reference.push(earlier);
    let tolerance = check::tolerance(&model.shape, text.len());
    ladder.climb(
        || reference.predict(last[0]),
        |method| {
            let mut decoder = Decoder::new(&device.ctx, model, method)?;
            decoder.push(text)?;
            let time = book_lab::time(&decoder.stream(), || decoder.predict())?;
            Ok(((decoder.prediction()?, decoder), time))
        },
        |_, (found, _), expected| check::prediction(found, expected, tolerance),
    )
}
