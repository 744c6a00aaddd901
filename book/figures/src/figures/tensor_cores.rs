//! Which lane holds which element of an `mma`, and where a swizzle puts each piece of a tile.

use crate::draw::{Control, Drawing, Figure, Interactive, Picture, Scene};
use crate::trace::{Action, Launch, Space, Tracer};
use anyhow::{ensure, Context, Result};
use book_lab::Shape;
use chapter_13_tensor_cores::check::whole_numbers;
use chapter_13_tensor_cores::{lanes, product, Method};
use std::collections::{BTreeMap, BTreeSet};

/// For each pair of neighbours in a matrix, by its row and its first column, the lane that has it.
type Owners = BTreeMap<(usize, usize), usize>;

/// Of A and B, from the loads of `one_mma`; and of C, from the sums, which name their own places.
fn owners() -> Result<[Owners; 3]> {
    let mut tracer = Tracer::start()?;
    let (held, _) = lanes::one_mma(&tracer.stream, &lanes::labelled_tile())?;
    let launch = tracer.take()?;
    let [a, b] = ["argument 1", "argument 2"].map(|memory| {
        let loads = launch.accesses().filter(|access| access.memory == memory);
        let touches = loads.flat_map(|access| access.touches());
        Owners::from_iter(touches.map(|t| ((t.element / 8, t.element % 8 * 2), t.thread)))
    });
    let firsts = held.iter().step_by(2).map(|&sum| sum as usize).enumerate();
    let c = Owners::from_iter(firsts.map(|(i, sum)| ((sum / 10, sum % 10), i / 2)));
    let pairs = [a.len(), b.len(), c.len()];
    ensure!(pairs == [128, 64, 64], "the lanes hold {pairs:?} pairs");
    Ok([a, b, c])
}

pub fn fragments() -> Result<Figure> {
    const MATRICES: [(&str, &str); 3] =
        [("A", "blue"), ("B, transposed", "orange"), ("C", "green")];
    let mut scenes = Vec::new();
    for (matrix, owners) in owners()?.iter().enumerate() {
        for lane in 0..32 {
            let (drawing, says) = fragment(owners, lane, MATRICES[matrix].1);
            scenes.push(Scene::single(vec![matrix, lane], drawing, says));
        }
    }
    let controls = vec![
        Control::Menu("Matrix", MATRICES.map(|(name, _)| name.into()).into(), 0),
        Control::Menu("Lane", (0..32).map(|lane| lane.to_string()).collect(), 6),
    ];
    Ok(Figure {
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: 332.0,
        alt: "A matrix in which each pair of neighbours is marked with a lane. Lanes 0 to 3 share \
              row 0, lanes 4 to 7 share row 1, and the pattern repeats in each square of 8 by 8."
            .into(),
        caption: "The fragments of `one_mma`, traced on the emulator. Each cell is two \
                  neighbouring elements, and its number is the lane that holds them."
            .into(),
    })
}

fn fragment(owners: &Owners, lane: usize, hue: &str) -> (Drawing, String) {
    let (mut d, size) = (Drawing::default(), (37.0, 17.0));
    let (mut rows, mut columns) = (BTreeSet::new(), BTreeSet::new());
    for (&(row, column), &owner) in owners {
        // A wider gap parts the squares of 8 × 8.
        let x = 32 + 39 * column / 2 + 6 * (column / 8);
        let corner = (x as f64, (20 + 19 * row + 6 * (row / 8)) as f64);
        if owner == lane {
            d.cell(&format!("bar {hue}"), corner, size, owner);
            rows.insert(row);
            columns.extend([column, column + 1]);
        } else {
            d.cell("faint", corner, size, owner);
        }
        if row == 0 {
            let label = format!("{column},{}", column + 1);
            d.text("small bold", (corner.0 + 18.5, 9.0), label);
        }
        if column == 0 {
            d.text("small bold end", (24.0, corner.1 + 8.5), row);
        }
    }
    let list = |all: &BTreeSet<usize>| Vec::from_iter(all.iter().map(usize::to_string)).join(", ");
    let count = rows.len() * columns.len();
    let (rows, columns) = (list(&rows), list(&columns));
    let says = format!("Lane {lane} holds {count} elements. Rows: {rows}. Columns: {columns}.");
    (d, says)
}

pub fn swizzle() -> Result<Figure> {
    const LAYOUTS: [(&str, Method); 2] =
        [("plain", Method::Ldmatrix), ("swizzled", Method::Swizzle)];
    let mut scenes = Vec::new();
    for (layout, (_, method)) in LAYOUTS.into_iter().enumerate() {
        let mut tracer = Tracer::start()?;
        product(&tracer.stream, method, &whole_numbers(1, Shape::square(8)))?;
        let launch = tracer.take()?;
        for piece in 0..8 {
            let (drawing, says) = square(&launch, piece)?;
            scenes.push(Scene::single(vec![layout, piece], drawing, says));
        }
    }
    let controls = vec![
        Control::Menu("Layout", LAYOUTS.map(|(name, _)| name.into()).into(), 1),
        Control::Menu("Piece", (0..8).map(|piece| piece.to_string()).collect(), 2),
    ];
    Ok(Figure {
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: 250.0,
        alt: "Eight rows of eight pieces. Laid out plainly, one piece of every row is in the same \
              four banks. Swizzled, each row has that piece in different banks."
            .into(),
        caption: "The first eight rows of a tile, traced on the emulator. Each cell is 16 bytes \
                  of shared memory, and its number says which piece of the row was stored there."
            .into(),
    })
}

/// What `ldmatrix` reads for one square. Thread t stored piece t % 8 of row t / 8.
fn square(launch: &Launch, piece: usize) -> Result<(Drawing, String)> {
    let stores = launch.only(Space::Shared, Action::Store);
    let touches = (stores.flat_map(|access| access.touches())).filter(|touch| touch.element < 64);
    let pieces = BTreeMap::from_iter(touches.map(|touch| (touch.element, touch.thread % 8)));
    let (mut d, mut turns) = (Drawing::default(), [0; 8]);
    d.text("small", (202.0, 8.0), "banks");
    for (&place, &held) in &pieces {
        let (x, y) = (
            (44 + 39 * (place % 8)) as f64,
            (40 + 26 * (place / 8)) as f64,
        );
        let look = if held == piece { "bar blue" } else { "faint" };
        d.cell(look, (x, y), (37.0, 24.0), held);
        turns[place % 8] += usize::from(held == piece);
        if place < 8 {
            let banks = format!("{}–{}", 4 * place, 4 * place + 3);
            d.text("small", (x + 18.5, 28.0), banks);
        }
        if place % 8 == 0 {
            d.text("small end", (38.0, y + 12.0), format!("row {}", place / 8));
        }
    }
    let turns = turns.into_iter().max().context("there are no banks")?;
    let mut loads = launch.only(Space::Shared, Action::Load).peekable();
    let agrees = loads.peek().is_some() && loads.all(|load| load.conflicts + 1 == turns);
    ensure!(agrees, "`ldmatrix` does not take {turns} turns");
    let says = match turns {
        1 => format!("Each row has piece {piece} in different banks. The square takes one turn."),
        _ => {
            format!("Each row has piece {piece} in the same banks. The square takes {turns} turns.")
        }
    };
    Ok((d, says))
}
