//! Continuing a prompt with a real model.

mod config;
mod files;
mod hub;
mod mirror;
mod text;
mod weights;

use std::io::{self, ErrorKind, Write};

use anyhow::{ensure, Result};
use book_lab::{random, Args, Device, Report};
use chapter_15_language_model::reference::Reference;
use chapter_15_language_model::{check, sample, Decoder, Method, VARIANTS};
use deviceemu::Checks;

use files::Source;
use text::Text;

const DEFAULT_MODEL: &str = "distilbert/distilgpt2";
const DEFAULT_TOKENS: usize = 20;
/// With so many tokens, the wait for the first new one could be taken for a hang.
const LONG_PROMPT: usize = 16;

pub fn continue_text(
    prompt: &str,
    args: &Args,
    device: &Device,
    report: &mut Report,
) -> Result<()> {
    ensure!(
        !prompt.is_empty(),
        "the prompt is empty: give the model a word to continue"
    );
    let name = args.get_or("model", DEFAULT_MODEL.to_owned());
    let source = Source::find(&name)?;
    // The weights are large, so all that can be refused without them comes first.
    let (shape, end_tokens) = source.read("config.json", config::parse)?;
    let mut text = source.read("tokenizer.json", Text::new)?;
    let prompt_tokens = text.encode(prompt, shape.vocabulary)?;
    let count = tokens_to_add(args, prompt_tokens.len(), shape.context)?;
    let mut variants = args.ladder(VARIANTS);
    if args.get::<String>("variant").is_none() {
        Method::Cache.suits(&shape)?;
        variants.retain(|variant| variant.how == Some(Method::Cache));
    }
    device.check_fits(shape.weights(), 8, 4)?;
    let mut model = source.read("model.safetensors", |file| weights::parse(file, shape))?;
    report.say(format!("Model: {name}, with {shape}"))?;
    let runs_in_f16 = |method: Method| method.is_f16() && method.suits(&shape).is_ok();
    if variants.iter().any(|v| v.how.is_some_and(runs_in_f16)) {
        model.round_matrices();
        report.say("Its matrices are rounded to f16.")?;
    }
    if device.emulated {
        say_checks(report)?;
        if let tokens @ LONG_PROMPT.. = prompt_tokens.len() {
            book_lab::note(format!(
                "Reading the prompt's {tokens} tokens. On the emulator, each takes nearly as long as a new one"
            ));
        }
    }

    let mut reference = Reference::new(&model);
    let answers = crate::climb(
        &model,
        &prompt_tokens,
        &mut reference,
        variants,
        device,
        report,
    )?;
    let (mut logits, mut decoder) = match answers.last {
        Some((found, decoder)) => (found.logits, Some(decoder)),
        None => (answers.expected.rounded(), None),
    };
    let tolerance = check::tolerance(&shape, prompt_tokens.len());
    if check::logits(&logits, &answers.expected, tolerance).is_err() {
        // The report says what is wrong.
        return Ok(());
    }

    let show = |piece: &str| print_now(piece, args.switch("json"));
    let temperature = args.get_or("temperature", 0.0);
    let mut tokens = Vec::new();
    show(&format!("\n{prompt}"))?;
    // ANCHOR: generate
    for chance in random::floats(args.seed(), count, 0.0..1.0) {
        if let Some(&token) = tokens.last() {
            logits = match &mut decoder {
                Some(decoder) => next_logits(decoder, token)?,
                None => reference.predict(token).rounded(),
            };
        }
        let token = sample(&logits, temperature, chance);
        tokens.push(token);
        if end_tokens.contains(&token) || !show(&text.push(token)?)? {
            break;
        }
    }
    // ANCHOR_END: generate
    let (rest, whole) = text.finish()?;
    show(&format!("{rest}\n"))?;
    report.result("prompt_tokens", prompt_tokens);
    report.result("tokens", tokens);
    report.result("text", whole);
    Ok(())
}

fn next_logits(decoder: &mut Decoder, token: u32) -> Result<Vec<f32>> {
    decoder.push(&[token])?;
    decoder.predict()?;
    let logits = decoder.prediction()?.logits;
    ensure!(
        logits.iter().all(|logit| logit.is_finite()),
        "the model's numbers overflowed"
    );
    Ok(logits)
}

fn tokens_to_add(args: &Args, prompt: usize, context: usize) -> Result<usize> {
    ensure!(
        prompt <= context,
        "the prompt is too long: it has {prompt} tokens, and the model's context is {context}"
    );
    // The last new token is never read back in.
    let room = context - prompt + 1;
    let asked = args.get::<u32>("tokens").map(|&count| count as usize);
    let count = asked.unwrap_or(DEFAULT_TOKENS.min(room));
    ensure!(
        count <= room,
        "the model's context is {context} tokens and the prompt has {prompt}, so --tokens can be \
         {room} at most"
    );
    Ok(count)
}

fn say_checks(report: &mut Report) -> Result<()> {
    let (setting, meaning) = match deviceemu::chosen_checks() {
        Checks::On => ("on", "addresses, races, barriers and unwritten values"),
        Checks::Warn => ("warn", "all of them, but a finding does not stop the run"),
        Checks::Off => ("off", "only a bad address or a hang stops a kernel"),
    };
    report.result("checks", setting);
    report.say(format!("Checks: {setting} ({meaning})"))
}

/// Prints part of a line at once, unless `quiet`. It returns false if the reader has gone.
fn print_now(piece: &str, quiet: bool) -> Result<bool> {
    if quiet {
        return Ok(true);
    }
    let mut out = io::stdout();
    match out.write_all(piece.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}
