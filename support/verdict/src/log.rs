//! What the cases say as they run, and how much of it is kept.

use std::collections::VecDeque;
use std::io::{BufRead, Read};

use serde::{Deserialize, Serialize};

/// A longer line is cut into several.
const LONGEST_LINE: u64 = 2000;

/// One thing that the cases say.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Message {
    /// A case begins, with this title.
    Case(String),
    /// A count is within its limit.
    Count(String),
    /// The answer has passed every case.
    Passed,
    /// It has failed the case that began last.
    Failed {
        /// As `answers.toml` names it.
        kind: String,
        /// What the reader is told.
        message: String,
    },
}

/// What the cases said on the way.
#[derive(Default)]
pub struct Log {
    /// How many cases began.
    pub cases: usize,
    /// The last case that began.
    pub case: Option<String>,
    /// The counts that were held against a limit.
    pub counts: Vec<String>,
    /// What the answer and the emulator printed in that case.
    pub printed: Printed<40>,
}

impl Log {
    /// Notes that a case begins, and forgets what the one before printed.
    pub fn begin(&mut self, case: String) {
        (self.cases, self.case) = (self.cases + 1, Some(case));
        self.printed = Printed::default();
    }
}

/// The first `KEPT` lines that were printed, and the last.
#[derive(Default)]
pub struct Printed<const KEPT: usize> {
    head: Vec<String>,
    left_out: usize,
    tail: VecDeque<String>,
}

impl<const KEPT: usize> Printed<KEPT> {
    /// Takes in the next line.
    pub fn push(&mut self, line: String) {
        if self.head.len() < KEPT {
            return self.head.push(line);
        }
        self.tail.push_back(line);
        if self.tail.len() > KEPT {
            self.tail.pop_front();
            self.left_out += 1;
        }
    }

    /// The lines that were kept, with a note of how many were not.
    pub fn text(&self) -> String {
        let gap = (self.left_out > 0).then(|| format!("[{} lines left out]", self.left_out));
        let lines = self.head.iter().chain(&gap).chain(&self.tail);
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

/// The next line of what was printed, or `None` at its end.
pub fn read_line(printed: &mut impl BufRead) -> Option<String> {
    let mut bytes = Vec::new();
    let read = printed.take(LONGEST_LINE).read_until(b'\n', &mut bytes);
    (read.ok()? > 0).then(|| String::from_utf8_lossy(&bytes).trim_end().to_owned())
}
