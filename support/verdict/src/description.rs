//! `exercise.toml`: the one place that gives an exercise's title, kind, hints and limits.

use anyhow::{bail, ensure, Result};
use serde::{Deserialize, Serialize};

use crate::limit::Limit;

const FORMAT: u32 = 1;

/// What the list, the checks and the pages know of an exercise, besides its sources.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The version of this layout.
    pub format: u32,
    /// One line, which reads on from "Exercise:".
    pub title: String,
    /// What the reader is to do.
    pub kind: Kind,
    /// Markdown, from the gentlest to the plainest.
    #[serde(default)]
    pub hints: Vec<String>,
    /// What the last case may cost. They are tried in this order.
    #[serde(default)]
    pub limits: Vec<Limit>,
}

/// What the reader is to do. A chapter's exercises come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Write a kernel or a function.
    Write,
    /// Fix one that has a bug.
    Fix,
    /// Make a right kernel cheaper.
    Tune,
}

/// Read first, since a later format may have keys that this one would refuse.
#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl Description {
    /// Reads the text of an `exercise.toml`. An error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self> {
        Self::check_format(text)?;
        toml::from_str::<Self>(text)?.checked()
    }

    /// Fails unless the text has the `format` that this crate reads.
    pub fn check_format(text: &str) -> Result<()> {
        let Version { format } = toml::from_str(text)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this copy of the book reads format {FORMAT}"
        );
        Ok(())
    }

    /// Finds the mistakes that its types let through, and trims its hints.
    pub fn checked(mut self) -> Result<Self> {
        for hint in &mut self.hints {
            *hint = hint.trim().to_owned();
        }
        ensure!(
            !self.title.trim().is_empty() && !self.title.contains(['\n', '\r']),
            "the title must be one line of text"
        );
        for (number, hint) in (1..).zip(&self.hints) {
            ensure!(!hint.is_empty(), "hint {number} is empty");
            if hint.contains("](") || hint.contains("{{#") {
                bail!(
                    "hint {number} is printed as it is written, so it can have no link or include"
                );
            }
        }
        ensure!(
            self.kind != Kind::Tune || !self.limits.is_empty(),
            "an exercise of the kind `tune` needs a limit"
        );
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limit::Count;

    const WHOLE: &str = r#"
format = 1
title = "shorten a queue"
kind = "tune"
hints = ["First.", """
Second."""]
limits = [{ count = "global-atomics", at_most = 4 }]
"#;

    #[test]
    fn every_key_is_read() {
        let read = Description::parse(WHOLE).unwrap();
        assert_eq!((&*read.title, read.kind), ("shorten a queue", Kind::Tune));
        assert_eq!(read.hints, ["First.", "Second."]);
        let limit = Limit {
            count: Count::GlobalAtomics,
            at_most: 4,
            per: None,
        };
        assert_eq!(read.limits, [limit]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (right, wrong, words) in [
            ("format = 1", "", "missing field `format`"),
            ("format = 1", "format = 2\nnew = 1", "has format 2"),
            ("title", "titel", "unknown field `titel`"),
            ("shorten a queue", " ", "one line"),
            ("a queue", "a\\nqueue", "one line"),
            ("queue\"", "queue", "line 3"),
            ("\"tune\"", "\"tuen\"", "one of `write`, `fix`, `tune`"),
            ("Second.", " ", "hint 2 is empty"),
            ("First.", "[a](b.md)", "hint 1 is printed as it is written"),
            ("global-atomics", "atoms", "`bank-conflicts`"),
            ("at_most = 4", "at_most = -4", "-4"),
            ("at_most", "most", "unknown field `most`"),
            ("limits", "# limits", "needs a limit"),
        ] {
            let error = Description::parse(&WHOLE.replace(right, wrong)).unwrap_err();
            assert!(error.to_string().contains(words), "{wrong}: {error}");
        }
    }
}
