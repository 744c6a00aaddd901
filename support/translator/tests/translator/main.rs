//! Translates small pieces of LLVM IR, and runs them on the emulator. No clang is needed.
//!
//! Whole CUDA sources are tried by `cargo xtask test-all clang`.

mod control;
mod memory;
mod numbers;
mod refusals;

use book_translator::translate;
use deviceemu_core::finding::Kind;
use deviceemu_core::{Launch, Memory, Module, Options, Shape};

/// Each thread has this many words, at `%row`.
const WORDS: usize = 8;
type Row = [u64; WORDS];

/// A module with the kernel `k`, which starts in the block `entry` with `%row` set.
fn module(body: &str, others: &str) -> String {
    let lines = body.lines().map(str::trim);
    let indented =
        lines.map(|line| format!("{}{line}\n", if line.ends_with(':') { "" } else { "  " }));
    format!(
        "target triple = \"nvptx64-nvidia-cuda\"\n{others}\n\
         define ptx_kernel void @k(ptr %rows) {{\nentry:\n  \
         %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n  \
         %row = getelementptr [{WORDS} x i64], ptr %rows, i32 %thread\n{}  ret void\n}}\n",
        indented.collect::<String>()
    )
}

fn ptx(body: &str) -> String {
    translate(&module(body, "")).unwrap()
}

/// Runs a thread for each row. Gives the rows as they end, and the kinds of the findings.
fn outcome(ptx: &str, rows: &[Row]) -> (Vec<Row>, Vec<Kind>) {
    let memory = &mut Memory::default();
    let module = Module::load(memory, ptx, &[]).unwrap_or_else(|error| panic!("{error}\n{ptx}"));
    let (kernel, buffer) = (
        module.kernel("k").unwrap(),
        memory.upload(rows.as_flattened()).unwrap(),
    );
    let launch = Launch::new(
        &kernel,
        Shape::linear(1, rows.len() as u32),
        &[buffer.base.into()],
    );
    let launch = launch.unwrap_or_else(|error| panic!("{error}\n{ptx}"));
    let findings = launch.run(memory, Options::default()).findings;
    let words = buffer.to_vec::<u64>();
    (
        words
            .chunks(WORDS)
            .map(|row| row.try_into().unwrap())
            .collect(),
        findings.iter().map(|found| found.mistake.kind()).collect(),
    )
}

/// The same, for a kernel that makes no mistake.
fn run(ptx: &str, rows: &[Row]) -> Vec<Row> {
    let (rows, findings) = outcome(ptx, rows);
    assert_eq!(findings, [], "{ptx}");
    rows
}
