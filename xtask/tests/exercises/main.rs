//! `cargo xtask exercise`, as readers and teachers use it, with their folders in temporary places.
//! The tests that check an answer need NVRTC: `cargo xtask test-all exercises` runs them.
#![cfg(unix)]

#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod handed_in;
mod marking;
mod own;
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

/// Marks `class` as CSV, and gives its rows: the student, the exercise, the verdict and the reason.
fn mark(class: &Sandbox, args: &[&str]) -> Vec<[String; 4]> {
    let mut command = exercise(class, &["--csv", "--mark"]);
    let ended = command
        .arg(class.path("class"))
        .args(args)
        .output()
        .unwrap();
    assert!(ended.status.success(), "{ended:?}");
    assert!(ended
        .stdout
        .starts_with(b"student,exercise,verdict,reason\n"));
    let mut csv = csv::Reader::from_reader(&ended.stdout[..]);
    csv.deserialize().map(Result::unwrap).collect()
}

/// Each student, in order, has this verdict, and a reason that holds these words.
#[track_caller]
fn assert_marks(rows: &[[String; 4]], expected: &[(&str, &str, &str)]) {
    assert_eq!(rows.len(), expected.len(), "{rows:#?}");
    for (row @ [student, _, verdict, reason], (name, wanted, words)) in rows.iter().zip(expected) {
        let is_right = student == name && verdict == wanted && reason.contains(words);
        assert!(is_right, "{row:?} should be {name}, {wanted}, {words}");
    }
}

fn row(work: &Sandbox, name: &str) -> String {
    let list = passes(&mut exercise(work, &[]));
    let is_it = |row: &&str| row.contains(&format!(" {name}  "));
    list.lines().find(is_it).unwrap().to_owned()
}
