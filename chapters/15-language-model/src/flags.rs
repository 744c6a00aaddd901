//! The chapter's command line.

use book_lab::clap::{value_parser, Arg};
use book_lab::{number, option, Cli};
use chapter_15_language_model::VARIANTS;

pub fn cli() -> Cli {
    let prompt = Arg::new("PROMPT")
        .help("A text for GPT-2 to continue. Without one, nothing is downloaded")
        .conflicts_with("size");
    let model = option(
        "model",
        "NAME|FOLDER",
        "A GPT-2 on the Hugging Face hub, or in a folder [default: distilbert/distilgpt2]",
    );
    let tokens = number("tokens", "How many tokens to add [default: 20]");
    let temperature = number(
        "temperature",
        "How much chance has a say; 0 always takes the likeliest token [default: 0]",
    );
    let not_negative = |text: &str| match text.parse::<f64>() {
        Ok(value) if value >= 0.0 && value.is_finite() => Ok(value),
        _ => Err("expected a number that is 0 or more, such as 0.8"),
    };
    let at_least_one = value_parser!(u32).range(1..);
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .adjust("variant", |variant| {
            variant.help("Which way to do the job [default: all; with a prompt, cache]")
        })
        .size("The tokens before the one that is timed [default: 128; on the emulator, 4]")
        .seed()
        .adjust("seed", |seed| {
            seed.help("Seed of the random model, or of the choice of tokens [default: 1]")
        })
        .arg(prompt)
        .arg(model.requires("PROMPT"))
        .arg(tokens.value_parser(at_least_one).requires("PROMPT"))
        .arg(temperature.value_parser(not_negative).requires("PROMPT"))
        .lesson(
            "full",
            "Give the random model GPT-2's own size, with 124 million weights",
            &["PROMPT"],
        )
}
