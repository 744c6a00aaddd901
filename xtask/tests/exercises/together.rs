//! Several commands at once, and commands whose output nothing reads.

use crate::common::{fails, passes, Sandbox};
use crate::{exercise, row, source, RECORD};
use std::process::{Command, Output, Stdio};
use std::{io, thread};

fn at_once(work: &Sandbox, lines: &[&[&str]]) {
    thread::scope(|scope| {
        for args in lines {
            scope.spawn(|| passes(&mut exercise(work, args)));
        }
    });
}

/// Runs a command whose output is a pipe that is closed already.
fn unread(command: &mut Command) -> Output {
    let (_, writer) = io::pipe().unwrap();
    command.stdout(writer).output().unwrap()
}

#[test]
fn every_hint_is_counted() {
    let names = ["pairs", "reverse", "largest", "largest", "keep", "bins"];
    let lines = names.map(|name| [name, "--hint"]);
    for _ in 0..5 {
        let work = Sandbox::with(&[]);
        at_once(&work, &lines.each_ref().map(|line| &line[..]));
        let record: serde_json::Value = serde_json::from_str(&work.read(RECORD)).unwrap();
        let seen = names.map(|name| record["exercises"][name]["hints"].as_u64());
        assert_eq!(seen, [1, 1, 2, 2, 1, 1].map(Some));
        assert_eq!(work.path("").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn every_attempt_is_kept() {
    let (work, starter) = (Sandbox::with(&[]), source("01-hello/reverse/starter.cu"));
    work.write("reverse.cu", "mine");
    at_once(&work, &[&["reverse", "--reset"][..]; 6]);
    assert_eq!(work.read("old/reverse-1.cu"), "mine");
    assert_eq!(work.read("old/reverse-6.cu"), starter);
    assert_eq!(work.read("reverse.cu"), starter);
}

#[test]
#[ignore = "needs NVRTC"]
fn every_pass_is_recorded() {
    let work = Sandbox::with(&[]);
    work.write("five-steps.rs", &source("01-hello/five-steps/solution.rs"));
    work.write("batches.rs", &source("09-zero-copy/batches/solution.rs"));
    work.write("pairs.cu", &source("02-vector-add/pairs/solution.cu"));
    at_once(&work, &[&["five-steps"], &["batches"], &["pairs"]]);
    for name in ["five-steps", "batches", "pairs"] {
        assert!(row(&work, name).ends_with("passed"), "{name}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let work = Sandbox::with(&[]);
    let made = work.path("made");
    for args in [
        &["exercise"][..],
        &["exercise", "--help"],
        &["exercise", "pairs", "--hint"],
        &["exercise", "pairs", "--reset"],
        &["help"],
        &["new", made.to_str().unwrap()],
    ] {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        let ended = unread(xtask.args(args).env("BOOK_WORK", work.path("")));
        assert!(
            ended.status.success() && ended.stderr.is_empty(),
            "{ended:?}"
        );
    }
}

#[test]
fn output_that_is_lost_is_an_error() {
    // Only Linux has this disk, which is always full.
    if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
        let mut list = exercise(&Sandbox::with(&[]), &[]);
        fails(list.stdout(Stdio::from(full)), &["cannot write the output"]);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_pass_is_recorded_though_nothing_reads_of_it() {
    let work = Sandbox::with(&[]);
    work.write("pairs.cu", &source("02-vector-add/pairs/solution.cu"));
    for (args, code) in [
        (&["pairs"][..], 0),
        (&["pairs", "--watch"], 0),
        (&["--all"], 1),
    ] {
        let ended = unread(&mut exercise(&work, args));
        assert_eq!(ended.status.code(), Some(code), "{ended:?}");
        assert!(row(&work, "pairs").ends_with("passed"));
    }
}
