//! The `tour` step: a little of all that a reader does. It needs no shell, so any system runs it.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{ensure, Context, Result};
use book_checker::catalogue;
use book_repo::{files, Artifact, Repo};
use serde_json::Value;

use super::steps::Skipped;
use super::systems::NO_DOWNLOADS;
use crate::setup;

/// The example that fails on purpose.
const MISTAKEN: &str = "barrier_in_branch";
/// The example that works long enough to be timed, which takes minutes under qemu.
const LONG: &str = "time_with_events";
/// An exercise whose answer is a kernel, and one whose answer is Rust.
const EXERCISES: [(&str, &str); 2] = [("reverse", "cu"), ("five-steps", "rs")];

pub fn check(repo: &Repo) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("a 书 ").tempdir()?;
    chapters(repo, folder.path())?;
    setup::nvrtc(repo).context(Skipped("the chapters passed, and the exercises need NVRTC"))?;
    exercises(repo, folder.path())
}

/// Runs a command, which must end with this exit code and say all these words. Gives its output.
fn expect(command: &mut Command, code: i32, words: &[&str]) -> Result<String> {
    let output = command.stdin(Stdio::null()).output()?;
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let said = out.clone() + &err;
    ensure!(
        output.status.code() == Some(code) && words.iter().all(|word| said.contains(word)),
        "{command:?} should end with {code} and say {words:?}, but ({}):\n{said}",
        output.status
    );
    Ok(out)
}

fn chapters(repo: &Repo, folder: &Path) -> Result<()> {
    let build = ["build", "--bins", "--examples", "-p", "chapter-*"];
    let mut programs = book_repo::build(repo.cargo(build).arg(NO_DOWNLOADS))?;
    programs.retain(|built| built.is_program && built.package.starts_with(repo.path("chapters")));
    programs.sort_by(|a, b| (&a.package, &a.name).cmp(&(&b.package, &b.name)));
    let temporary = tempfile::tempdir()?;
    let start = |program: &Artifact| {
        let mut command = Command::new(&program.path);
        // With a card hidden, the examples choose the emulator.
        command.current_dir(folder).env("CUDA_VISIBLE_DEVICES", "");
        command.envs(["TMPDIR", "TMP"].map(|name| (name, temporary.path())));
        command
    };
    for program in programs.iter().filter(|program| program.name != LONG) {
        println!("running {}", program.name);
        if program.name.starts_with("chapter-") {
            every_variant_is_right(|| start(program))?;
        } else if program.name == MISTAKEN {
            expect(&mut start(program), 1, &["error[divergent-barrier]"])?;
        } else {
            expect(&mut start(program), 0, &[])?;
        }
    }

    let histogram = programs.iter().find(|p| p.name == "chapter-07-histogram");
    let histogram = histogram.context("cargo built no chapter 7")?;
    let small = |flag| {
        let mut command = start(histogram);
        command.args(["--size", "64", flag]);
        command
    };
    let race = [
        "error[race]",
        "--> kernels/src/histogram.cu:",
        "counts[data[i]]++",
    ];
    expect(&mut small("--racy"), 1, &race)?;
    expect(&mut small("--profile"), 0, &["profile of", "lanes active"])?;

    // Windows cannot delete the stand-in for the driver, so there all runs share one.
    let left = files::entries(temporary.path())?;
    ensure!(left.len() <= cfg!(windows).into(), "runs left {left:?}");
    Ok(())
}

fn every_variant_is_right(chapter: impl Fn() -> Command) -> Result<()> {
    let help = expect(chapter().arg("--help"), 0, &[])?;
    let mut run = chapter();
    // A language model's size counts tokens, and each of those is a whole run of the model.
    let size = if help.contains("--model") { "2" } else { "100" };
    for (flag, value) in [("--size", size), ("--steps", "20"), ("--out", "out")] {
        if help.contains(&format!("  {flag} <")) {
            run.args([flag, value]);
        }
    }
    let report: Value = serde_json::from_str(&expect(run.arg("--json"), 0, &[])?)?;
    let runs = report["runs"].as_array().filter(|runs| !runs.is_empty());
    ensure!(
        runs.is_some_and(|runs| runs.iter().all(|run| run["verified"] == true)),
        "a variant is wrong: {report}"
    );
    Ok(())
}

fn exercises(repo: &Repo, work: &Path) -> Result<()> {
    let exercise = |args: &[&str], code, words: &[&str]| {
        let mut xtask = Command::new(super::xtask()?);
        xtask.arg("exercise").args(args).env("BOOK_WORK", work);
        expect(&mut xtask, code, words).map(drop)
    };
    let all = catalogue::all(repo)?;
    exercise(&[], 0, &EXERCISES.map(|(name, _)| name))?;
    for (name, ending) in EXERCISES {
        println!("answering {name}");
        exercise(&[name], 1, &["Made your copy", &format!("{name} failed")])?;
        let solution = catalogue::find(&all, name)?.folder.join("solution");
        let solution = files::read(&solution.with_extension(ending))?;
        // As an editor on Windows may save it.
        let save = |text: &str| {
            let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            files::write(&work.join(name).with_extension(ending), text)
        };
        save(&solution)?;
        exercise(&[name], 0, &["passed all"])?;
        if ending == "rs" {
            let body = solution
                .find("pub fn")
                .and_then(|at| Some(at + solution[at..].find("{\n")?));
            let (heading, body) = solution.split_at(body.context("it has no function")? + 1);
            save(&format!(
                "{heading} std::thread::sleep(std::time::Duration::MAX); {body}"
            ))?;
            exercise(&[name], 1, &["failed (timeout)"])?;
        }
        exercise(&[name, "--reset"], 0, &["Kept your attempt"])?;
    }
    Ok(())
}
