//! Chapter 11's scan of eight values in one block, step by step.

use crate::draw::{span, Drawing, Figure, Frame, Interactive, Picture, Scene};
use crate::trace::{Action, Launch, Space, Tracer};
use anyhow::{ensure, Result};
use chapter_11_scan::{reference, scanner::Scanner, Method};

const VALUES: [u32; 8] = [3, 1, 4, 1, 5, 9, 2, 6];
const LEFT: f64 = 56.0;
const COLUMN: f64 = 38.0;
const TOP: f64 = 24.0;
const ROW: f64 = 66.0;
const CELL: (f64, f64) = (30.0, 20.0);

/// What the threads hold after a step.
#[derive(Default)]
struct Step {
    /// Each thread that added, and the thread whose value it added.
    additions: Vec<(usize, usize)>,
    values: Vec<u32>,
}

pub fn figure() -> Result<Figure> {
    let mut tracer = Tracer::start()?;
    let (stream, n) = (tracer.stream.clone(), VALUES.len());
    let mut scanner = Scanner::new(&stream, Method::Doubling, n as u32, n)?;
    scanner.scan(&stream.clone_htod(&VALUES)?, &mut stream.alloc_zeros(n)?)?;
    let steps = steps(&tracer.take()?);
    let additions: usize = steps.iter().map(|step| step.additions.len()).sum();
    ensure!(
        (steps.len(), additions) == (4, 17) && steps[3].values == reference(&VALUES),
        "the page says that the scan takes three steps and 17 additions"
    );

    let frame = |last: usize| {
        let (drawing, says) = (draw(&steps[..=last]), describe(&steps[last])?);
        Ok(Frame { drawing, says })
    };
    let scenes = vec![Scene {
        values: Vec::new(),
        frames: (0..steps.len()).map(frame).collect::<Result<_>>()?,
    }];
    let controls = Vec::new();
    Ok(Figure {
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: TOP + 3.0 * ROW + CELL.1 + 4.0,
        alt: "Eight threads each add the value one place to their left, then two places, and then \
              four. The last row holds the prefix sums."
            .into(),
        caption: "`scan_doubling`, traced on the emulator in a block of eight. A green cell \
                  already holds its final sum."
            .into(),
    })
}

/// A step ends when the threads store their values: to `sums`, or at last to the output.
fn steps(trace: &Launch) -> Vec<Step> {
    let (mut steps, mut next) = (Vec::new(), Step::default());
    for access in trace.accesses() {
        let is_sums = access.memory.contains("sums");
        if access.action == Action::Load && is_sums {
            next.additions = Vec::from_iter(access.touches().map(|t| (t.thread, t.element)));
        } else if access.action == Action::Store && (is_sums || access.space == Space::Global) {
            next.values = Vec::from_iter(access.touches().map(|touch| touch.bits as u32));
            steps.push(std::mem::take(&mut next));
        }
    }
    steps
}

fn describe(step: &Step) -> Result<String> {
    let Some(&(thread, from)) = step.additions.first() else {
        return Ok("Each thread starts with one value.".into());
    };
    let threads = span(
        "Thread",
        &Vec::from_iter(step.additions.iter().map(|a| a.0)),
    )?;
    let distance = thread - from;
    Ok(format!(
        "{threads} add the value at a distance of {distance}. Each now holds the sum of up to {} \
         values.",
        2 * distance
    ))
}

fn draw(steps: &[Step]) -> Drawing {
    let x = |thread: usize| LEFT + COLUMN * (thread as f64 + 0.5);
    let (mut drawing, sums) = (Drawing::default(), reference(&VALUES));
    drawing.text("start small", (0.0, 10.0), "thread");
    (0..VALUES.len()).for_each(|thread| drawing.text("small", (x(thread), 10.0), thread));
    for (row, step) in steps.iter().enumerate() {
        let y = TOP + ROW * row as f64;
        let above = y - ROW + CELL.1;
        if row > 0 {
            drawing.text(
                "start small",
                (0.0, y + CELL.1 / 2.0),
                format!("{} away", 1 << (row - 1)),
            );
            (0..VALUES.len()).for_each(|t| drawing.line("rule", (x(t), above), (x(t), y)));
        }
        for &(thread, from) in &step.additions {
            drawing.arrow("blue", (x(from), above), (x(thread) - 6.0, y));
        }
        for (thread, &value) in step.values.iter().enumerate() {
            let look = if value == sums[thread] {
                "tint green"
            } else {
                "tint blue"
            };
            drawing.cell(look, (x(thread) - CELL.0 / 2.0, y), CELL, value);
        }
    }
    drawing
}
