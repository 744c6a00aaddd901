//! Keeping text as text in a spreadsheet, which runs formulas and rewrites numbers and dates.

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// Besides commas, a spreadsheet may split a line at these, even where the CSV has no quotes.
const OTHER_SEPARATORS: [char; 2] = [';', '\t'];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The cell for `text`. An apostrophe goes before anything that would be taken for more than text.
pub fn cell(text: &str) -> String {
    let mut cell = String::new();
    // An apostrophe of its own gets another, since a spreadsheet may take the first one off.
    if text.starts_with(['\t', '\r', '\n', '\'', '#']) || is_value(text) {
        cell.push('\'');
    }
    for part in text.split_inclusive(OTHER_SEPARATORS) {
        if part.trim_start().starts_with(FORMULA_SIGNS) && cell != "'" {
            cell.push('\'');
        }
        cell += part;
    }
    cell
}

/// Whether it may be read as a number, a date, a time or a truth value.
fn is_value(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let is_month = |word: &str| word.len() >= 3 && MONTHS.iter().any(|m| m.starts_with(word));
    let follows_a_number =
        |word: &str| ["e", "t", "a", "p", "am", "pm"].contains(&word) && !text.starts_with(word);
    let mut words = (text.split(|c: char| !c.is_alphabetic())).filter(|word| !word.is_empty());
    ["true", "false"].contains(&text.as_str())
        || text.contains(char::is_numeric) && words.all(|w| is_month(w) || follows_a_number(w))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_spreadsheet_would_change_gets_an_apostrophe() {
        for text in [
            "=1+1",
            "+x",
            "-x",
            "@x",
            " =x",
            "＝x",
            "\tx",
            "\rx",
            "'x",
            "#REF!",
            "00123",
            "1e5",
            "12345678901234567",
            "1-2",
            "3.10",
            "50%",
            "$5",
            "(7)",
            "12:30 PM",
            "MAR1",
            "2 Sept",
            "True",
        ] {
            assert_eq!(cell(text), format!("'{text}"));
        }
        assert_eq!(cell("a;=b\t@c"), "a;'=b\t'@c");
        assert_eq!(cell("\t=x"), "'\t'=x");
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in [
            "",
            "a-b",
            "s1001",
            "e1001",
            "2024-b",
            "May",
            "书 7",
            "a, \"b\"\nc",
            "O'B",
        ] {
            assert_eq!(cell(text), text);
        }
    }
}
