//! From a line to its cells.

use super::value;

/// What stands between a row's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// Any run of spaces and tabs.
    Space,
    Comma,
    Semicolon,
}

const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// Whether `c` can stand between two numbers.
pub fn is_gap(c: char) -> bool {
    is_separator(c) || QUOTES.contains(&c)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// The pieces of a line, whatever its separator is.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_gap).filter(|word| !word.is_empty())
}

/// Whether a line holds only numbers, by some reading of it.
pub fn is_numeric(line: &str) -> bool {
    words(line).all(value::is_number)
}

/// A line without the separators and empty cells that end it.
pub fn trim_end(mut line: &str) -> &str {
    loop {
        line = line.trim_end_matches(is_separator);
        match line.strip_suffix("\"\"") {
            Some(rest) => line = rest,
            None => return line,
        }
    }
}

/// Splits at the characters that `at` picks, unless they are in double quotes.
fn split(line: &str, at: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    line.split(move |c| {
        quoted ^= c == '"';
        !quoted && at(c)
    })
}

impl Separator {
    /// The separator of a line of numbers.
    pub fn of(line: &str) -> Self {
        let row = trim_end(line).trim_start();
        let has = |mark| split(row, move |c| c == mark).nth(1).is_some();
        // `1,5;` is one number, where `1, 5;` and `1,5,7;` are rows that end as MATLAB's do.
        let one_cell = line[trim_end(line).len()..].contains(';') && value::is_number(row);
        let spaced = |piece: &str| split(piece.trim(), char::is_whitespace).nth(1).is_some();
        if has(';') || one_cell {
            Self::Semicolon
        } else if has(',') && !split(row, |c| c == ',').any(spaced) {
            Self::Comma
        } else {
            Self::Space
        }
    }

    /// The separator that a line such as Excel's `sep=;` declares.
    pub fn declared(line: &str) -> Option<Self> {
        match line.trim().trim_matches('"') {
            "sep=;" => Some(Self::Semicolon),
            "sep=," => Some(Self::Comma),
            _ => None,
        }
    }

    /// A line's cells, without their padding and quotes.
    pub fn cells(self, line: &str) -> impl Iterator<Item = &str> {
        let pieces = split(trim_end(line), move |c| match self {
            Self::Space => c.is_whitespace(),
            Self::Comma => c == ',',
            Self::Semicolon => c == ';',
        });
        (pieces.filter(move |piece| self != Self::Space || !piece.is_empty())).map(|piece| {
            let piece = piece.trim();
            let inner = piece.strip_prefix(QUOTES);
            let inner = inner.and_then(|rest| rest.strip_suffix(QUOTES));
            inner.map_or(piece, str::trim)
        })
    }
}

/// How many tabs come before a line's first value.
pub fn indent(line: &str) -> usize {
    let blank = line.chars().take_while(|c| c.is_whitespace());
    blank.filter(|&c| c == '\t').count()
}

/// What splitting at every space would hide: an empty cell between tabs, or one number whose
/// thousands are spaced.
pub fn hidden_by_spaces(line: &str) -> Option<String> {
    let row = trim_end(line).trim_start();
    let tabbed = row.contains('\t');
    if tabbed {
        if let Some(at) = row.split('\t').position(|cell| cell.trim().is_empty()) {
            return Some(format!("cell {} is empty: two tabs are in a row", at + 1));
        }
    } else if row.is_ascii() {
        return None;
    }
    // No-break spaces are left inside the pieces, and so are plain ones if there are tabs.
    let mut pieces = row.split(if tabbed { '\t' } else { ' ' }).map(str::trim);
    let grouped = pieces.find(|piece| value::is_grouped(piece, char::is_whitespace))?;
    Some(format!(
        "{} is ambiguous: it may be one number or several. Save it with no thousands separators",
        value::quote(grouped)
    ))
}
