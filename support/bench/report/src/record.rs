//! One card's measurements, as stored in `book/measurements/`.

use std::fs;
use std::path::Path;

use anyhow::{ensure, Context, Result};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// All that has been measured on one model of card.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Record {
    /// The version of this layout.
    pub format: u32,
    /// The card's name, as its driver gives it.
    pub card: String,
    /// The driver of the latest run. Each job names its own as well.
    pub driver: String,
    /// How the times were taken, as a paragraph.
    pub method: String,
    /// The headline of each job that has one.
    pub comparisons: Vec<Comparison>,
    /// One for each job.
    pub ceilings: Vec<Ceiling>,
    /// In the order that they ran.
    pub jobs: Vec<Job>,
}

/// One piece of work. Its variants, peer and ceiling were all timed in the same run.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Job {
    /// Its name on the command line, and the name of its table.
    pub id: String,
    /// The work, and its size.
    pub title: String,
    /// The driver that it ran on.
    pub driver: String,
    /// The least that the job must read and write, or 0 where a rate would mean nothing.
    pub bytes: u64,
    /// Its floating-point operations, if those and not its bytes are what limit it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operations: Option<u64>,
    /// Ours, and then the peers.
    pub variants: Vec<Timing>,
}

/// The times of one variant, in milliseconds.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Timing {
    /// The label of its row.
    pub name: String,
    /// The median.
    pub ms: f64,
    /// The fastest run.
    pub min_ms: f64,
    /// The slowest run.
    pub max_ms: f64,
    /// How many runs were timed.
    pub runs: usize,
}

/// The time to move the bytes of the job `id`, or to do its operations, and nothing else.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Ceiling {
    /// The job's id.
    pub id: String,
    /// Its name says which, and how.
    #[serde(flatten)]
    pub timing: Timing,
}

/// A job's headline: one of its variants against another.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Comparison {
    /// The job's id.
    pub id: String,
    /// The name of the variant that the book teaches.
    pub ours: String,
    /// Its median time.
    pub ours_ms: f64,
    /// The name of the variant that it is held against.
    pub peer: String,
    /// The peer's median time.
    pub peer_ms: f64,
}

impl Record {
    /// A record with no jobs yet.
    pub fn new(card: &str, driver: &str, method: &str) -> Self {
        Self {
            format: FORMAT,
            card: card.into(),
            driver: driver.into(),
            method: method.into(),
            comparisons: Vec::new(),
            ceilings: Vec::new(),
            jobs: Vec::new(),
        }
    }

    /// Reads a record, and refuses one of another format.
    pub fn read(path: &Path) -> Result<Self> {
        let parse = || {
            let value: serde_json::Value = serde_json::from_str(&fs::read_to_string(path)?)?;
            let format = &value["format"];
            ensure!(format == FORMAT, "its format is {format}, and not {FORMAT}");
            Ok(serde_json::from_value(value)?)
        };
        parse().with_context(|| format!("cannot read the record {}", path.display()))
    }

    /// The text of its file.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// The name of its file, such as `nvidia-h200.json`.
    pub fn file_name(&self) -> String {
        let words = self.card.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.join("-").to_lowercase() + ".json"
    }

    /// Takes in a later run on the same card. Each of its jobs replaces all that was known of it.
    pub fn merge(&mut self, later: Self) {
        let is_old = |id: &str| later.jobs.iter().all(|job| job.id != id);
        self.comparisons.retain(|comparison| is_old(&comparison.id));
        self.ceilings.retain(|ceiling| is_old(&ceiling.id));
        self.jobs.retain(|job| is_old(&job.id));
        self.comparisons.extend(later.comparisons);
        self.ceilings.extend(later.ceilings);
        self.jobs.extend(later.jobs);
        (self.driver, self.method) = (later.driver, later.method);
    }
}
