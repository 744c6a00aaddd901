//! The chapter's command line.

use book_lab::{number, option, Cli, Shape};
use chapter_13_tensor_cores::mistakes::MISTAKES;
use chapter_13_tensor_cores::VARIANTS;

pub fn cli() -> Cli {
    let size = "C's rows, its columns and the terms in each sum, or one number for all three \
                [default: 2048; on the emulator, 256]";
    let mistake = "Run a kernel that misuses an asynchronous copy, on the emulator";
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .arg(number("size", size).value_name("N|MxNxK"))
        .adjust("size", |size| size.value_parser(str::parse::<Shape>))
        .seed()
        .lesson(
            "precision",
            "Round some floats to f16, bf16 and tf32",
            &["variant", "size", "seed"],
        )
        .lesson(
            "lanes",
            "Run one mma, and show what each lane holds",
            &["variant", "size", "seed", "precision"],
        )
        .arg(
            option("mistake", "NAME", mistake)
                .value_parser(MISTAKES.map(|(name, _)| name))
                .conflicts_with_all(["variant", "size", "seed", "precision", "lanes"]),
        )
}
