//! Runs a chapter's program on the emulator, and keeps what it asks of the device.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{ensure, Context, Result};
use book_recording::{Launch, Recording, Standing, Step};
use book_repo::{files, Repo};

use super::steps::Steps;
use super::work::{self, Line, Profile, Work};
use crate::manifest::{Replay, Run};
use crate::run;

/// A recording, and the lines that its kernels ran.
pub fn record(repo: &Repo, replay: &Replay, bin: &Path) -> Result<(Recording, BTreeSet<Line>)> {
    let scratch = tempfile::tempdir()?;
    let [work, profiles] = ["work", "profiles"].map(|name| scratch.path().join(name));
    let run = Run::plain(&replay.command);
    run.copy_inputs(repo, scratch.path())?;
    run::build_programs(repo, &run, bin)?;
    let mut shell = run::shell(repo, &run, scratch.path(), bin)?;
    shell.env("DEVICEEMU_SOURCES", repo.root());
    shell.env("DEVICEEMU_WORK_REPORT", &work);
    shell.env("DEVICEEMU_PROFILE_REPORT", &profiles);
    let result = shell.output().context("cannot start `sh`")?;
    let output = String::from_utf8_lossy(&result.stdout);
    let mut standing = standing(replay, result.status.success(), &output)?;

    let is_kept = |kernel: &String| (replay.kernels.iter()).all(|kept| kept.contains(kernel));
    let mut profiles: Vec<Profile> = work::read(&profiles)?;
    profiles.retain(|profile| is_kept(&profile.kernel));
    let source_of = |kernel: &str| {
        let own = profiles.iter().filter(|profile| profile.kernel == kernel);
        let mut lines = own.flat_map(|profile| &profile.lines);
        let line = lines.find(|line| line.file.ends_with(".cu"));
        let file = &line
            .with_context(|| format!("`{kernel}` ran no line"))?
            .file;
        Ok((file.clone(), files::read(&repo.path(file))?))
    };
    let mut steps = Steps::default();
    for work in work::read::<Work>(&work)? {
        match &work {
            Work::Start(launch) | Work::Launch(launch) if !is_kept(&launch.kernel) => {
                steps.skip(launch)
            }
            _ => steps.add(&work, &source_of)?,
        }
    }
    if standing == Standing::Mistake {
        steps.show_outputs()?;
    } else if !(steps.steps.iter()).any(|step| matches!(step, Step::Download(_))) {
        ensure!(!steps.printed.is_empty(), "it has no result");
        // A program cannot check what its kernels print.
        standing = Standing::Shown;
    }

    let files = BTreeSet::from_iter(launches(&steps.steps).map(|launch| launch.file.clone()));
    let recording = Recording {
        command: replay.command.clone(),
        files: files.into_iter().collect(),
        standing,
        picture: replay.picture,
        buffers: steps.buffers,
        steps: steps.steps,
        printed: steps.printed,
    };
    let lines = profiles.into_iter().flat_map(|profile| profile.lines);
    Ok((recording, lines.collect()))
}

pub fn launches(steps: &[Step]) -> impl Iterator<Item = &Launch> {
    steps.iter().filter_map(|step| match step {
        Step::Launch(launch) => Some(launch),
        _ => None,
    })
}

fn standing(replay: &Replay, succeeded: bool, output: &str) -> Result<Standing> {
    if let Some(kind) = &replay.finding {
        let is_found = output.contains(&format!("error[{kind}]"));
        ensure!(is_found, "it should make a `{kind}`:\n{output}");
        return Ok(Standing::Mistake);
    }
    ensure!(succeeded, "it failed:\n{output}");
    let is_verified = output.split_whitespace().any(|word| word == "verified");
    Ok(match is_verified {
        true => Standing::Verified,
        false => Standing::Shown,
    })
}
