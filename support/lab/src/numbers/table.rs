//! From lines to a table.

use anyhow::{anyhow, bail, ensure, Result};

use super::cells::{self, Separator};
use super::commas::{self, Marks};
use super::heading::is_heading;
use super::text::{self, Line};
use super::{value, Table};

pub fn parse(text: &str) -> Result<Table> {
    let lines = text::lines(text);
    // The first line of nothing but numbers sets the separator and the width.
    let Some(first) = lines.clone().find(|line| cells::is_numeric(line.text)) else {
        return Err(no_rows(lines));
    };
    let above = (lines.clone()).take_while(|line| line.number < first.number);
    let rows = lines.skip_while(|line| line.number < first.number);
    let declared = above
        .clone()
        .find_map(|line| Separator::declared(line.text));
    let separator = declared.unwrap_or_else(|| Separator::of(first.text));
    let columns = separator.cells(first.text).count();
    let mut reader = Reader {
        first,
        separator,
        columns,
        values: Vec::new(),
        marks: Marks::default(),
    };

    for line in above.clone() {
        if !is_heading(line.text, separator, columns) {
            let mistake = reader.read_row(line).err();
            let mistake = mistake.unwrap_or_else(|| anyhow!("line {}: not a row", line.number));
            bail!("{mistake} (if this line is a heading, put # before it)");
        }
    }
    for line in rows.clone() {
        reader.read_row(line)?;
    }
    reader.marks.check(separator)?;

    let mut notes = Vec::new();
    let mut named = 0;
    if let (Some(top), Some(header)) = (above.clone().next(), above.last()) {
        named = separator.cells(header.text).count();
        notes.push(match (top.number, header.number) {
            (from, to) if from == to => format!("skipped the heading on line {from}"),
            (from, to) => format!("skipped the heading on lines {from} to {to}"),
        });
        // Under `x,y,z`, the last comma of `1,2,` is no trailing separator.
        let mut names = separator.cells(header.text);
        let is_header = separator != Separator::Space && names.all(|name| !name.is_empty());
        let ends_empty = first.text.trim_end().ends_with([',', ';']);
        ensure!(
            !(is_header && ends_empty && named > columns),
            "line {}: cell {} is empty, and line {} names it",
            first.number,
            columns + 1,
            header.number,
        );
    }
    if separator == Separator::Comma && declared.is_none() && named != columns {
        notes.extend(commas::second_reading(rows, columns)?);
    }
    Ok(Table {
        columns,
        values: reader.values,
        notes,
    })
}

/// Says what is wrong with the line that comes nearest to being a row.
fn no_rows<'a>(lines: impl Iterator<Item = Line<'a>>) -> anyhow::Error {
    let numbers = |line: &Line| {
        cells::words(line.text)
            .filter(|w| value::is_number(w))
            .count()
    };
    let nearest = lines.min_by_key(|line| std::cmp::Reverse(numbers(line)));
    let mistake = nearest.and_then(|line| {
        let cause = cells::words(line.text).find_map(|word| value::parse(word).err())?;
        Some(format!(": on line {}, a cell {cause}", line.number))
    });
    anyhow!("it has no row of numbers{}", mistake.unwrap_or_default())
}

struct Reader<'a> {
    first: Line<'a>,
    separator: Separator,
    columns: usize,
    values: Vec<f64>,
    marks: Marks<'a>,
}

impl<'a> Reader<'a> {
    fn read_row(&mut self, Line { number, text }: Line<'a>) -> Result<()> {
        let first = self.first.number;
        if self.separator == Separator::Space {
            if let Some(cause) = cells::hidden_by_spaces(text) {
                bail!("line {number}: {cause}");
            }
            ensure!(
                cells::indent(text) == cells::indent(self.first.text)
                    || !text.trim().contains('\t'),
                "line {number}: it starts with more or fewer tabs than line {first}, so a cell \
                 is empty"
            );
            // With no space to tell by, `2,5` below `1` may be a ragged row.
            let row = cells::trim_end(text).trim_start();
            ensure!(
                self.columns > 1 || !(row.contains(',') && value::is_number(row)),
                "line {number}: {} is ambiguous: it may be two values where line {first} has \
                 one. Use decimal points",
                value::quote(row)
            );
        }

        let mut count = 0;
        for cell in self.separator.cells(text) {
            count += 1;
            match value::parse(cell) {
                Ok(value) => self.values.push(value),
                Err(cause) => bail!("line {number}: cell {count} {cause}"),
            }
            self.marks.see(number, cell);
        }
        let columns = self.columns;
        ensure!(
            count >= columns || !text.trim_end_matches(' ').ends_with([',', ';', '\t']),
            "line {number}: cell {} is empty",
            count + 1
        );
        ensure!(
            count == columns,
            "line {number}: the row is ragged: its length is {count}, and line {first}'s is \
             {columns}"
        );
        Ok(())
    }
}
