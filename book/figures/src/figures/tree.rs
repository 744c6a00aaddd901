//! The reduction tree, step by step, and its races when a barrier is taken out.

use super::tree_trace::{self, Step, VALUES};
use crate::draw::{span, Control, Drawing, Figure, Frame, Interactive, Picture, Scene, WIDTH};
use crate::trace::Tracer;
use anyhow::Result;

const LEFT: f64 = 56.0;
const COLUMN: f64 = 38.0;
const TOP: f64 = 24.0;
const ROW: f64 = 62.0;
const CELL: (f64, f64) = (30.0, 20.0);
const KEY_Y: f64 = TOP + 4.0 * ROW - 8.0;

pub fn whole() -> Result<Figure> {
    let steps = tree_trace::run(&mut Tracer::start()?, None)?;
    let (controls, scenes) = (Vec::new(), vec![scene(Vec::new(), &steps)?]);
    Ok(Figure {
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: KEY_Y - 10.0,
        alt: "Eight values are folded into four, two and one, with a barrier after each step."
            .into(),
        caption: "The shared array of `dot_tree`, traced on the emulator in a block of eight."
            .into(),
    })
}

pub fn with_races() -> Result<Figure> {
    let mut tracer = Tracer::start()?;
    let choices = [
        ("neither", None),
        ("the one before the loop", Some(0)),
        ("the one in the loop", Some(1)),
    ];
    let mut scenes = Vec::new();
    for (choice, (_, without)) in choices.iter().enumerate() {
        let mut scene = scene(vec![choice], &tree_trace::run(&mut tracer, *without)?)?;
        for Frame { drawing, .. } in &mut scene.frames {
            drawing.arrow("red racing", (LEFT, KEY_Y), (LEFT + 26.0, KEY_Y));
            let meaning = "nothing orders this read after the write";
            drawing.text("start small", (LEFT + 32.0, KEY_Y), meaning);
        }
        scenes.push(scene);
    }
    let names = choices.map(|(name, _)| name.into()).into();
    let controls = vec![Control::Menu("Barrier removed", names, 2)];
    Ok(Figure {
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: KEY_Y + 10.0,
        alt: "The tree of eight values. Where a barrier is missing, each read of a cell that \
              another thread has just written is marked as a race."
            .into(),
        caption: "`dot_tree`, traced with a barrier cut out of its PTX. The emulator reports a \
                  race in both such runs, although the sum came out right: these eight threads \
                  are in one warp, and happened to keep in step."
            .into(),
    })
}

/// Each frame shows one more step of the tree.
fn scene(values: Vec<usize>, steps: &[Step]) -> Result<Scene> {
    let frame = |last: usize| {
        let (drawing, says) = (draw(&steps[..=last]), describe(&steps[last])?);
        Ok(Frame { drawing, says })
    };
    Ok(Scene {
        values,
        frames: (0..steps.len()).map(frame).collect::<Result<_>>()?,
    })
}

fn describe(step: &Step) -> Result<String> {
    let writers: Vec<usize> = step.writes.iter().map(|&(cell, _)| cell).collect();
    let others = step.reads.iter().filter(|read| read.cell != read.thread);
    let partners: Vec<usize> = others.map(|read| read.cell).collect();
    let threads = span("Thread", &writers)?;
    let mut says = match (partners.len(), &step.writes[..]) {
        (0, _) => format!("{threads} each store a sum of their own."),
        (1, [(_, sum)]) => format!(
            "{threads} adds in {}, and has {sum}.",
            span("cell", &partners)?
        ),
        _ => format!("{threads} add in {}.", span("cell", &partners)?),
    };
    let racing = step.reads.iter().filter(|read| read.races);
    let racing: Vec<usize> = racing.map(|read| read.cell).collect();
    if !racing.is_empty() {
        says += &format!(" But {} might not be ready.", span("cell", &racing)?);
    }
    Ok(says
        + if step.barrier_follows {
            " Then all eight wait at a barrier."
        } else {
            " No barrier follows."
        })
}

fn draw(steps: &[Step]) -> Drawing {
    let x = |cell: usize| LEFT + COLUMN * (cell as f64 + 0.5);
    let mut drawing = Drawing::default();
    drawing.text("start small", (0.0, 10.0), "cell");
    for cell in 0..VALUES.len() {
        drawing.text("small", (x(cell), 10.0), cell);
    }
    let mut cells = [0.0; VALUES.len()];
    for (row, step) in steps.iter().enumerate() {
        let y = TOP + ROW * row as f64;
        for read in &step.reads {
            let look = if read.races { "red racing" } else { "blue" };
            let aside = if read.cell == read.thread { 0.0 } else { 8.0 };
            drawing.arrow(
                look,
                (x(read.cell), y - ROW + CELL.1),
                (x(read.thread) + aside, y),
            );
        }
        for (cell, value) in cells.iter_mut().enumerate() {
            let written = step.writes.iter().find(|write| write.0 == cell);
            *value = written.map_or(*value, |write| write.1);
            let look = if written.is_some() {
                "tint blue"
            } else {
                "faint"
            };
            drawing.cell(look, (x(cell) - CELL.0 / 2.0, y), CELL, value);
        }
        if step.barrier_follows {
            let y = y + CELL.1 + 8.0;
            drawing.text("start small", (0.0, y), "barrier");
            drawing.line("wire thick green", (LEFT - 6.0, y), (WIDTH, y));
        }
    }
    drawing
}
