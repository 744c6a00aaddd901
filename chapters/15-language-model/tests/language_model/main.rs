//! Chapter 15's tests. Only those marked `ignore` use the network.

#[cfg(feature = "pretrained")]
mod folder;
#[cfg(feature = "pretrained")]
mod hub;
mod kernels;
#[cfg(feature = "pretrained")]
mod real;
#[cfg(feature = "pretrained")]
mod toy;

use book_lab::testing::{self, Program};

const PROGRAM: Program = Program::new(env!("CARGO_BIN_EXE_chapter-15-language-model"));

#[test]
fn the_ladder_is_climbed_with_and_without_earlier_tokens() {
    for size in ["0", "2"] {
        let report = PROGRAM.json(&["--size", size]);
        let ladder = ["cpu", "operations", "cache", "fused", "graph"];
        assert_eq!(testing::variants(&report), ladder);
    }
}

#[test]
fn mistaken_flags_are_refused() {
    PROGRAM.check_common_flags(&["--size", "1"]);
    PROGRAM.refuses(&["--size", "1024"], "context is 1024");
    PROGRAM.refuses(&["--tokens", "5"], "PROMPT");
    PROGRAM.refuses(&["a", "--tokens", "0"], "--tokens");
    PROGRAM.refuses(&["a", "--size", "5"], "cannot be used with");
    for temperature in ["-1", "nan", "inf", "warm"] {
        PROGRAM.refuses(&["a", "--temperature", temperature], "0 or more");
    }
}
