//! From a cell to its number.

use std::borrow::Cow;

use super::cells::is_gap;

const MINUSES: [char; 5] = ['−', '–', '‐', '﹣', '－'];

/// The number in `cell`, whose decimal mark is a point or a comma. It may be out of range.
fn read(cell: &str) -> Option<f64> {
    let foreign = |c: char| matches!(c, 'd' | 'D' | ',') || MINUSES.contains(&c);
    let plain = |c| match c {
        'd' | 'D' => 'e',
        ',' => '.',
        _ if MINUSES.contains(&c) => '-',
        _ => c,
    };
    let text: Cow<str> = match cell.contains(foreign) {
        true => cell.chars().map(plain).collect(),
        false => cell.into(),
    };
    // Rust would take `inf` and `NaN`, and `1,` is a number and a separator.
    let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
    text.parse()
        .ok()
        .filter(|_| has_digit && !cell.ends_with(','))
}

pub fn is_number(cell: &str) -> bool {
    read(cell).is_some()
}

/// The number in `cell`, or why there is none.
pub fn parse(cell: &str) -> Result<f64, String> {
    let nonzero = || {
        let mut digits = cell.chars().take_while(|c| !c.is_alphabetic());
        digits.any(|c| matches!(c, '1'..='9'))
    };
    let cause = match read(cell) {
        Some(value) if value.is_infinite() => "is too large for a 64-bit float",
        Some(value) if value == 0.0 && nonzero() => "is too small for a 64-bit float",
        Some(value) => return Ok(value),
        None if cell.is_empty() => return Err("is empty".into()),
        None if is_grouped(cell, |c| c == ',')
            || is_grouped(cell, |c| c == '.')
            || is_grouped(cell, |c| c == '\'' || c.is_whitespace()) =>
        {
            "has thousands separators: save it without them"
        }
        None => "is not a number",
    };
    Err(format!("is {}, which {cause}", quote(cell)))
}

/// Whether `cell` could be a number with `mark` between its thousands, as `12,345.6` could.
pub fn is_grouped(cell: &str, mark: fn(char) -> bool) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = cell.trim_start_matches(|c| c == '-' || c == '+' || MINUSES.contains(&c));
    let decimal = |c| (c == '.' || c == ',') && !mark(c);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    whole.split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && digits(fraction)
            && (rest.split(mark)).all(|group| group.len() == 3 && digits(group))
    })
}

/// Whether `text` starts with what a spreadsheet shows for a failed formula, such as `#DIV/0!`,
/// or for a number too wide for its column.
pub fn is_spreadsheet_error(text: &str) -> bool {
    let (word, rest) = text.split_at(text.find(is_gap).unwrap_or(text.len()));
    let Some(name) = word.strip_prefix('#') else {
        return false;
    };
    let shouts = name.ends_with(['!', '?']) && !name.contains(char::is_lowercase);
    let overflows = name.len() >= 2 && name.bytes().all(|byte| byte == b'#');
    shouts && name.contains(char::is_uppercase)
        || ["N/A", "N/B", "N/D", "NV"].contains(&name)
        || overflows && rest.starts_with([',', ';', '\t'])
}

/// A cell, short and harmless enough for a message.
pub fn quote(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &cell[..end]),
        None => format!("{cell:?}"),
    }
}
