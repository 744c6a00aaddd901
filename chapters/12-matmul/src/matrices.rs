//! The two matrices, made to order or read from number files, and their product on its way out.

use std::path::Path;

use anyhow::{bail, ensure, Context, Result};
use book_lab::numbers::{self, Table};
use book_lab::{Args, Device, Report};
use chapter_12_matmul::check::{exact_inputs, magnitudes, place, tolerance};
use chapter_12_matmul::Shape;

/// A and B, and how far their product may be from the reference's.
pub struct Input {
    pub a: Vec<f32>,
    pub b: Vec<f32>,
    pub shape: Shape,
    /// One for each element of C, unless nothing can round.
    magnitudes: Option<Vec<f64>>,
}

impl Input {
    /// Random matrices of `--size`, whose product is exact.
    pub fn make(args: &Args, device: &Device) -> Result<Self> {
        let shape = args.get_or("size", Shape::square(device.default_size(2048, 128)));
        check_fits(shape, device)?;
        let (a, b) = exact_inputs(args.seed(), shape);
        Ok(Self {
            a,
            b,
            shape,
            magnitudes: None,
        })
    }

    /// The matrices in two files, rounded to 32 bits.
    pub fn read((a_path, b_path): (&Path, &Path), device: &Device) -> Result<Self> {
        let (a, b) = (Table::read(a_path)?, Table::read(b_path)?);
        let (m, n, k) = (a.rows(), b.columns, a.columns);
        ensure!(
            k == b.rows(),
            "the shapes do not fit: {} is {} and {} is {} (rows × columns), but the first needs \
             as many columns as the second has rows",
            a_path.display(),
            a.shape(),
            b_path.display(),
            b.shape(),
        );
        let shape = Shape { m, n, k }.checked()?;
        check_fits(shape, device)?;
        let floats = |table: Table, path: &Path| {
            let cannot = || format!("cannot use {}", path.display());
            check_range(&table.values, table.columns).with_context(cannot)?;
            anyhow::Ok(Vec::from_iter(table.values.iter().map(|&x| x as f32)))
        };
        let (a, b) = (floats(a, a_path)?, floats(b, b_path)?);
        let magnitudes = magnitudes(&a, &b, shape);
        check_range(&magnitudes, n).context("cannot add up the terms of the product")?;
        Ok(Self {
            a,
            b,
            shape,
            magnitudes: Some(magnitudes),
        })
    }

    /// How far the element of C at `index` may be from the reference's.
    pub fn tolerance(&self, index: usize) -> f64 {
        let magnitudes = self.magnitudes.as_ref();
        magnitudes.map_or(0.0, |all| tolerance(self.shape.k, all[index]))
    }
}

fn check_fits(shape: Shape, device: &Device) -> Result<()> {
    // The host keeps C as the kernel's floats, and twice in doubles.
    let [a, b, c] = shape.elements();
    device.check_fits_writing(c + (a + b).div_ceil(2), 20, 8, 1)
}

/// Refuses a number that a float would turn into infinity, or keep few of the digits of.
fn check_range(values: &[f64], columns: usize) -> Result<()> {
    let is_lost = |&value: &f64| value != 0.0 && !(value as f32).is_normal();
    let Some(i) = values.iter().position(is_lost) else {
        return Ok(());
    };
    let (place, value) = (place(i, columns), values[i]);
    let (how, remedy) = match value.abs() > 1.0 {
        true => ("large", "scale the numbers down"),
        false => (
            "small",
            "scale the numbers up, or write 0 for the tiny ones",
        ),
    };
    bail!("in {place}, {value:.1e} is too {how} for a 32-bit float: {remedy}")
}

/// Sends C to `--out`. With no such flag, it shows all of a product of files, and one element of
/// any other.
pub fn show(c: &[f32], Shape { m, n, k }: Shape, args: &Args, report: &mut Report) -> Result<()> {
    // The double that prints as the float does: 0.1, and not 0.10000000149011612.
    let widen = |x: &f32| x.to_string().parse().unwrap_or(f64::from(*x));
    let all = || Vec::from_iter(c.iter().map(widen));
    for (name, side) in [("m", m), ("n", n), ("k", k)] {
        report.result(name, side);
    }
    if let Some(path) = args.out() {
        report.save(path, |out| numbers::write(out, n, &all()))
    } else if args.input_pair().is_some() {
        let (c, mut text) = (all(), Vec::new());
        report.result("product", Vec::from_iter(c.chunks(n)));
        numbers::write(&mut text, n, &c)?;
        report.say(String::from_utf8(text)?.trim_end())
    } else {
        report.result("first", widen(&c[0]));
        report.say(format!("C[0][0] = {}", c[0]))
    }
}
