//! One tile of chapter 11's one-pass scan, looking back at five tiles that it finds at work.

use crate::draw::{Drawing, Figure, Frame, Interactive, Picture, Scene};
use crate::trace::{Action, Launch, Tracer};
use anyhow::{ensure, Result};
use book_lab::Module;
use cudarc::driver::PushKernelArg;

/// Each tile's total. The last tile is the one that runs.
const TOTALS: [u32; 6] = [7, 5, 9, 4, 8, 6];
const TILE: usize = TOTALS.len() - 1;
/// How many of the earlier tiles have published a running total.
const FINISHED: usize = 3;
/// The words of a `Status`, and the names of its states.
const FIELDS: [&str; 3] = ["state", "own", "running"];
const STATES: [&str; 3] = ["", "OWN", "RUN"];
const LEFT: f64 = 60.0;
const CELL: (f64, f64) = (50.0, 26.0);
const TOP: f64 = 22.0;

type Statuses = [[u32; 3]; TOTALS.len()];

pub fn figure() -> Result<Figure> {
    let mut statuses = Statuses::default();
    for (tile, &own) in TOTALS[..TILE].iter().enumerate() {
        statuses[tile] = match tile < FINISHED {
            true => [2, own, TOTALS[..=tile].iter().sum()],
            false => [1, own, 0],
        };
    }
    let frames = frames(&run(&statuses)?, &mut statuses);
    ensure!(
        frames.len() == 5 && statuses[TILE] == [2, TOTALS[TILE], TOTALS.iter().sum()],
        "the page says that the tile reads three totals, and so finds its running total"
    );
    let (values, controls) = (Vec::new(), Vec::new());
    let scenes = vec![Scene { values, frames }];
    Ok(Figure {
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: TOP + 3.0 * CELL.1 + 30.0,
        alt: "Tile 5 adds the own totals of tiles 4 and 3, and the running total of tile 2. It \
              never looks at tiles 0 and 1."
            .into(),
        caption: "`look_back` for tile 5, traced on the emulator with the earlier tiles' states \
                  set up by hand. RUN stands for `RUNNING`. The tile reads the orange totals, and \
                  writes the blue cells."
            .into(),
    })
}

/// Launches one block of one thread, with the counter set so that it gets the last ticket.
fn run(statuses: &Statuses) -> Result<Launch> {
    let mut tracer = Tracer::start()?;
    let (stream, n) = (tracer.stream.clone(), TOTALS.len());
    let module = Module::load(&tracer.ctx, book_kernels::SCAN)?;
    let mut tickets = module.cuda.get_global("tickets", &stream)?;
    stream.memcpy_htod(&(TILE as u32).to_le_bytes(), &mut tickets)?;
    let (input, mut output) = (stream.clone_htod(&TOTALS)?, stream.alloc_zeros::<u32>(n)?);
    let mut status = stream.clone_htod(statuses.as_flattened())?;
    let kernel = module.kernel("scan_look_back")?;
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&input).arg(&n).arg(&mut output).arg(&mut status);
    // SAFETY: there is a value, a sum and a `Status` for each tile, up to the one with the ticket.
    unsafe { launch.launch(chapter_11_scan::grid(1, 1)?) }?;
    tracer.take()
}

/// A frame for each state that the tile publishes, and for each total that it reads.
fn frames(trace: &Launch, statuses: &mut Statuses) -> Vec<Frame> {
    let (mut frames, mut read, mut before) = (Vec::new(), Vec::new(), 0);
    for access in trace.accesses().filter(|a| a.memory == "argument 4") {
        for touch in access.touches() {
            let (tile, field, value) = (touch.element / 3, touch.element % 3, touch.bits as u32);
            statuses[tile][field] = value;
            let [_, own, running] = statuses[tile];
            let says = match (access.action, field, value) {
                (Action::Store, 0, 1) => format!("Tile {tile} publishes its own total, {own}."),
                (Action::Store, 0, _) => format!(
                    "Tile {tile} publishes its running total: {before} + {own} = {running}."
                ),
                (Action::Load, 1.., _) => {
                    read.push((tile, field));
                    before += value;
                    let (has, then) = match field {
                        1 => ("only its own", "go on"),
                        _ => ("a running", "stop"),
                    };
                    format!("Tile {tile} has {has} total. Add {value}, and {then}.")
                }
                _ => continue,
            };
            let drawing = draw(statuses, &read, before);
            frames.push(Frame { drawing, says });
        }
    }
    frames
}

fn draw(statuses: &Statuses, read: &[(usize, usize)], before: u32) -> Drawing {
    let mut drawing = Drawing::default();
    let y = |field: usize| TOP + CELL.1 * field as f64;
    for (field, name) in FIELDS.iter().enumerate() {
        drawing.text("start small", (0.0, y(field) + CELL.1 / 2.0 - 2.0), name);
    }
    for (tile, status) in statuses.iter().enumerate() {
        let x = LEFT + CELL.0 * tile as f64;
        drawing.text(
            "small",
            (x + CELL.0 / 2.0 - 2.0, 10.0),
            format!("tile {tile}"),
        );
        for (field, &value) in status.iter().enumerate() {
            let look = match value {
                _ if read.contains(&(tile, field)) => "tint orange",
                1.. if tile == TILE => "tint blue",
                _ => "faint",
            };
            let text = match field {
                1.. if value > 0 => value.to_string(),
                _ => STATES[value as usize].into(),
            };
            drawing.cell(look, (x, y(field)), (CELL.0 - 4.0, CELL.1 - 4.0), text);
        }
    }
    drawing.text("start", (LEFT, y(3) + 14.0), format!("before = {before}"));
    drawing
}
