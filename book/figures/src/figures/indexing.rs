//! Which thread writes which element, for each small grid.

use super::add;
use crate::draw::{count, span, Control, Drawing, Figure, Interactive, Picture, Scene};
use crate::trace::{Action, Launch, Space, Tracer};
use anyhow::{ensure, Result};

const ELEMENTS: usize = 10;
/// With a larger grid, the columns would be too narrow for ids of two digits.
const MOST_BLOCKS: usize = 3;
const MOST_THREADS: usize = 4;
const BLOCK_COLOURS: [&str; MOST_BLOCKS] = ["blue", "orange", "green"];

const LEFT: f64 = 74.0;
const CELL: f64 = 23.7;
/// The middle of each row.
const BLOCKS_Y: f64 = 11.0;
const THREADS_Y: f64 = 31.0;
const IDS_Y: f64 = 51.0;
const ELEMENTS_Y: f64 = 126.0;
const WRITERS_Y: f64 = 146.0;
const KEY_Y: f64 = 174.0;

pub fn guarded() -> Result<Figure> {
    let alt = "Threads above ten elements, with a line from each thread to the element that it \
               writes. Too few threads leave elements untouched, and too many leave threads idle.";
    figure(&["add_grid"], (3, 4), alt)
}

pub fn grid_stride() -> Result<Figure> {
    let alt = "Threads above ten elements, with a line from each thread to the elements that it \
               writes. With a grid-stride loop, every grid writes each element exactly once.";
    figure(&["add_stride", "add_grid"], (2, 2), alt)
}

fn figure(kernels: &[&str], opening: (usize, usize), alt: &str) -> Result<Figure> {
    let mut tracer = Tracer::start()?;
    let has_menu = kernels.len() > 1;
    let grids = (1..=MOST_BLOCKS).flat_map(|b| (1..=MOST_THREADS).map(move |t| (b, t)));
    let mut scenes = Vec::new();
    for (choice, kernel) in kernels.iter().enumerate() {
        for (blocks, threads) in grids.clone() {
            let launch = add::trace(&mut tracer, kernel, (blocks, threads), ELEMENTS)?;
            let work = Work::read(&launch)?;
            let should_cover = *kernel == "add_stride" || blocks * threads >= ELEMENTS;
            ensure!(
                work.untouched().is_empty() == should_cover,
                "{kernel}, on {blocks} × {threads} threads, does not do what the page says"
            );
            let menu = has_menu.then_some(choice);
            let values = menu.into_iter().chain([blocks, threads]).collect();
            scenes.push(Scene::single(values, work.draw(), work.describe()?));
        }
    }
    let names = kernels.iter().map(|&name| name.into()).collect();
    let mut controls = Vec::from_iter(has_menu.then_some(Control::Menu("Kernel", names, 0)));
    controls.push(Control::Slider("Blocks", MOST_BLOCKS, opening.0));
    controls.push(Control::Slider(
        "Threads in a block",
        MOST_THREADS,
        opening.1,
    ));
    Ok(Figure {
        caption: format!(
            "The stores to `c`, traced on the emulator in {} launches, one for each setting.",
            scenes.len()
        ),
        picture: Picture::Interactive(Interactive { controls, scenes }),
        height: KEY_Y + 10.0,
        alt: alt.into(),
    })
}

/// Who wrote what, in one launch.
struct Work {
    blocks: usize,
    threads: usize,
    /// For each element, the global id of the thread that stored it.
    writers: [Option<usize>; ELEMENTS],
}

impl Work {
    fn read(launch: &Launch) -> Result<Self> {
        let (blocks, threads) = (launch.grid[0], launch.block[0]);
        let mut writers = [None; ELEMENTS];
        for store in launch.only(Space::Global, Action::Store) {
            for touch in store.touches() {
                let earlier = writers[touch.element].replace(store.block * threads + touch.thread);
                ensure!(earlier.is_none(), "c[{}] is written twice", touch.element);
            }
        }
        Ok(Self {
            blocks,
            threads,
            writers,
        })
    }

    fn written_by(&self, writer: Option<usize>) -> Vec<usize> {
        ((0..ELEMENTS).filter(|&element| self.writers[element] == writer)).collect()
    }

    fn untouched(&self) -> Vec<usize> {
        self.written_by(None)
    }

    fn idle(&self) -> Vec<usize> {
        let ids = 0..self.blocks * self.threads;
        ids.filter(|&id| self.written_by(Some(id)).is_empty())
            .collect()
    }

    fn describe(&self) -> Result<String> {
        let grid = [count(self.blocks, "block"), count(self.threads, "thread")].join(" of ");
        let (untouched, idle) = (self.untouched(), self.idle());
        let outcome = if !untouched.is_empty() {
            format!("nobody writes {}", span("element", &untouched)?)
        } else if !idle.is_empty() {
            let idle = span("thread", &idle)?;
            format!("every element is written, with {idle} idle")
        } else {
            let first = count(self.written_by(Some(0)).len(), "element");
            format!("every element is written, and thread 0 takes {first}")
        };
        Ok(format!("{grid}: {outcome}."))
    }

    fn draw(&self) -> Drawing {
        let mut drawing = Drawing::default();
        for (y, label) in [
            (BLOCKS_Y, "blockIdx.x"),
            (THREADS_Y, "threadIdx.x"),
            (IDS_Y, "global id"),
            (ELEMENTS_Y, "element"),
            (WRITERS_Y, "written by"),
        ] {
            drawing.text("end small", (LEFT - 4.0, y), label);
        }
        drawing.key("dashed", (LEFT, KEY_Y), "idle thread");
        drawing.key("dashed red", (LEFT + 110.0, KEY_Y), "× untouched element");
        self.draw_threads(&mut drawing);
        self.draw_elements(&mut drawing);
        drawing
    }

    fn draw_threads(&self, drawing: &mut Drawing) {
        let idle = self.idle();
        for (block, colour) in BLOCK_COLOURS.iter().enumerate().take(self.blocks) {
            let (look, first) = (format!("tint {colour}"), block * self.threads);
            cells(drawing, &look, (first, self.threads), BLOCKS_Y, block);
            for (thread, id) in (first..first + self.threads).enumerate() {
                drawing.text("small", (middle(id), THREADS_Y), thread);
                let look = if idle.contains(&id) { "dashed" } else { &look };
                cells(drawing, look, (id, 1), IDS_Y, id);
            }
        }
    }

    fn draw_elements(&self, drawing: &mut Drawing) {
        for (element, writer) in self.writers.iter().enumerate() {
            let below = (middle(element), WRITERS_Y);
            let Some(id) = *writer else {
                cells(drawing, "dashed red", (element, 1), ELEMENTS_Y, element);
                drawing.text("bold", below, "×");
                continue;
            };
            let colour = BLOCK_COLOURS[id / self.threads];
            let (from, to) = ((middle(id), IDS_Y + 9.0), (below.0, ELEMENTS_Y - 9.0));
            drawing.line(&format!("wire {colour}"), from, to);
            let look = format!("tint {colour}");
            cells(drawing, &look, (element, 1), ELEMENTS_Y, element);
            drawing.text("small", below, id);
        }
    }
}

fn middle(column: usize) -> f64 {
    LEFT + CELL * (column as f64 + 0.5)
}

/// A box with a number in it, which starts at one column and covers some.
fn cells(drawing: &mut Drawing, look: &str, (first, some): (usize, usize), y: f64, number: usize) {
    let (x, width) = (LEFT + CELL * first as f64, CELL * some as f64);
    drawing.cell(look, (x + 0.8, y - 9.0), (width - 1.6, 18.0), number);
}
