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

/// How an array compares with the chapter's. A text tells the first difference of that kind.
pub enum Agreement {
    Exact,
    /// Each float differs by no more than rounding.
    Rounded,
    /// Whole numbers differ by more, yet by little beside the array's other values. Rounding in a
    /// long sum may do that, but so does adding 1.
    Doubtful(String),
    Differs(String),
}

impl Agreement {
    /// The higher, the worse.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Exact => 0,
            Self::Rounded => 1,
            Self::Doubtful(_) => 2,
            Self::Differs(_) => 3,
        }
    }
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

/// Integers must be equal. Floats may differ as they do when a sum is taken in another order.
pub fn compare(values: &[Value], download: &Download) -> Agreement {
    let Download { name, element, .. } = download;
    let expected = download.expected.chunks_exact(element.size());
    let expected = Vec::from_iter(expected.map(|bytes| Value::new(*element, bytes)));
    // Shares of a value's own size, and of a typical one's. A double may hold a sum of floats.
    let (rounding, doubt) = match element {
        Element::F16 => (4e-3, 4e-3),
        Element::F64 => (1e-12, 1e-5),
        _ => (1e-5, 1e-5),
    };
    // A sum that nearly cancels keeps the error of its terms, so it is judged as a typical one.
    let typical = median_size(&expected);
    // But arithmetic that gives only whole numbers was most likely exact.
    let is_whole = expected.iter().all(|value| value.number().fract() == 0.0);

    let (mut is_exact, mut doubtful, mut wrong) = (true, Vec::new(), Vec::new());
    for (index, (&value, &right)) in values.iter().zip(&expected).enumerate() {
        let (got, wanted) = (value.number(), right.number());
        let is_float = matches!(value, Value::Single(_) | Value::Double(_));
        let is_within = |allowed| is_float && wanted.is_finite() && (got - wanted).abs() <= allowed;
        let is_near = is_within(doubt * wanted.abs().max(typical));
        if value == right || is_float && got.is_nan() && wanted.is_nan() {
            continue;
        } else if is_within(rounding * wanted.abs()) || is_near && !is_whole {
            is_exact = false;
        } else if is_near {
            doubtful.push(index);
        } else {
            wrong.push(index);
        }
    }
    let tell = |first: usize| {
        let (value, right, all) = (values[first], expected[first], values.len());
        let others = match wrong.len() + doubtful.len() {
            1 => String::new(),
            count => format!(" In all, {count} of its {all} values differ."),
        };
        format!("{name}[{first}] is {value}, and the chapter's program gets {right}.{others}")
    };
    match (wrong.first(), doubtful.first()) {
        (Some(&first), _) => Agreement::Differs(tell(first)),
        (None, Some(&first)) => Agreement::Doubtful(tell(first)),
        _ if is_exact => Agreement::Exact,
        _ => Agreement::Rounded,
    }
}

fn median_size(values: &[Value]) -> f64 {
    let sizes = values.iter().map(|value| value.number().abs());
    let mut sizes = Vec::from_iter(sizes.filter(|size| size.is_finite()));
    sizes.sort_by(f64::total_cmp);
    // Of two middle ones, the smaller.
    let middle = sizes.len().saturating_sub(1) / 2;
    sizes.get(middle).copied().unwrap_or(0.0)
}
