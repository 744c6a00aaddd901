//! One reader, and one command at a time.

use crate::common::{fails, passes, repository, Sandbox};
use crate::{exercise, row, source, RECORD};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

#[test]
fn every_chapter_has_one_to_write_and_one_to_mend() {
    let summary = fs::read_to_string(repository().join("book/src/SUMMARY.md")).unwrap();
    for chapter in fs::read_dir(repository().join("chapters")).unwrap() {
        let chapter = format!("({}/exercise-", chapter.unwrap().file_name().display());
        for verbs in [&["write"][..], &["fix", "find"]] {
            let titled = |line: &str| verbs.iter().any(|v| line.contains(&format!(": {v} ")));
            let mut pages = summary.lines().filter(|line| line.contains(&chapter));
            assert!(pages.any(titled), "{chapter} has none of {verbs:?}");
        }
    }
}

#[test]
fn a_record_of_format_1_opens_whole() {
    let work = Sandbox::with(&[]);
    work.write(RECORD, include_str!("../progress-1.json"));
    work.write("reverse.cu", "an answer\r\n");
    work.write("pairs.cu", "another");
    assert!(row(&work, "reverse").ends_with("passed (1 of 2 hints seen)"));
    assert!(row(&work, "pairs").ends_with("edited since it passed"));

    work.replace(
        RECORD,
        "\"pairs\": {",
        "\"later\": {}, \"pairs\": {\"note\": 7,",
    );
    passes(&mut exercise(&work, &["pairs", "--hint"]));
    let record = work.read(RECORD);
    assert!(record.contains("\"later\"") && record.contains("\"note\": 7"));
    assert!(row(&work, "reverse").contains("passed"));
}

#[test]
fn a_record_that_cannot_be_read_is_left_alone() {
    for (text, words) in [("{\"form", "damaged"), ("{\"format\": 2}", "has format 2")] {
        let work = Sandbox::with(&[]);
        work.write(RECORD, text);
        for args in [
            &[][..],
            &["pairs"],
            &["pairs", "--hint"],
            &["pairs", "--reset"],
        ] {
            fails(&mut exercise(&work, args), &[words]);
        }
        assert_eq!(work.read(RECORD), text);
    }
}

#[test]
fn hints_come_one_at_a_time() {
    let work = Sandbox::with(&[]);
    let hint = || passes(&mut exercise(&work, &["pairs", "--hint"]));
    let (first, second) = (hint(), hint());
    assert!(first.contains("Hint 1 of 2: Follow") && !first.contains("Hint 2"));
    assert!(second.contains("Hint 2 of 2") && second.contains("exercise-pairs.md"));
    assert_eq!(hint(), second);
}

#[test]
fn starting_again_keeps_every_attempt() {
    let work = Sandbox::with(&[]);
    for attempt in ["first", "second"] {
        work.write("three-bugs.rs", attempt);
        passes(&mut exercise(&work, &["three-bugs", "--reset"]));
    }
    assert_eq!(work.read("old/three-bugs-1.rs"), "first");
    assert_eq!(work.read("old/three-bugs-2.rs"), "second");
    assert_eq!(
        work.read("three-bugs.rs"),
        source("04-dot/three-bugs/starter.rs")
    );
}

#[test]
fn mistakes_in_the_command_are_named() {
    let work = Sandbox::with(&[]);
    for (args, words) in [
        (&["revers"][..], "nearest are: reverse"),
        (&["../pairs"], "there is no exercise"),
        (&["--hint"], "name an exercise"),
        (&["pairs", "--hnit"], "no flag `--hnit`"),
        (&["pairs", "--hint", "--watch"], "not both"),
        (&["pairs", "keep"], "only --mark takes several"),
        (&["--all", "--csv"], "go with --mark"),
        (&["--mark", "a", "--csv", "--json"], "not both"),
        (&["--mark", "nowhere"], "there is no folder nowhere"),
        (&["--mark", "Cargo.toml"], "is a file"),
        (&["pairs", "--hand-out", "a"], "one of the book's"),
        (&["pairs", "--seed", "x"], "whole number"),
    ] {
        fails(&mut exercise(&work, args), &[words]);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn an_answer_fails_and_then_passes() {
    let work = Sandbox::with(&[]);
    let check = || exercise(&work, &["pairs"]);
    let at = format!("{}:5", work.path("pairs.cu").display());
    // The reader's own settings do not loosen the check.
    fails(
        check().env("DEVICEEMU_CHECK", "off"),
        &["out-of-bounds", &at],
    );
    assert!(row(&work, "pairs").ends_with("started"));

    let solution = source("02-vector-add/pairs/solution.cu");
    work.write("pairs.cu", &solution);
    assert!(passes(&mut check()).contains("Next: cargo xtask exercise coalesce"));
    assert!(row(&work, "pairs").ends_with("passed"));
    assert_eq!(work.read("pairs.cu"), solution);

    let record = work.read(RECORD);
    work.write("reverse.cu", "");
    let verdicts = [
        "pairs           passed",
        "failed (signature)",
        "not started",
    ];
    fails(&mut exercise(&work, &["--all"]), &verdicts);
    assert_eq!(work.read(RECORD), record);
}

#[test]
#[ignore = "needs NVRTC"]
fn inputs_are_fresh_unless_a_seed_is_given() {
    let work = Sandbox::with(&[]);
    let told = |args: &[&str]| exercise(&work, args).output().unwrap().stdout;
    told(&["reverse"]);
    assert_ne!(told(&["reverse"]), told(&["reverse"]));
    let seeded = ["reverse", "--seed", "7"];
    assert_eq!(told(&seeded), told(&seeded));
}

#[test]
#[ignore = "needs NVRTC"]
fn watching_checks_each_save() {
    let work = Sandbox::with(&[]);
    let mut watch = exercise(&work, &["reverse", "--watch"]);
    let mut child = watch.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(line.unwrap())));
    let says = |words: &str| {
        let mut lines = std::iter::from_fn(|| receiver.recv_timeout(Duration::from_secs(300)).ok());
        lines.any(|line| line.contains(words))
    };
    let mut heard = vec![says("failed (wrong)")];
    work.write("reverse.cu", "not C");
    heard.push(says("failed (compile)"));
    // As many editors save: into a new file, which then takes the old one's name.
    work.write("new", &source("01-hello/reverse/solution.cu"));
    fs::rename(work.path("new"), work.path("reverse.cu")).unwrap();
    heard.push(says("reverse passed"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(heard, [true; 3]);
}
