//! Checks the exercises in which the reader edits only a kernel.

use std::process::ExitCode;

use book_exercises::checks::*;

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_default();
    book_exercises::main(match name.as_str() {
        "reverse" => reverse::check,
        "differences" => differences::check,
        "pairs" => pairs::check,
        "coalesce" => coalesce::check,
        "distances" => distances::check,
        "invert" => invert::check,
        "largest" => largest::check,
        "transpose" => transpose::check,
        "nearest" => nearest::check,
        "neighbours" => neighbours::check,
        "enlarge" => enlarge::check,
        "keep" => keep::check,
        "bins" => bins::check,
        "tally" => tally::check,
        _ => |_: &mut _| anyhow::bail!("book/exercises/src/main.rs does not list this exercise"),
    })
}
