//! A histogram as a bar chart in text.

use std::cmp::Reverse;

use book_lab::units;

const WIDTH: u128 = 48;

/// Sixteen bars of sixteen byte values each, and then the commonest values.
pub fn draw(counts: &[u64; 256]) -> String {
    let rows: Vec<u64> = counts.chunks(16).map(|row| row.iter().sum()).collect();
    let longest = rows.iter().copied().fold(1, u64::max);
    let digits = units::count(longest).len();
    let mut lines = Vec::new();
    for (row, &count) in rows.iter().enumerate() {
        // Rounded up, so that a row with any bytes in it shows.
        let bar = "■".repeat((u128::from(count) * WIDTH).div_ceil(longest.into()) as usize);
        let line = format!("{row:x}0-{row:x}f  {:>digits$}  {bar}", units::count(count));
        lines.push(line.trim_end().to_owned());
    }

    let mut bytes: Vec<u8> = (0..=255)
        .filter(|&byte| counts[usize::from(byte)] > 0)
        .collect();
    bytes.sort_by_key(|&byte| Reverse(counts[usize::from(byte)]));
    let name = |&byte: &u8| {
        let count = units::count(counts[usize::from(byte)]);
        match byte {
            b' '..=b'~' => format!("{byte:02x} '{}' ({count})", char::from(byte)),
            _ => format!("{byte:02x} ({count})"),
        }
    };
    let commonest: Vec<_> = bytes.iter().take(3).map(name).collect();
    if !commonest.is_empty() {
        lines.push(format!("Commonest: {}", commonest.join(", ")));
    }
    lines.join("\n")
}
