//! Takes the times out of an emulated run: they say nothing of a GPU, and no two runs agree.

const MASK: &str = "…";
const TIMES: [&str; 5] = ["ms", "µs", "us", "ns", "s"];
const RATES: [&str; 8] = [
    "TB/s", "GB/s", "MB/s", "kB/s", "GiB/s", "MiB/s", "KiB/s", "GFLOP/s",
];

/// Replaces each time and each rate, keeping the columns in line.
pub fn times(output: &str) -> String {
    replace_numbers(output, |before, number, after| {
        if before.trim_end().ends_with("\"ms\":") {
            Some(MASK.to_owned())
        } else {
            let after = after.strip_prefix(' ').unwrap_or(after);
            let unit = after
                .split(|c: char| !c.is_alphanumeric() && c != '/')
                .next()?;
            let width = if before.ends_with("  ") {
                number.len()
            } else {
                1
            };
            (TIMES.contains(&unit) || RATES.contains(&unit)).then(|| format!("{MASK:>width$}"))
        }
    })
}

/// Whether two masked outputs say the same. The unit and the width of a masked number may differ,
/// and so may the numbers on a line that holds one of `varies`.
pub fn same(stored: &str, fresh: &str, varies: &[String]) -> bool {
    let essence = |line: &str| {
        let line = match varies.iter().any(|text| line.contains(text)) {
            true => replace_numbers(line, |_, _, _| Some(MASK.to_owned())),
            false => line.to_owned(),
        };
        if !line.contains(MASK) {
            return line;
        }
        let is_unit = |word: &&str| TIMES.contains(word) || RATES.contains(word);
        let words: Vec<&str> = line.split_whitespace().filter(|w| !is_unit(w)).collect();
        words.join(" ")
    };
    // The first line is the command, which never varies.
    stored.lines().next() == fresh.lines().next()
        && stored.lines().map(essence).eq(fresh.lines().map(essence))
}

/// Offers `replace` each number that is not part of a name, with the text before and after it.
fn replace_numbers(text: &str, replace: impl Fn(&str, &str, &str) -> Option<String>) -> String {
    let mut result = String::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(|c: char| c.is_ascii_digit()) {
        let start = at + skipped;
        let length = number_length(&text[start..]);
        let (before, number, after) = (
            &text[..start],
            &text[start..start + length],
            &text[start + length..],
        );
        let in_name = before.ends_with(|c: char| c.is_alphabetic() || c == '_');
        let replacement = replace(before, number, after).filter(|_| !in_name);
        result += &text[at..start];
        result += replacement.as_deref().unwrap_or(number);
        at = start + length;
    }
    result + &text[at..]
}

fn number_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let more = ([".", ",", "e-", "e+", "e"].iter())
            .filter_map(|joint| rest.strip_prefix(joint))
            .find(|more| more.starts_with(|c: char| c.is_ascii_digit()));
        match more {
            Some(more) => rest = more,
            None => return text.len() - rest.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_rates_are_masked_in_their_columns() {
        assert_eq!(
            times("a   12.50 ms  1,024 GB/s"),
            "a       … ms      … GB/s"
        );
        assert_eq!(times("took 1.5s."), "took …s.");
        assert_eq!(times(r#"{"ms":1e-3,"n":4}"#), r#"{"ms":…,"n":4}"#);
    }

    #[test]
    fn results_are_not_masked() {
        let results = "20 spheres, 4 streams, 16 MiB, u32s, 3 used";
        assert_eq!(times(results), results);
    }

    #[test]
    fn only_what_may_vary_is_overlooked() {
        let varies = ["lost".to_owned()];
        assert!(same("$ a\nx   … ms ok", "$ a\nx  … s ok", &[]));
        assert!(!same("$ a\nx   … ms 41", "$ a\nx   … ms 42", &[]));
        assert!(!same("$ a\nx  1", "$ a\nx 1", &[]));
        assert!(!same("$ a\nx", "$ a\nx\ny", &[]));
        assert!(same("$ a\nlost 1,200", "$ a\nlost 7", &varies));
        assert!(!same("$ a\nkept 1\nlost 1", "$ a\nkept 2\nlost 1", &varies));
        assert!(!same("$ lost 1", "$ lost 2", &varies));
    }
}
