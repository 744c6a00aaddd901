//! Does again what a chapter's program did, with its kernels or with a reader's, and compares.

mod device;
mod picture;
mod values;
mod verdict;

use anyhow::Result;
use book_recording::{Download, Recording, Standing, Step};
use deviceemu_core::finding::{self, Severity};
use deviceemu_core::memory::Rows;
use deviceemu_core::profile::Profile;
use deviceemu_core::Outcome;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::{profile, run};
use device::Device;
use values::{Agreement, Value};
use verdict::Verdict;

/// How many of an array's values are shown.
const FIRST_VALUES: usize = 12;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    recording: Recording,
    /// One for each of its files.
    kernels: Vec<Kernels>,
    /// The file in which findings are to be marked.
    file: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernels {
    file: String,
    source: String,
    ptx: String,
}

#[derive(Serialize)]
pub struct Replayed {
    verdict: Verdict,
    said: String,
    arrays: Vec<Array>,
    picture: Option<picture::Drawn>,
    printed: String,
    findings: Vec<Finding>,
    profile: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct Array {
    name: String,
    length: usize,
    first: Vec<String>,
}

/// What the steps have led to so far.
#[derive(Default)]
struct Progress<'a> {
    downloads: Vec<(&'a Download, Vec<Value>)>,
    printed: String,
    findings: Vec<finding::Finding>,
    profile: Profile,
    /// Why a kernel was stopped, if that was not by a finding.
    failure: Option<String>,
}

pub fn replay(request: Request) -> Result<Replayed> {
    let recording = &request.recording;
    let mut device = Device::new(recording, request.kernels)?;
    let mut progress = Progress::default();
    for step in &recording.steps {
        match step {
            Step::Upload(to, bytes) => device.upload(*to, bytes)?,
            Step::Fill(to, value) => device.rows(*to)?.fill(value),
            Step::Copy(from, to) => device.rows(*to)?.copy_from(&device.rows(*from)?),
            Step::Launch(launch) => progress.launched(device.launch(launch)?),
            Step::Download(download) => progress.download(download, &device.rows(download.from)?),
        }
        // As in the terminal, an error ends the program.
        if progress.error().is_some() {
            break;
        }
    }

    let (verdict, said) = match progress.error() {
        Some(error) => (Verdict::Failed, error),
        None => verdict::of(recording.standing, progress.compare(recording)),
    };
    let drawn = recording.picture.zip(progress.downloads.last());
    let marked = |finding| Finding::new(finding, &request.file);
    Ok(Replayed {
        verdict,
        said,
        arrays: progress.arrays(),
        picture: drawn.map(|(how, (_, values))| picture::draw(how, values)),
        findings: progress.findings.iter().map(marked).collect(),
        profile: profile::lines(&progress.profile),
        printed: progress.printed,
    })
}

impl<'a> Progress<'a> {
    fn launched(&mut self, outcome: Outcome) {
        self.failure = run::failure(&outcome);
        if self.printed.len() < run::limits::MOST_PRINTED {
            self.printed += &String::from_utf8_lossy(&outcome.printed);
        }
        self.profile.merge(&outcome.profile);
        self.found(outcome.findings);
    }

    fn download(&mut self, download: &'a Download, from: &Rows) {
        self.downloads
            .push((download, values::read(from, download.element)));
        self.found(deviceemu_core::downloaded(from));
    }

    /// A warning that every launch of a loop earns is kept once.
    fn found(&mut self, findings: Vec<finding::Finding>) {
        let earlier = Vec::from_iter(self.findings.iter().map(|each| each.mistake.identity()));
        let is_new = |each: &finding::Finding| !earlier.contains(&each.mistake.identity());
        self.findings.extend(findings.into_iter().filter(is_new));
    }

    fn error(&self) -> Option<String> {
        let is_error = |each: &&finding::Finding| each.mistake.kind().severity() == Severity::Error;
        let title = self
            .findings
            .iter()
            .find(is_error)
            .map(|each| each.message().title);
        let found = title.map(|title| format!("The emulator found a mistake: {title}."));
        found.or(self
            .failure
            .as_ref()
            .map(|why| format!("The kernel was stopped: {why}.")))
    }

    /// The worst agreement of any download. If that one is a difference, the downloads after it are
    /// dropped, so that it is the one that the reader sees.
    fn compare(&mut self, recording: &Recording) -> Agreement {
        // Where there are arrays, a `printf` is only the reader's way to look inside.
        if self.downloads.is_empty() && self.printed != recording.printed {
            let said = "It prints something other than the chapter's program does.";
            return Agreement::Differs(said.to_owned());
        }
        let (mut worst, mut count) = (Agreement::Exact, self.downloads.len());
        if recording.standing == Standing::Mistake {
            return worst;
        }
        for (index, (download, values)) in self.downloads.iter().enumerate() {
            let agreement = values::compare(values, download);
            if agreement.rank() > worst.rank() {
                (worst, count) = (agreement, index + 1);
            }
        }
        // A picture is of the last download.
        if worst.rank() > Agreement::Rounded.rank() && recording.picture.is_none() {
            self.downloads.truncate(count);
        }
        worst
    }

    /// The last download of each name.
    fn arrays(&self) -> Vec<Array> {
        let mut arrays: Vec<Array> = Vec::new();
        for (download, values) in &self.downloads {
            arrays.retain(|earlier| earlier.name != download.name);
            arrays.push(Array {
                name: download.name.clone(),
                length: values.len(),
                first: values
                    .iter()
                    .take(FIRST_VALUES)
                    .map(Value::to_string)
                    .collect(),
            });
        }
        arrays
    }
}
