//! The chapter's command line.

use anyhow::{bail, ensure, Result};
use book_lab::{number, units, Args, Cli};
use chapter_14_attention::{softmax, VARIANTS};

pub fn cli() -> Cli {
    let count = |name, help| number(name, help).value_parser(parse_count);
    let size = "Tokens [default: 1024; on the emulator, 256], or a softmax's columns [4096]";
    let rows = "A softmax's rows [default: 32M scores' worth; on the emulator, 256K]";
    let offset = number("offset", "Add this to each of a softmax's scores");
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants_of_both(VARIANTS, softmax::VARIANTS)
        .arg(count("size", size))
        .arg(count("heads", "Heads [default: 12; on the emulator, 2]"))
        .seed()
        .switch("softmax", "Climb the softmax's ladder, not attention's")
        .arg(count("rows", rows))
        .arg(offset.value_parser(parse_offset).allow_hyphen_values(true))
}

fn parse_count(text: &str) -> Result<usize> {
    let count = units::parse_count(text)?;
    ensure!(count > 0, "it cannot be zero");
    Ok(count)
}

fn parse_offset(text: &str) -> Result<f32> {
    match text.parse::<f32>() {
        Ok(offset) if offset.is_finite() => Ok(offset),
        _ => bail!("expected a number that a float can hold, such as 100 or -1e4"),
    }
}

/// Whether the flags ask for a softmax, by its switch or by one of its variants. It is an error if
/// one of them belongs to the other ladder.
pub fn is_softmax(args: &Args) -> Result<bool> {
    if !args.switch("softmax") && !args.ladder(VARIANTS).is_empty() {
        let is_given = args.get::<usize>("rows").is_some() || args.get::<f32>("offset").is_some();
        ensure!(!is_given, "--rows and --offset need --softmax");
        return Ok(false);
    }
    let has_variant = !args.ladder(softmax::VARIANTS).is_empty();
    ensure!(has_variant, "that variant is not a softmax's");
    let has_heads = args.get::<usize>("heads").is_some();
    ensure!(!has_heads, "a softmax has --rows, and no --heads");
    Ok(true)
}
