//! The book's exercises, as `build.rs` finds them.

use anyhow::{bail, Result};
use book_verdict::Limit;

use crate::verdict::Tell;
use crate::{counts, limits, Lab, Program};

/// By chapter, and then by name.
pub const EXERCISES: &[Exercise] = include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

/// One of the book's exercises.
pub struct Exercise {
    /// The name of its folder.
    pub name: &'static str,
    /// The name of the folder above that, such as `04-dot`.
    pub chapter: &'static str,
    /// The text of its `exercise.toml`.
    pub description: &'static str,
    /// The text of its `starter.cu`, if an answer is only a kernel.
    pub starter: Option<&'static str>,
    /// Its cases, likewise.
    check: Option<fn(&mut Lab) -> Result<()>>,
}

impl Exercise {
    /// The one of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        EXERCISES.iter().find(|exercise| exercise.name == name)
    }

    /// Tries an answer in every case, and holds the last to the rule of sharing and to the limits.
    pub fn try_kernel(
        &self,
        answer: &Program,
        limits: &[Limit],
        seed: u64,
        tell: Tell,
    ) -> Result<()> {
        let Some(check) = self.check else {
            bail!("an answer to `{}` is in Rust", self.name);
        };
        let mut lab = Lab::open(answer, seed, tell)?;
        check(&mut lab)?;
        lab.judge_sharing()?;
        limits::hold(limits, &counts::launches(), tell)
    }
}
