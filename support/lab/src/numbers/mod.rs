//! Tables of numbers in text files, read as people and spreadsheets save them.
//!
//! Bytes become lines in `text`, a line becomes cells in `cells`, and a cell becomes a number in
//! `value`. `heading` decides what may be skipped, `commas` what a comma means, and `table` puts
//! them together. Whatever is in doubt is an error or a note, with its line.

mod cells;
mod commas;
mod heading;
mod table;
mod text;
mod value;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{ensure, Context, Result};

use crate::{note, units};

/// The largest file that is read. A larger one is refused before any of it is parsed.
pub const MAX_BYTES: u64 = 256 << 20;

/// A rectangle of finite numbers, with at least one in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// How many numbers make a row.
    pub columns: usize,
    /// The numbers, row after row.
    pub values: Vec<f64>,
    /// What the user should be told about how the text was read, such as a skipped title.
    pub notes: Vec<String>,
}

impl Table {
    /// Reads the contents of a file. An error starts with the line, where it has one.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        table::parse(&text::decode(bytes)?)
    }

    /// Reads a file, and prints its notes on standard error.
    pub fn read(path: &Path) -> Result<Self> {
        let table = contents(path).and_then(|bytes| Self::parse(&bytes));
        let table = table.with_context(|| format!("cannot read {}", path.display()))?;
        for remark in &table.notes {
            note(format!("note: {}: {remark}", path.display()));
        }
        Ok(table)
    }

    /// Reads two files that must have the same shape.
    pub fn read_pair(first: &Path, second: &Path) -> Result<(Self, Self)> {
        let (a, b) = (Self::read(first)?, Self::read(second)?);
        ensure!(
            (a.rows(), a.columns) == (b.rows(), b.columns),
            "the shapes differ: {} is {} and {} is {} (rows × columns)",
            first.display(),
            a.shape(),
            second.display(),
            b.shape(),
        );
        Ok((a, b))
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns.max(1)
    }

    /// The rows and then the columns, as in `3 × 4`.
    pub fn shape(&self) -> String {
        format!("{} × {}", self.rows(), self.columns)
    }
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    ensure!(!path.is_dir(), "it is a folder");
    let too_large = || format!("it is over the limit of {}", units::bytes(MAX_BYTES));
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= MAX_BYTES, too_large());
    // A pipe has no size to ask for.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, too_large());
    Ok(bytes)
}

/// The shortest text that reads back as exactly `value`.
pub fn show(value: f64) -> String {
    if value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// Writes rows of `columns` space-separated numbers, which [`Table::parse`] reads back exactly.
pub fn write(out: &mut dyn Write, columns: usize, values: &[f64]) -> Result<()> {
    ensure!(
        columns > 0 && values.len().is_multiple_of(columns),
        "{} numbers do not make rows of {columns}",
        values.len()
    );
    for (index, &value) in values.iter().enumerate() {
        ensure!(value.is_finite(), "{value} is not a finite number");
        let end = if (index + 1) % columns == 0 {
            '\n'
        } else {
            ' '
        };
        write!(out, "{}{end}", show(value))?;
    }
    Ok(())
}
