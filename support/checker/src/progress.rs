//! `progress.json`, in the reader's folder: what has passed, and how many hints were shown.

use std::collections::BTreeMap;
use std::fs;
use std::hash::Hasher;
use std::io::ErrorKind;

use anyhow::{anyhow, ensure, Context, Result};
use book_repo::files::shown;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::exercise::Answer;
use crate::text;
use crate::work::{Turn, Work};

pub const FILE: &str = "progress.json";
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Progress {
    format: u64,
    /// By name. Those of another edition of the book are kept.
    exercises: BTreeMap<String, Entry>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    #[serde(default)]
    pub hints: usize,
    /// The fingerprint of the last answer that passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Progress {
    /// Reads the record, or starts one. A file that cannot be understood is an error.
    pub fn load(work: &Work) -> Result<Self> {
        let path = work.folder.join(FILE);
        let name = shown(&path);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self {
                    format: FORMAT,
                    exercises: BTreeMap::new(),
                    unknown: Map::new(),
                })
            }
            read => read.with_context(|| format!("cannot read {name}"))?,
        };
        let damaged = |cause: &dyn std::fmt::Display| {
            anyhow!(
                "{name} is damaged: {cause}\nIt has been left as it is. Fix it, or move it away \
                 to start a new record: your answers are not in it"
            )
        };
        let text = text::decode(&bytes).map_err(|error| damaged(&error))?;
        let json: Value = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        let format = json["format"].as_u64().filter(|&format| format > 0);
        let format = format.ok_or_else(|| damaged(&"it names no format"))?;
        ensure!(
            format <= FORMAT,
            "{name} has format {format}, and this copy of the book reads format {FORMAT}\n\
             It has been left as it is. Update the book, or move the file away"
        );
        serde_json::from_value(json).map_err(|error| damaged(&error))
    }

    pub fn of(&self, name: &str) -> Entry {
        self.exercises.get(name).cloned().unwrap_or_default()
    }

    /// Reads the file afresh, since another terminal may have written it, and changes one entry.
    pub fn update(turn: &Turn, name: &str, change: impl FnOnce(&mut Entry)) -> Result<Self> {
        let mut progress = Self::load(turn.work)?;
        change(progress.exercises.entry(name.to_owned()).or_default());
        let text = serde_json::to_string_pretty(&progress)? + "\n";
        turn.write(&turn.work.folder.join(FILE), &text)?;
        Ok(progress)
    }
}

/// The 64-bit FNV-1a hash of an answer's texts, the kernel's first.
pub fn fingerprint(answer: &Answer) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for text in answer.values() {
        hasher.write(text.as_bytes());
    }
    format!("{:016x}", hasher.finish())
}
