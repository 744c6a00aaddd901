//! Rows of operands: edge values, then seeded random ones. Changing them needs a new record.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::device::BLOCK;

/// Up to four operands, each in the low bits of a word.
pub type Row = [u64; 4];

pub fn generator() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(4)
}

/// The width of a kind of operand, which is a PTX type or one of these:
///
/// - `count`: a shift, a bit position or a length, often too large;
/// - `tame32`, `tame64`: a float of magnitude 1/8 to 1;
/// - `wide32`, `wide64`: a float of magnitude 1/64 to 64.
pub fn bits(kind: &str) -> u32 {
    match kind {
        "pred" => 1,
        "count" | "f16x2" | "bf16x2" => 32,
        _ => kind
            .trim_start_matches(char::is_alphabetic)
            .parse()
            .unwrap(),
    }
}

fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn fraction_bits(bits: u32) -> u32 {
    match bits {
        16 => 10,
        32 => 23,
        _ => 52,
    }
}

/// The most telling values come first, since three operands take only the first dozen.
fn float_edges(bits: u32, fraction: u32) -> Vec<u64> {
    let (sign, normal) = (1 << (bits - 1), 1 << fraction);
    let infinity = sign - normal;
    let one = (infinity >> 1) & infinity;
    let (quiet, half_ulp) = (
        infinity | (normal >> 1),
        one - u64::from(fraction + 1) * normal,
    );
    let mut edges = vec![
        0,
        sign,
        one,
        sign | one,
        infinity,
        sign | infinity,
        quiet | 0x12,
        sign | infinity | 0x34,
        1,
        infinity - 1,
        normal,
        one - 1,
    ];
    edges.extend([
        sign | 1,
        normal - 1,
        sign | (normal - 1),
        normal + 1,
        sign | normal,
        sign | (infinity - 1),
    ]);
    edges.extend([
        quiet,
        sign | quiet | 0x56,
        infinity | 0x78,
        one + 1,
        one - normal,
        one + normal,
        half_ulp,
        sign | half_ulp,
        one + normal + (normal >> 1),
    ]);
    edges
}

/// Values at which conversions round, saturate or underflow.
fn conversion_edges(bits: u32) -> Vec<u64> {
    let mut values = vec![
        0.5,
        1.5,
        2.5,
        3.5,
        65504.0,
        65520.0,
        1.0 + 0.5f64.powi(11),
        1.0 + 0.5f64.powi(24),
    ];
    for power in [
        7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127, 128, -14, -24, -25, -126, -149, -150,
    ] {
        values.extend([
            2f64.powi(power),
            2f64.powi(power) - 0.5,
            2f64.powi(power) * (1.0 - 0.5f64.powi(25)),
        ]);
    }
    let encode = |x: f64| {
        if bits == 32 {
            u64::from((x as f32).to_bits())
        } else {
            x.to_bits()
        }
    };
    let around = |x: u64| [x.wrapping_sub(1), x, x + 1].map(|x| x & mask(bits));
    values
        .into_iter()
        .flat_map(|x| [x, -x])
        .map(encode)
        .flat_map(around)
        .collect()
}

fn edges(kind: &str) -> Vec<u64> {
    let bits = bits(kind);
    match kind {
        "pred" => vec![0, 1],
        "count" => {
            vec![
                0,
                1,
                8,
                31,
                32,
                33,
                63,
                64,
                255,
                256,
                257,
                0xffff_ffff,
                7,
                15,
                16,
                17,
                24,
                65,
                0x1_0001,
                0x8000_0000,
            ]
        }
        "f16" | "f32" | "f64" => float_edges(bits, fraction_bits(bits)),
        "bf16" => float_edges(16, 7),
        "f16x2" | "bf16x2" => {
            let halves = edges(kind.trim_end_matches("x2"));
            halves
                .iter()
                .zip(halves.iter().rev())
                .map(|(low, high)| low | (high << 16))
                .collect()
        }
        "tame32" | "tame64" | "wide32" | "wide64" => Vec::new(),
        _ => {
            let (top, half) = (1u64 << (bits - 1), 1u64 << (bits / 2));
            let values = [
                0,
                1,
                u64::MAX,
                top,
                top - 1,
                2,
                u64::MAX - 1,
                top + 1,
                half,
                half - 1,
                0x80_0000,
                7,
                0x7f,
                0x80,
                0xff,
                0x7f_ffff,
                0x100_0001,
                0x100_0003,
                65520,
                (1 << 53) + 1,
                0x5555_5555_5555_5555,
            ];
            values.map(|value| value & mask(bits)).into()
        }
    }
}

