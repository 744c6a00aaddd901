//! The chapter's command line.

use book_lab::Cli;
use chapter_12_matmul::{Shape, VARIANTS};

pub fn cli() -> Cli {
    let size = book_lab::number(
        "size",
        "The side of square matrices, or M rows and N columns of C and K terms in each \
         [default: 2048; on the emulator, 128]",
    );
    Cli::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
        .variants(VARIANTS)
        .arg(size.value_name("N|MxNxK").value_parser(str::parse::<Shape>))
        .seed()
        .out("Write the product to this file, a line for each row")
        .input_pair("A text file that holds a matrix, to multiply by that of B")
        .adjust("B", |b| {
            b.help("A second file, with a row for each column of A")
        })
        .lesson(
            "occupancy",
            "Show what each kernel takes of an SM, and then time them",
            &["A", "variant"],
        )
}
