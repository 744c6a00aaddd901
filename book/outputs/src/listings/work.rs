//! The lines that the driver writes to `DEVICEEMU_WORK_REPORT` and `DEVICEEMU_PROFILE_REPORT`.

use std::path::Path;

use anyhow::{Context, Result};
use book_repo::files;
use serde::de::DeserializeOwned;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    /// From the first to the second.
    Copy(Rows, Rows),
    Fill(Rows, Vec<u8>),
    /// A launch, before it runs.
    Start(Launch),
    /// The same, afterwards.
    Launch(Launch),
}

#[derive(Deserialize)]
pub struct Memory {
    pub base: u64,
    pub number: u64,
    pub length: usize,
    pub variable: Option<String>,
    /// All that it holds, if it is the host's.
    pub host_bytes: Option<Vec<u8>>,
}

#[derive(Deserialize)]
pub struct Rows {
    pub memory: Memory,
    pub offset: usize,
    pub width: usize,
    pub height: usize,
    pub pitch: usize,
}

#[derive(Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub cooperative: bool,
    /// The bytes of each argument.
    pub sizes: Vec<usize>,
    pub words: Vec<Word>,
    pub printed: String,
}

#[derive(Deserialize)]
pub struct Word {
    pub value: u64,
    /// What it points into, or what its texture reads.
    pub memory: Option<Memory>,
    pub texture: Option<Texture>,
}

#[derive(Deserialize)]
pub struct Texture {
    pub base: u64,
    #[serde(flatten)]
    pub sampling: book_recording::Texture,
}

/// The lines that one launch ran.
#[derive(Deserialize)]
pub struct Profile {
    pub kernel: String,
    pub lines: Vec<Line>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub file: String,
    pub line: usize,
}

/// Reads a file with a value on each line.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = files::read(path).context("it launched no kernel")?;
    (text.lines().map(|line| Ok(serde_json::from_str(line)?))).collect()
}

impl Rows {
    /// Their bytes with no gaps, if they are the host's.
    pub fn host_bytes(&self) -> Option<Vec<u8>> {
        let all = self.memory.host_bytes.as_ref()?;
        let row = |row| &all[self.offset + row * self.pitch..][..self.width];
        Some((0..self.height).flat_map(row).copied().collect())
    }
}

impl Launch {
    /// Each argument's bytes, and its words.
    pub fn arguments(&self) -> impl Iterator<Item = (usize, &[Word])> {
        self.sizes.iter().scan(&self.words[..], |rest, &size| {
            Some((size, rest.split_off(..size.div_ceil(8))?))
        })
    }
}
