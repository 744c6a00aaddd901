//! Telling a title or a header, which is skipped, from a first row with a mistake in it.

use super::cells::Separator;
use super::value::is_spreadsheet_error;

/// What programs write where a number is missing.
const MISSING: [&str; 10] = [
    "nan", "na", "n/a", "null", "none", "inf", "infinity", "∞", "?", "",
];

/// Whether `line`, which is above rows of `columns` numbers, cannot be one of those rows.
pub fn is_heading(line: &str, separator: Separator, columns: usize) -> bool {
    let (mut words, mut numbers, mut missing) = (0, 0, 0);
    for cell in separator.cells(line).filter(|cell| !cell.is_empty()) {
        if is_missing(cell) {
            missing += 1;
        } else if is_meant_as_number(cell) {
            numbers += 1;
        } else {
            words += 1;
        }
    }
    let values = numbers + missing;
    let is_prose = separator == Separator::Space && !line.contains('\t');
    if words + values == columns {
        // It has a row's shape, so only `x,y,z` or `Test matrix 2` will pass. `Na,Mg,Al` does.
        numbers == 0 && words > missing || is_prose && words > values
    } else {
        words > values || words == values && values < columns || is_ruler(line)
    }
}

fn is_missing(cell: &str) -> bool {
    let name = cell.trim_start_matches(['-', '+', '−']);
    let is_ruler = name.is_empty() && cell.len() > 2;
    !is_ruler && MISSING.iter().any(|word| name.eq_ignore_ascii_case(word))
        || is_spreadsheet_error(cell)
}

fn is_ruler(line: &str) -> bool {
    line.chars().all(|c| "-=_*+| ".contains(c))
}

/// `1.5`, and also `1.5kg`, `$2` and `1.2.3`; but not a date, or `2024 results` in one cell.
fn is_meant_as_number(cell: &str) -> bool {
    let start = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_date = start.matches(['-', '/', ':']).count() >= 2;
    let is_phrase = start.contains(' ') && start.matches(char::is_alphabetic).count() > 3;
    start.starts_with(char::is_numeric) && !is_date && !is_phrase
}
