//! Prints one of the book's figures, as a block of HTML. `cargo xtask book` runs it from the
//! repository's root, for each of the `figures` of an `outputs.toml`.

mod diagrams;
mod draw;
mod figures;
mod trace;

use anyhow::{bail, Result};
use diagrams::{between, kernels, machine};
use draw::Figure;
use figures::{banks, coalescing, divergence, indexing, matmul, roofline, timeline, tree};
use std::process::ExitCode;

type Draw = fn() -> Result<Figure>;

const ALL: &[(&str, Draw)] = &[
    ("host-and-device", || Ok(machine::host_and_device())),
    ("hierarchy", || Ok(machine::hierarchy())),
    ("hardware", || Ok(machine::hardware())),
    ("indexing", indexing::guarded),
    ("grid-stride", indexing::grid_stride),
    ("coalescing", coalescing::figure),
    ("tiles", || Ok(kernels::tiles())),
    ("one-warp", divergence::one_warp),
    ("divergence", divergence::map),
    ("spaces", || Ok(machine::spaces())),
    ("tree", tree::whole),
    ("race", tree::with_races),
    ("ray", || Ok(kernels::ray())),
    ("events", || Ok(between::events())),
    ("pitch", || Ok(kernels::pitch())),
    ("halo", || Ok(kernels::halo())),
    ("banks", banks::figure),
    ("pinned", || Ok(between::pinned())),
    ("timeline", timeline::figure),
    ("mapped", || Ok(between::mapped())),
    ("shares", || Ok(between::shares())),
    ("doubling", figures::doubling::figure),
    ("look-back", figures::look_back::figure),
    ("splits", figures::splits::figure),
    ("product", || Ok(kernels::product())),
    ("roofline", roofline::figure),
    ("walk", matmul::walk),
    ("patch", matmul::patch),
    ("fragments", figures::tensor_cores::fragments),
    ("swizzle", figures::tensor_cores::swizzle),
    ("ring", || Ok(diagrams::ring::figure())),
    ("online", || Ok(diagrams::online::figure())),
    ("causal", figures::attention::causal),
    ("traffic", figures::attention::traffic),
    ("layer", || Ok(diagrams::layer::figure())),
];

fn main() -> ExitCode {
    book_lab::main(|| {
        let args: Vec<String> = std::env::args().skip(1).collect();
        let Some((name, draw)) = ALL.iter().find(|(name, _)| args == [*name]) else {
            let names: Vec<&str> = ALL.iter().map(|(name, _)| *name).collect();
            bail!("name one figure of these: {}", names.join(", "));
        };
        book_lab::print(draw()?.html(&format!("figure-{name}")).trim_end())
    })
}
