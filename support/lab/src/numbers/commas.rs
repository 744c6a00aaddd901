//! A comma can part two values, mark the decimals, or group the thousands.

use anyhow::{bail, Result};

use super::cells::{trim_end, Separator};
use super::text::Line;
use super::value::{is_grouped, is_number, quote};

/// The decimal marks seen in a table's cells: the first of each kind, with its line.
#[derive(Default)]
pub struct Marks<'a> {
    point: Option<(usize, &'a str)>,
    comma: Option<(usize, &'a str)>,
    /// Some comma cannot be between thousands.
    certain: bool,
}

impl<'a> Marks<'a> {
    pub fn see(&mut self, line: usize, cell: &'a str) {
        if cell.contains(',') {
            self.comma.get_or_insert((line, cell));
            self.certain = self.certain || !is_grouped(cell, |c| c == ',');
        } else if self.point.is_none() && cell.contains('.') {
            self.point = Some((line, cell));
        }
    }

    /// Fails unless the commas inside cells are sure to be decimal commas.
    pub fn check(&self, separator: Separator) -> Result<()> {
        let Some((line, cell)) = self.comma else {
            return Ok(());
        };
        let cell = quote(cell);
        if let Some((other_line, other)) = self.point {
            bail!(
                "line {line}: {cell} is ambiguous beside {} on line {other_line}: use one \
                 decimal mark, and no thousands separators",
                quote(other)
            );
        }
        if !self.certain && separator != Separator::Semicolon {
            bail!(
                "line {line}: {cell} is ambiguous: its comma may mark decimals or thousands. \
                 Use decimal points, and no thousands separators"
            );
        }
        Ok(())
    }
}

/// Looks for a second reading of rows that were split at their commas. A likely one is an error,
/// and one that is merely possible, as with `1,2` above `3,4`, is a note.
pub fn second_reading<'a>(
    rows: impl Iterator<Item = Line<'a>> + Clone,
    columns: usize,
) -> Result<Option<String>> {
    let Some(first) = rows.clone().next() else {
        return Ok(None);
    };
    let texts = || rows.clone().map(|row| trim_end(row.text).trim_start());
    let (line, shown) = (first.number, quote(first.text.trim()));

    let decimals = columns == 2 && texts().all(is_number);
    let thousands = texts().all(|row| is_grouped(row, |c| c == ','));
    // Nobody writes the second of two values as `05`, or the first as `-0`.
    let padded = |row: &str| {
        let mut later = row.split(',').skip(1);
        row.starts_with("-0,")
            || later.any(|cell| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]))
    };
    // `1,5, 2,5`
    let width = |row: &str| row.split(", ").count();
    let first_width = width(trim_end(first.text));
    let listed = (2..columns).contains(&first_width)
        && texts().all(|row| width(row) == first_width && row.split(", ").all(is_number));

    if listed || thousands && columns == 2 || (decimals || thousands) && texts().any(padded) {
        bail!(
            "line {line}: {shown} is ambiguous: a comma may part two values or lie inside one. \
             Name the columns in a header, or use spaces between values and decimal points"
        );
    }
    Ok(decimals.then(|| {
        format!("line {line}: read {shown} as two values; if it is one, use decimal points")
    }))
}
