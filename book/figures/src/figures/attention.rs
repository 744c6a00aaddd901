//! Which scores the fused kernel works out, and how many bytes fusion saves.

use crate::draw::{Drawing, Figure};
use crate::trace::{Action, Space, Tracer};
use anyhow::{ensure, Result};
use book_lab::{Choice, Device};
use chapter_14_attention::attender::Attender;
use chapter_14_attention::{Inputs, Method, Shape, HEAD, VARIANTS};
use cudarc::driver::CudaStream;
use deviceemu::{profile::Profile, Recording};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Attends over one head.
fn launch(stream: &Arc<CudaStream>, method: Method, tokens: usize) -> Result<()> {
    let shape = Shape { heads: 1, tokens };
    let qkv = Inputs::telling(1, shape).upload(stream)?;
    Attender::new(stream, method, shape)?.attend(&qkv, &mut shape.output(stream)?)?;
    Ok(stream.synchronize()?)
}

pub fn causal() -> Result<Figure> {
    const TOKENS: usize = 197;
    const KEYS: usize = 16;
    let mut tracer = Tracer::start()?;
    launch(&tracer.stream, Method::Fused, TOKENS)?;
    let launch = tracer.take()?;

    let (mut d, scale) = (Drawing::default(), 1.3);
    let at = |key: usize, query: usize| (84.0 + scale * key as f64, 44.0 + scale * query as f64);
    let size = |keys: usize, queries: usize| (scale * keys as f64, scale * queries as f64);
    d.rect("faint", at(0, 0), size(TOKENS, TOKENS));
    for block in 0..launch.grid[0] {
        let rows = |argument: &str| {
            let loads = launch.only(Space::Global, Action::Load);
            let loads = loads.filter(|load| load.block == block && load.memory == argument);
            BTreeSet::from_iter(
                loads
                    .flat_map(|load| load.touches())
                    .map(|t| t.element / HEAD),
            )
        };
        let (queries, keys) = (rows("argument 1"), rows("argument 2"));
        let (first, end) = (64 * block, TOKENS.min(64 * block + 64));
        ensure!(
            queries.into_iter().eq(first..end) && keys.into_iter().eq(0..end),
            "block {block} does not load its own queries, and the keys up to the last of them"
        );
        let hue = ["blue", "orange"][block % 2];
        for from in (0..end).step_by(KEYS) {
            let tile = size(KEYS.min(end - from), end - first);
            d.rect(&format!("tint {hue}"), at(from, first), tile);
        }
        let label = (76.0, at(0, (first + end) / 2).1);
        d.text("end", label, format!("block {block}"));
    }
    d.line("wire thick", at(0, 0), at(TOKENS, TOKENS));
    d.text("", (at(TOKENS / 2, 0).0, 12.0), "keys");
    for key in [64, 128, 192] {
        d.text("small", (at(key, 0).0, 33.0), key);
    }
    d.text("end", (76.0, 33.0), "queries");
    d.text("", at(150, 30), "never worked out");
    let alt = "A square table of scores. Each block has a band of 64 rows, and covers it with \
               tiles from the left as far as the diagonal.";
    let caption = "The queries and keys that each block of `fused` loads, traced on the emulator, \
                   for 197 tokens. A block goes through its tiles from left to right. Scores above \
                   the diagonal are masked.";
    Ok(Figure::still(d, 308.0, alt, caption))
}

/// What the threads asked for, with no regard to sectors.
fn global_kib(profile: &Profile) -> f64 {
    let accesses = profile.lines.values().flat_map(|line| &line.accesses);
    let global = accesses.filter(|(traffic, _)| traffic.space == Space::Global);
    global.map(|(_, cost)| cost.bytes as f64 / 1024.0).sum()
}

pub fn traffic() -> Result<Figure> {
    const TOKENS: usize = 512;
    let stream = Device::open(Choice::Emu)?.ctx.default_stream();
    let (recording, mut rows) = (Recording::counts(), Vec::new());
    for variant in VARIANTS {
        let Some(method) = variant.how else { continue };
        launch(&stream, method, TOKENS)?;
        let launches = recording.take().launches;
        let kib = launches.iter().map(|each| global_kib(&each.profile));
        rows.push((variant.name, Vec::from_iter(kib)));
    }
    let total = |row: usize| rows[row].1.iter().sum::<f64>();
    let (most, fused) = (total(0), total(1));
    ensure!(most > 6.0 * fused, "fusion saves too little: {rows:?}");
    rows.push(("the least", vec![(4 * 2 * TOKENS * HEAD / 1024) as f64]));

    let mut d = Drawing::default();
    for (row, (name, parts)) in rows.iter().enumerate() {
        let (mut x, y) = (68.0, 8.0 + 32.0 * row as f64);
        d.text("end", (x - 8.0, y + 12.0), name);
        for (kib, kernel) in parts.iter().zip(["Q Kᵀ", "softmax", "× V"]) {
            let width = 222.0 * kib / most;
            match parts.len() {
                1 => d.rect("tint blue", (x, y), (width, 24.0)),
                _ => d.cell("tint orange", (x, y), (width, 24.0), kernel),
            }
            x += width;
        }
        let total = format!("{:.0} KiB", parts.iter().sum::<f64>());
        d.text("start", (x + 6.0, y + 12.0), total);
    }
    let alt = "Bars of bytes. The three kernels of scores move many times as much as any fused \
               kernel does.";
    let caption = "The bytes of global memory that each variant loads and stores, counted on the \
                   emulator, for one head of 512 tokens. The least is to read Q, K and V once, and \
                   write the output.";
    Ok(Figure::still(d, 168.0, alt, caption))
}
