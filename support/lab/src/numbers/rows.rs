//! The first row sets the separator and the width, and every cell of every row is a number.

use std::cmp::Reverse;

use anyhow::{anyhow, bail, ensure, Result};

use super::cells::{self, Separator};
use super::text::{self, Line};
use super::value::{self, quote};

/// How to be rid of a column of row labels.
pub const WITHOUT_LABELS: &str =
    "save the file without it (index=False in pandas, row.names=FALSE in R)";

/// How to show that `1,5` alone on a line is one number.
pub const ONE_VALUE: &str = "use decimal points, or put sep=; on a first line";

/// Where a text's rows are, and how they are laid out.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub text: &'a str,
    /// The last line above the rows, be it a header or a title.
    pub header: Option<Line<'a>>,
    pub first: Line<'a>,
    pub separator: Separator,
    /// How many cells make a row, with its label.
    pub width: usize,
    /// Whether each row starts with a label.
    pub labelled: bool,
}

impl<'a> Rows<'a> {
    /// The rows that start at the first line of nothing but numbers.
    pub fn find(text: &'a str) -> Result<Self> {
        let lines = text::lines(text).filter(Line::is_filled);
        let Some(first) = lines.clone().find(|line| cells::is_numeric(line.text)) else {
            return Err(no_rows(lines));
        };
        let above = lines.take_while(|line| line.number < first.number);
        let declared = (above.clone()).find_map(|line| Separator::declared(line.text));
        let separator = declared.unwrap_or_else(|| Separator::of(first.text));
        Ok(Self {
            text,
            header: above.last(),
            first,
            separator,
            width: separator.cells(&separator.fields(first.text)).len(),
            labelled: false,
        })
    }

    /// The lines above the rows.
    pub fn above(self) -> impl Iterator<Item = Line<'a>> {
        let above = text::lines(self.text).take(self.first.number - 1);
        above.filter(Line::is_filled)
    }

    /// The rows themselves.
    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let rows = text::lines(self.text).skip(self.first.number - 1);
        rows.filter(Line::is_filled)
    }

    /// A row's cells, without their quotes and without its label.
    pub fn cells(self, line: Line<'a>) -> Vec<&'a str> {
        let cells = self.separator.cells(&self.fields(line.text));
        cells.into_iter().map(cells::unquote).collect()
    }

    fn fields(self, line: &'a str) -> Vec<&'a str> {
        let mut fields = self.separator.fields(line);
        fields.drain(..fields.len().min(self.labelled.into()));
        fields
    }

    /// Whether a header names every column.
    pub fn are_named(self) -> bool {
        let names = |header: Line| self.separator.fields(header.text).len();
        self.labelled || self.header.map(names) == Some(self.width)
    }

    /// Whether they are laid out as `--out` writes them: no heading, no quotes, and only spaces.
    pub fn are_plain(self) -> bool {
        self.header.is_none() && !self.first.text.contains([',', ';', '\t', '"'])
    }

    /// Adds a row's numbers to `values`.
    pub fn read(self, line: Line<'a>, values: &mut Vec<f64>) -> Result<()> {
        let (number, first, width) = (line.number, self.first.number, self.width);
        if self.separator.is_blank() {
            self.check_blanks(line)?;
        }
        let mut count = usize::from(self.labelled);
        for cell in self.cells(line) {
            count += 1;
            let value = value::parse(cell);
            values.push(value.map_err(|cause| anyhow!("line {number}: cell {count} {cause}"))?);
        }
        if count < width && cells::ends_empty(line.text) {
            bail!("line {number}: cell {} is empty", count + 1);
        }
        if count != width {
            let hint = match value::is_number(cells::trim(self.first.text)) && count == 1 {
                true => format!(". If line {first} is one number, {ONE_VALUE}"),
                false => String::new(),
            };
            bail!(
                "line {number}: the row is ragged: its length is {count}, and line {first}'s is \
                 {width}{hint}"
            );
        }
        Ok(())
    }

    /// Fails where splitting at every blank would hide something.
    fn check_blanks(self, Line { number, text, .. }: Line<'a>) -> Result<()> {
        let (first, row) = (self.first.number, cells::trim(text));
        ensure!(
            self.separator != Separator::Tab
                || !text.contains('\t')
                || cells::indent(text) == cells::indent(self.first.text),
            "line {number}: it starts with more or fewer tabs than line {first}, so a cell is empty"
        );
        let is_grouped = |field: &&str| value::is_grouped(field, char::is_whitespace);
        if let Some(field) = self.fields(text).into_iter().find(is_grouped) {
            bail!(
                "line {number}: {} is ambiguous: it may be one number or several. Save it with \
                 no thousands separators",
                quote(field)
            );
        }
        ensure!(
            self.width > 1 || !value::is_decimal_comma(row),
            "line {number}: {} is ambiguous: it may be two values where line {first} has one. If \
             it is one, {ONE_VALUE}",
            quote(row)
        );
        Ok(())
    }
}

/// Says what is wrong with the line that comes nearest to being a row.
fn no_rows<'a>(lines: impl Iterator<Item = Line<'a>>) -> anyhow::Error {
    let numbers = |line: &Line| {
        let words = cells::words(line.text);
        words.filter(|word| value::is_number(word)).count()
    };
    let nearest = lines.min_by_key(|line| Reverse(numbers(line)));
    let mistake = nearest.and_then(|line| {
        let mut words = cells::words(line.text);
        let (word, cause) = words.find_map(|word| Some((word, value::parse(word).err()?)))?;
        let hint = match (numbers(&line), value::kind(word)) {
            (0, _) | (_, value::Kind::Missing) => String::new(),
            _ => format!(". If a column holds labels, {WITHOUT_LABELS}"),
        };
        Some(format!(": on line {}, a cell {cause}{hint}", line.number))
    });
    anyhow!("it has no row of numbers{}", mistake.unwrap_or_default())
}
