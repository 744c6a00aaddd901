//! The marks of a class, as a table, as CSV or as JSON.

use anyhow::Result;
use serde::Serialize;

use super::spreadsheet::cell;
use super::Verdict;

const COLUMNS: [&str; 4] = ["student", "exercise", "verdict", "reason"];

/// How the marks are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// For a person.
    Table,
    /// For a spreadsheet.
    Csv,
    /// For a program.
    Json,
}

/// This is the layout of the JSON, too.
#[derive(Serialize)]
pub struct Sheet {
    pub format: u32,
    pub seed: u64,
    /// By student, and then by exercise.
    pub marks: Vec<Row>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Row {
    pub student: String,
    pub exercise: String,
    pub verdict: Verdict,
    pub reason: String,
}

impl Row {
    fn cells(&self) -> [&str; 4] {
        [
            &self.student,
            &self.exercise,
            self.verdict.name(),
            &self.reason,
        ]
    }
}

impl Sheet {
    pub fn text(&self, format: Format) -> Result<String> {
        match format {
            Format::Table => Ok(self.table()),
            Format::Csv => self.csv(),
            Format::Json => Ok(serde_json::to_string_pretty(self)? + "\n"),
        }
    }

    fn csv(&self) -> Result<String> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(COLUMNS)?;
        for row in &self.marks {
            csv.write_record(row.cells().map(cell))?;
        }
        Ok(String::from_utf8(csv.into_inner()?)?)
    }

    fn table(&self) -> String {
        let rows = [COLUMNS]
            .into_iter()
            .chain(self.marks.iter().map(Row::cells));
        let rows = Vec::from_iter(rows.map(|row| row.map(printable)));
        let [students, exercises, verdicts] = [0, 1, 2].map(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.max().unwrap_or(0)
        });
        let mut text = String::new();
        for [student, exercise, verdict, reason] in &rows {
            let row = format!(
                "{student:students$}  {exercise:exercises$}  {verdict:verdicts$}  {reason}"
            );
            text += &format!("{}\n", row.trim_end());
        }
        text.push('\n');
        for marks in self.marks.chunk_by(|a, b| a.student == b.student) {
            let passed = marks.iter().filter(|row| row.verdict == Verdict::Passed);
            let (student, passed, all) =
                (printable(&marks[0].student), passed.count(), marks.len());
            text += &format!("{student:students$}  {passed} of {all}\n");
        }
        text + &format!("\nMarked with --seed {}\n", self.seed)
    }
}

/// A student's text must not start a line of its own, or give the terminal orders.
pub fn printable(text: &str) -> String {
    let show = |c: char| match c.is_control() {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(show).collect()
}
