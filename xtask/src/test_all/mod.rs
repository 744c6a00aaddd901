//! `cargo xtask test-all`: runs the steps, and sums up how they went.

mod browser;
mod clang;
mod clients;
mod install;
mod listings;
mod playground;
mod python;
pub mod site;
mod steps;
mod systems;
mod tour;
mod workflows;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{ensure, Context, Result};
use book_repo::Repo;
use clap::{ArgMatches, Command};

use crate::cli;
use steps::{Skipped, Step, STEPS};
pub use systems::toolchain;

pub fn command() -> Command {
    let extras = names(|step| step.is_extra);
    Command::new("test-all")
        .about("Run the checks, none of which needs a GPU")
        .arg(cli::words("STEP").help(format!("Only these: {}", names(|_| true))))
        .arg(cli::flag(
            "everything",
            "Add the slow steps, and a short run on each other system",
        ))
        .after_help(format!(
            "These run only by name, or with --everything: {extras}."
        ))
}

fn names(keep: fn(&&Step) -> bool) -> String {
    let names: Vec<_> = STEPS.iter().filter(keep).map(|step| step.name).collect();
    names.join(", ")
}

/// The steps that are named, or else the usual ones, or all.
fn chosen(named: &[String], everything: bool) -> Result<Vec<&'static Step>> {
    for name in named {
        let known = STEPS.iter().any(|step| step.name == name);
        ensure!(known, "there is no step `{name}`: {}", names(|_| true));
    }
    let is_chosen = |step: &&Step| match named {
        [] => everything || !step.is_extra,
        _ => named.iter().any(|name| name == step.name),
    };
    Ok(STEPS.iter().filter(is_chosen).collect())
}

/// This program. Ask before any step runs: Linux forgets the path once cargo has built it again.
fn xtask() -> Result<&'static Path> {
    static PATH: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());
    PATH.as_deref().context("cannot find xtask")
}

pub fn run(repo: &Repo, args: &ArgMatches) -> Result<()> {
    let (named, everything) = (cli::words_of(args), args.get_flag("everything"));
    xtask()?;
    let strict = std::env::var("CI").is_ok_and(|ci| ci == "true" || ci == "1");
    let (mut summary, mut failed, mut skipped) = (String::new(), 0, 0);
    for Step { name, check, .. } in chosen(&named, everything)? {
        println!("\n== {name}");
        let start = Instant::now();
        let verdict = match check(repo) {
            Ok(()) => "ok".to_owned(),
            Err(error) if error.is::<Skipped>() => {
                skipped += 1;
                format!("SKIPPED: {error:#}")
            }
            Err(error) => {
                failed += 1;
                format!("FAILED: {error:#}")
            }
        };
        println!("{verdict}");
        let (seconds, verdict) = (start.elapsed().as_secs(), verdict.lines().next());
        summary += &format!("{name:<13}{seconds:>4} s  {}\n", verdict.unwrap_or(""));
    }
    print!("\n== summary\n{summary}");
    if named.is_empty() && !everything {
        println!("`--everything` adds: {}", names(|step| step.is_extra));
    }
    ensure!(
        failed == 0,
        "{failed} step(s) failed; repeat one with `cargo xtask test-all STEP`"
    );
    ensure!(
        skipped == 0 || !strict,
        "{skipped} step(s) were skipped, which is a failure with CI=true"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(named: &[&str], everything: bool) -> Vec<&'static str> {
        let named: Vec<String> = named.iter().map(|&name| name.into()).collect();
        let steps = chosen(&named, everything).unwrap();
        steps.iter().map(|step| step.name).collect()
    }

    #[test]
    fn an_extra_step_runs_with_everything_or_by_name() {
        let usual = runs(&[], false);
        assert!(usual.contains(&"tests") && !usual.contains(&"windows"));
        assert_eq!(runs(&[], true).len(), STEPS.len());
        for everything in [false, true] {
            assert_eq!(runs(&["windows", "fmt"], everything), ["fmt", "windows"]);
        }
    }
}
