//! An array's values, and how they compare with those that the chapter's program got.

use std::fmt;

use book_recording::{Download, Element};
use deviceemu_core::memory::Rows;
use half::f16;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Unwritten,
    Whole(i128),
    Single(f32),
    Double(f64),
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Exact,
    /// Floats differ by no more than one part in so many.
    Rounded(u32),
}

impl Value {
    fn new(element: Element, bytes: &[u8]) -> Self {
        let bits = (bytes.iter()).rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match element {
            Element::U8 | Element::U32 | Element::U64 => Self::Whole(bits.into()),
            Element::I32 => Self::Whole((bits as i32).into()),
            Element::F16 => Self::Single(f16::from_bits(bits as u16).into()),
            Element::F32 => Self::Single(f32::from_bits(bits as u32)),
            Element::F64 => Self::Double(f64::from_bits(bits)),
        }
    }

    /// NaN if nothing wrote it.
    pub fn number(self) -> f64 {
        match self {
            Self::Unwritten => f64::NAN,
            Self::Whole(value) => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unwritten => write!(f, "unwritten"),
            Self::Whole(value) => write!(f, "{value}"),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

/// What `rows` hold, row after row.
pub fn read(rows: &Rows, element: Element) -> Vec<Value> {
    let (bytes, size) = (rows.allocation.to_vec::<u8>(), element.size());
    let mut is_unwritten = vec![false; bytes.len()];
    (rows.untouched()).for_each(|range| is_unwritten[range].fill(true));
    let row_starts = (0..rows.height).map(|row| rows.offset + row * rows.pitch);
    let starts = row_starts.flat_map(|start| (0..rows.width / size).map(move |i| start + i * size));
    let value = |start: usize| match is_unwritten[start..][..size].contains(&true) {
        true => Value::Unwritten,
        false => Value::new(element, &bytes[start..][..size]),
    };
    starts.map(value).collect()
}

/// Integers must be equal. Floats may differ as they do when a sum is taken in another order. An
/// error tells the first difference.
pub fn compare(values: &[Value], download: &Download) -> Result<Agreement, String> {
    let Download { name, element, .. } = download;
    let expected = download.expected.chunks_exact(element.size());
    let expected = Vec::from_iter(expected.map(|bytes| Value::new(*element, bytes)));
    // The book's doubles hold sums of floats, so they are allowed as much.
    let parts = if *element == Element::F16 {
        250
    } else {
        100_000
    };
    // A sum that nearly cancels keeps the error of its terms, so it is judged as a typical one.
    let typical = median_size(&expected);

    let (mut agreement, mut wrong) = (Agreement::Exact, Vec::new());
    for (index, (&value, &right)) in values.iter().zip(&expected).enumerate() {
        let (got, wanted) = (value.number(), right.number());
        let is_float = matches!(value, Value::Single(_) | Value::Double(_));
        let allowed = wanted.abs().max(typical) / f64::from(parts);
        if value == right || is_float && got.is_nan() && wanted.is_nan() {
            continue;
        } else if is_float && wanted.is_finite() && (got - wanted).abs() <= allowed {
            agreement = Agreement::Rounded(parts);
        } else {
            wrong.push(index);
        }
    }
    let Some(&first) = wrong.first() else {
        return Ok(agreement);
    };
    let (value, right, all) = (values[first], expected[first], values.len());
    let others = match wrong.len() {
        1 => String::new(),
        count => format!(" In all, {count} of its {all} values differ."),
    };
    Err(format!(
        "{name}[{first}] is {value}, and the chapter's program gets {right}.{others}"
    ))
}

fn median_size(values: &[Value]) -> f64 {
    let sizes = values.iter().map(|value| value.number().abs());
    let mut sizes = Vec::from_iter(sizes.filter(|size| size.is_finite()));
    sizes.sort_by(f64::total_cmp);
    // Of two middle ones, the smaller.
    let middle = sizes.len().saturating_sub(1) / 2;
    sizes.get(middle).copied().unwrap_or(0.0)
}
