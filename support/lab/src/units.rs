//! Sizes, times and rates, as people type and read them.

use anyhow::{bail, ensure, Context, Result};

/// Reads a count such as `1000`, `33K` or `100M`. The suffixes are powers of 1024.
pub fn parse_count(text: &str) -> Result<usize> {
    let text = text.trim();
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let shift = match (digits, suffix.to_ascii_uppercase().as_str()) {
        ("", _) => None,
        (_, "") => Some(0),
        (_, "K" | "KI" | "KIB") => Some(10),
        (_, "M" | "MI" | "MIB") => Some(20),
        (_, "G" | "GI" | "GIB") => Some(30),
        (_, "T" | "TI" | "TIB") => Some(40),
        _ => None,
    };
    let shift = shift.context("expected a whole number, such as 1000, 33K, 100M or 2G")?;
    let count = digits.parse::<u64>().ok();
    let count = count.and_then(|count| count.checked_mul(1 << shift));
    let count = count.and_then(|count| usize::try_from(count).ok());
    count.context("that is too large for any memory")
}

/// Reads a picture's width and height: `800x600`, or `1000` for a square. Neither may be zero.
pub fn parse_dimensions(text: &str) -> Result<(u32, u32)> {
    let side = |text: &str| {
        let Ok(side) = parse_count(text) else {
            bail!("expected a side or a width and height, such as 1000 or 800x600");
        };
        ensure!(side > 0, "a width or height cannot be zero");
        u32::try_from(side)
            .ok()
            .context("that is too large for any memory")
    };
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    Ok((side(width)?, side(height)?))
}

/// `1,000,003`
pub fn count(count: u64) -> String {
    let mut text = count.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// `17 bytes`, `100 MiB`, `1.5 GiB`
pub fn bytes(bytes: u64) -> String {
    let power = bytes.max(1).ilog(1024);
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize];
    let one = 1024u64.pow(power);
    match bytes {
        1 => "1 byte".into(),
        _ if bytes.is_multiple_of(one) => format!("{} {unit}", bytes / one),
        _ => format!("{:.1} {unit}", bytes as f64 / one as f64),
    }
}

/// A figure to at least three significant digits, with no exponent: `0.0397`, `5.92`, `3109`.
pub fn figure(value: f64) -> String {
    if !value.is_normal() {
        return format!("{value}");
    }
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

/// The rate in GB/s (10⁹ bytes a second) of moving `bytes` in `ms` milliseconds.
pub fn gb_per_s(bytes: u64, ms: f64) -> f64 {
    bytes as f64 / ms / 1e6
}
