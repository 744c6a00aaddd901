//! `cargo xtask exercise`, as readers and teachers use it, with their folders in temporary places.
//! The tests that check an answer need NVRTC: `cargo xtask test-all exercises` runs them.
#![cfg(unix)]

#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod reader;
#[cfg(target_os = "linux")]
mod stopping;
mod together;

use common::{passes, repository, Sandbox};
use std::fs;
use std::process::Command;

const RECORD: &str = "progress.json";

fn exercise(work: &Sandbox, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.arg("exercise").args(args);
    command.env("BOOK_WORK", work.path(""));
    command
}

fn source(file: &str) -> String {
    fs::read_to_string(repository().join("book/exercises").join(file)).unwrap()
}

/// The solution of `five-steps`, which runs this Rust first.
fn five_steps_after(code: &str) -> String {
    let solution = source("01-hello/five-steps/solution.rs");
    let function = solution.find("pub fn").unwrap();
    let (heading, body) =
        solution.split_at(function + solution[function..].find("{\n").unwrap() + 1);
    format!("{heading} {code} {body}")
}

fn row(work: &Sandbox, name: &str) -> String {
    let list = passes(&mut exercise(work, &[]));
    let is_it = |row: &&str| row.contains(&format!(" {name}  "));
    list.lines().find(is_it).unwrap().to_owned()
}
