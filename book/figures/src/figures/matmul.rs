//! What one block of `tiles`, and one thread of `patches`, touch of the three matrices.

use crate::draw::{Control, Drawing, Figure, Frame, Interactive, Picture, Point, Scene};
use crate::trace::{Action, Launch, Space, Tracer};
use anyhow::{ensure, Context, Result};
use chapter_12_matmul::multiplier::Multiplier;
use chapter_12_matmul::{Method, Shape};
use cudarc::driver::CudaStream;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Queues a product of zeros.
pub fn launch(stream: &Arc<CudaStream>, method: Method, shape: Shape) -> Result<()> {
    let [a, b, c] = shape.elements().map(|len| stream.alloc_zeros(len));
    Multiplier::new(stream.context(), method, shape)?.multiply(stream, &a?, &b?, &mut c?)
}

fn trace(method: Method, shape: Shape) -> Result<Launch> {
    let mut tracer = Tracer::start()?;
    launch(&tracer.stream, method, shape)?;
    tracer.take()
}

const TILE: usize = 32;
const WALKED: Shape = Shape {
    m: 80,
    n: 76,
    k: 84,
};
/// The side of one element, and the top left corners of A, B and C.
const SCALE: f64 = 1.5;
const CORNERS: [Point; 3] = [(36.0, 160.0), (196.0, 6.0), (196.0, 160.0)];
const HUES: [&str; 3] = ["blue", "orange", "green"];

/// Elements that fill a rectangle, by its first row and column and its size.
struct Area {
    first: (usize, usize),
    rows: usize,
    columns: usize,
}

impl Area {
    /// Fails unless `places` has each place of a rectangle exactly once.
    fn of(places: &[(usize, usize)]) -> Result<Self> {
        let distinct = BTreeSet::from_iter(places.iter().copied());
        let (&first, &last) = (distinct.first().zip(distinct.last())).context("a tile is empty")?;
        let (rows, columns) = (last.0 + 1 - first.0, last.1 + 1 - first.1);
        ensure!(
            [places.len(), distinct.len()] == [rows * columns; 2],
            "a block does not touch each element of a tile once"
        );
        Ok(Self {
            first,
            rows,
            columns,
        })
    }
}

pub fn walk() -> Result<Figure> {
    let launch = trace(Method::Tiles, WALKED)?;
    let blocks = [(4, "in the middle"), (8, "in the corner")];
    let scene = |(index, &(block, _))| {
        let steps = (0..WALKED.k.div_ceil(TILE)).map(|step| walk_step(&launch, block, step));
        anyhow::Ok(Scene {
            values: vec![index],
            frames: steps.collect::<Result<_>>()?,
        })
    };
    let names = blocks.map(|(_, name)| name.into());
    let choices = Interactive {
        controls: vec![Control::Menu("The block", names.into(), 0)],
        scenes: (blocks.iter().enumerate().map(scene)).collect::<Result<_>>()?,
    };
    Ok(Figure {
        picture: Picture::Interactive(choices),
        height: 310.0,
        alt: "A block's tile of C, with one tile of A to its left and one of B above it. At each \
              step, A's tile moves to the right and B's moves down."
            .into(),
        caption: format!(
            "What one block of `tiles` loads and stores, traced on the emulator, for {WALKED}. \
             A dashed outline is a whole tile of 32 × 32."
        ),
    })
}

fn walk_step(launch: &Launch, block: usize, step: usize) -> Result<Frame> {
    let Shape { m, n, k } = WALKED;
    let (mut drawing, mut loaded) = (Drawing::default(), 0);
    let scaled = |rows: usize, columns: usize| (SCALE * columns as f64, SCALE * rows as f64);
    for (i, (rows, columns)) in [(m, k), (k, n), (m, n)].into_iter().enumerate() {
        let memory = format!("argument {}", i + 1);
        let accesses = (launch.accesses()).filter(|a| a.block == block && a.memory == memory);
        let touches = accesses.flat_map(|access| access.touches());
        let places = touches.map(|touch| (touch.element / columns, touch.element % columns));
        // The terms run across A and down B. Every step adds to the same tile of C.
        let in_step =
            |&(row, column): &(usize, usize)| [column / TILE, row / TILE, step][i] == step;
        let area = Area::of(&Vec::from_iter(places.filter(in_step)))?;
        if i < 2 {
            loaded += area.rows * area.columns;
        }
        let (corner, offset) = (CORNERS[i], scaled(area.first.0, area.first.1));
        let at = (corner.0 + offset.0, corner.1 + offset.1);
        drawing.rect("shade", corner, scaled(rows, columns));
        let name = (corner.0 + 12.0, corner.1 + 12.0);
        drawing.text("bold", name, ["A", "B", "C"][i]);
        let size = scaled(area.rows, area.columns);
        drawing.rect(&format!("half {}", HUES[i]), at, size);
        drawing.rect(&format!("dashed {}", HUES[i]), at, scaled(TILE, TILE));
    }
    let padding = match 2 * TILE * TILE - loaded {
        0 => String::new(),
        zeros => format!(" It fills the other {zeros} cells of the two tiles with zeros."),
    };
    let (first, last) = (TILE * step, k.min(TILE * (step + 1)) - 1);
    let says = format!("For terms {first} to {last}, the block loads {loaded} floats.{padding}");
    Ok(Frame { drawing, says })
}

pub fn patch() -> Result<Figure> {
    const THREAD: usize = 2 * 16 + 5;
    let (m, n, k) = (128, 128, 16);
    let launch = trace(Method::Patches, Shape { m, n, k })?;
    let touched = |space, action| {
        let touches = launch.only(space, action).flat_map(|a| a.touches());
        Vec::from_iter(touches.filter_map(|t| (t.thread == THREAD).then_some(t.element)))
    };
    let stored = touched(Space::Global, Action::Store);
    let rows = BTreeSet::from_iter(stored.iter().map(|element| element / n));
    let columns = BTreeSet::from_iter(stored.iter().map(|element| element % n));
    let loads = touched(Space::Shared, Action::Load).len() / k;
    let counts = [rows.len(), columns.len(), stored.len(), loads];
    ensure!(
        counts == [8, 8, 64, 16],
        "the patch's counts are {counts:?}"
    );

    let (mut d, (left, top), side) = (Drawing::default(), (108.0, 58.0), 28.0);
    let (size, at) = ((side - 2.0, side - 2.0), |i: usize| side * i as f64);
    for (i, row) in rows.iter().enumerate() {
        d.cell("tint blue", (left - 36.0, top + at(i)), size, row);
    }
    for (j, column) in columns.iter().enumerate() {
        d.cell("tint orange", (left + at(j), top - 36.0), size, column);
    }
    let sums = (0..stored.len()).map(|i| ((left + at(i % 8), top + at(i / 8)), size));
    d.rects("wash green", sums);
    d.text("", (left + at(4), 9.0), "b_strip: these columns of B");
    for (line, text) in ["a_strip:", "these", "rows of A"].iter().enumerate() {
        d.text("end", (left - 42.0, 152.0 + 17.0 * line as f64), text);
    }
    d.text("", (left + at(4), 294.0), "sums: 64 elements of C");
    let alt = "A column of 8 floats from A and a row of 8 from B border a square of 64 sums.";
    let caption = "The patch of thread (5, 2), traced on the emulator. For each term, the thread \
                   loads the blue and orange floats. Each green sum then gains the product of the \
                   float to its left and the float above it.";
    Ok(Figure::still(d, 304.0, alt, caption))
}