fn random(kind: &str, rng: &mut impl Rng) -> u64 {
    let bits = bits(kind);
    let (word, choice) = (rng.next_u64() & mask(bits), rng.next_u64());
    let float = |lowest: i64, binades: u64| {
        let fraction = fraction_bits(bits);
        let bias = mask(bits - fraction - 2);
        let exponent = bias.wrapping_add_signed(lowest) + (choice >> 8) % binades;
        (word & (mask(fraction) | (1 << (bits - 1)))) | (exponent << fraction)
    };
    match (kind, choice % 4) {
        ("count", _) => word % 70,
        ("bf16" | "bf16x2", 0) => word,
        // Magnitudes from 1/8 to 32, so that sums round.
        ("bf16" | "bf16x2", _) => ((word & 0x83FF_83FF) + 0x3E00_3E00) & mask(bits),
        ("tame32" | "tame64", _) => float(-3, 3),
        ("wide32" | "wide64", _) | ("f16" | "f32" | "f64", 1) => float(-6, 12),
        // Short fractions make exact results and ties.
        ("f32" | "f64", 2) => float(-4, 40) & !mask(fraction_bits(bits) / 2),
        ("f16" | "f32" | "f64", 3) => float(-1, 3),
        ("f16" | "f32" | "f64" | "f16x2" | "pred", _) | (_, 0 | 1) => word,
        (_, 2) => word >> ((choice >> 8) % u64::from(bits)),
        _ => (word >> ((choice >> 8) % u64::from(bits))).wrapping_neg() & mask(bits),
    }
}

fn fill(mut rows: Vec<Row>, kinds: &[&str], total: usize) -> Vec<Row> {
    let mut rng = generator();
    rows.resize_with(total.next_multiple_of(BLOCK), || {
        std::array::from_fn(|i| kinds.get(i).map_or(0, |kind| random(kind, &mut rng)))
    });
    rows
}

fn combinations(kinds: &[&str], each: usize) -> Vec<Row> {
    let mut rows = vec![[0; 4]];
    for (i, kind) in kinds.iter().enumerate() {
        let values: Vec<u64> = edges(kind).into_iter().take(each).collect();
        let with = |mut row: Row, value| {
            row[i] = value;
            row
        };
        rows = rows
            .iter()
            .flat_map(|&row| values.iter().map(move |&value| with(row, value)))
            .collect();
    }
    rows
}

/// Every combination of edge values, then at least 384 random rows.
pub fn many(kinds: &[&str]) -> Vec<Row> {
    let mut rows = combinations(kinds, [0, 99, 99, 12, 6][kinds.len()]);
    if let ["f32" | "f64"] = kinds {
        rows.extend(
            conversion_edges(bits(kinds[0]))
                .into_iter()
                .map(|value| [value, 0, 0, 0]),
        );
    }
    let total = rows.len() + 384;
    fill(rows, kinds, total)
}

/// One block's worth, for tables that are recorded in full.
pub fn few(kinds: &[&str]) -> Vec<Row> {
    fill(
        combinations(kinds, [0, 20, 5, 2, 2][kinds.len()]),
        kinds,
        BLOCK,
    )
}

/// Random rows alone.
pub fn random_rows(kinds: &[&str], count: usize) -> Vec<Row> {
    fill(Vec::new(), kinds, count)
}
