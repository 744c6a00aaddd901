//! Chapter 11's radix sort of eight keys of three bits, with a `split` for each bit.

use crate::draw::{Drawing, Figure};
use crate::trace::{Action, Space, Tracer};
use anyhow::{ensure, Result};
use chapter_11_scan::{grid, reference};
use cudarc::driver::PushKernelArg;

const KEYS: [u32; 8] = [5, 2, 7, 0, 3, 6, 1, 4];
const BITS: u32 = 3;
const LEFT: f64 = 48.0;
const COLUMN: f64 = 39.0;
const ROW: f64 = 72.0;
const CELL: (f64, f64) = (34.0, 20.0);

pub fn figure() -> Result<Figure> {
    let (mut tracer, mut drawing, mut keys) = (Tracer::start()?, Drawing::default(), KEYS);
    let x = |place: usize| LEFT + COLUMN * (place as f64 + 0.5);
    for bit in 0..=BITS {
        let y = 2.0 + ROW * f64::from(bit);
        let hue = |key: u32| match key >> bit & 1 {
            _ if bit == BITS => "green",
            0 => "blue",
            _ => "orange",
        };
        for (place, &key) in keys.iter().enumerate() {
            let (look, corner) = (format!("tint {}", hue(key)), (x(place) - CELL.0 / 2.0, y));
            drawing.cell(&look, corner, CELL, format!("{key:03b}"));
        }
        if bit < BITS {
            let label = (0.0, y + (ROW + CELL.1) / 2.0);
            drawing.text("start small", label, format!("bit {bit}"));
            for (from, to, key) in split(&mut tracer, &keys, bit)? {
                drawing.arrow(hue(key), (x(from), y + CELL.1), (x(to), y + ROW));
                keys[to] = key;
            }
        }
    }
    ensure!(
        keys.is_sorted(),
        "the page says that three splits sort the keys"
    );
    Ok(Figure::still(
        drawing,
        ROW * f64::from(BITS) + CELL.1 + 4.0,
        "Eight keys are split by their lowest bit, their middle bit and their highest bit, and \
         end up sorted.",
        "Three launches of `split`, traced on the emulator. The keys are in binary. Blue keys \
         have a 0 in the bit that comes next, and orange keys a 1. No two arrows of one colour \
         cross.",
    ))
}

/// Where each key came from, where it went, and what it is.
fn split(tracer: &mut Tracer, keys: &[u32; 8], bit: u32) -> Result<Vec<(usize, usize, u32)>> {
    let (stream, n) = (tracer.stream.clone(), keys.len());
    let zeros = stream.clone_htod(&reference(&keys.map(|key| !key >> bit & 1)))?;
    let (keys, mut out) = (stream.clone_htod(keys)?, stream.alloc_zeros::<u32>(n)?);
    let kernel = book_lab::kernel(&tracer.ctx, book_kernels::KEEP, "split")?;
    let mut launch = stream.launch_builder(&kernel);
    launch
        .arg(&keys)
        .arg(&n)
        .arg(&bit)
        .arg(&zeros)
        .arg(&mut out);
    // SAFETY: all three arrays hold `n` values, and `zeros` is the scan of the keys' marks.
    unsafe { launch.launch(grid(1, n as u32)?) }?;
    let trace = tracer.take()?;
    let stores = trace
        .only(Space::Global, Action::Store)
        .flat_map(|store| store.touches());
    Ok(stores
        .map(|touch| (touch.thread, touch.element, touch.bits as u32))
        .collect())
}
