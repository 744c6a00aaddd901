//! A whole dot product, with no device memory and no copy.

use anyhow::Result;
use book_lab::{Choice, Device};
use chapter_09_zero_copy::{dot::Dot, mapped::Mapped};

fn main() -> Result<()> {
    let ctx = Device::open(Choice::Auto)?.ctx;
    // Three pairs, in one block of 32 threads, read once.
    let dot = Dot::new(&ctx, 3, 32, 1)?;
    let a = Mapped::new(&dot.stream, &[1.0, 2.0, 3.0], 0)?;
    let b = Mapped::new(&dot.stream, &[4.0, 5.0, 6.0], 0)?;
    let mut sum = Mapped::new(&dot.stream, &[f64::NAN], 0)?;

    dot.launch(&a, &b, &mut sum)?;
    println!("The dot product is {}", sum.read()?[0]);
    assert_eq!(sum.read()?, [32.0]);
    Ok(())
}
