//! From bytes to the lines that hold something.

use std::borrow::Cow;

use anyhow::{ensure, Result};

use super::cells::is_gap;
use super::value::is_spreadsheet_error;

/// A line without its comment, and its number, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

/// Reads UTF-8 or UTF-16. A byte of another encoding becomes U+FFFD, which a title may hold and
/// a number may not.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = match bytes {
        [0xff, 0xfe, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => utf16(bytes, u16::from_be_bytes)?,
        // With no byte-order mark, UTF-16 shows in the zero half of each digit.
        _ => match bytes.iter().position(|&byte| byte == 0) {
            None => String::from_utf8_lossy(bytes),
            Some(at) if at % 2 == 1 => utf16(bytes, u16::from_le_bytes)?,
            Some(_) => utf16(bytes, u16::from_be_bytes)?,
        },
    };
    ensure!(!text.contains('\0'), NOT_TEXT);
    Ok(text)
}

const NOT_TEXT: &str = "it is not text in UTF-8 or UTF-16; from a spreadsheet, save it as CSV";

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>> {
    ensure!(bytes.len().is_multiple_of(2), NOT_TEXT);
    let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    let chars = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
    Ok(chars.collect())
}

/// The lines that are more than separators and a comment. They may end in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    // DOS ended a file with Ctrl-Z.
    let lines = text.trim_end_matches('\x1a').lines();
    (lines.flat_map(|line| line.split('\r')).zip(1..))
        .map(|(line, number)| Line {
            number,
            // Joining files leaves a byte-order mark at the start of any line.
            text: without_comment(line.trim_start_matches('\u{feff}')),
        })
        .filter(|line| !line.text.chars().all(is_gap))
}

fn without_comment(line: &str) -> &str {
    let starts_comment = |&(at, mark): &(usize, &str)| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let apart = before.is_empty() || before.ends_with(is_gap);
        match mark {
            // Not `#N/A`, nor the `1.#INF` of old C libraries.
            "#" => (apart || after.starts_with(' ')) && !is_spreadsheet_error(&line[at..]),
            "/" => apart && after.starts_with('/'),
            // Not `50 %`.
            _ => {
                let first = || before.chars().rev().all(char::is_whitespace);
                apart && (after.trim_start().starts_with(char::is_alphabetic) || first())
            }
        }
    };
    let mut marks = line.match_indices(['#', '/', '%', '!']);
    marks
        .find(starts_comment)
        .map_or(line, |(at, _)| &line[..at])
}
