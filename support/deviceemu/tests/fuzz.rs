//! Any text gives a module, or an error with its line: never a panic, an overflow of the stack,
//! or memory out of proportion. What decodes is also run, and must not harm the process.
//!
//! The texts are real PTX with pieces swapped, cut or repeated. `PROPTEST_CASES` asks for more.

use deviceemu_core::{Argument, Error, Kernel, Launch, Memory, Module, Options, Shape};
use proptest::prelude::*;
use proptest::sample::{select, Index};
use proptest::test_runner::{Config, RngSeed};

const SEEDS: [&str; 6] = [
    include_str!("kernels/advice_copies.ptx"),
    include_str!("kernels/advice_products.ptx"),
    include_str!("kernels/bad_meetings.ptx"),
    include_str!("kernels/calls.ptx"),
    include_str!("kernels/good_atomics.ptx"),
    include_str!("kernels/language.ptx"),
];
const ODD_WORDS: &str = "0 -1 1 31 33 64 4294967295 9223372036854775807 -9223372036854775808 0f7FC00000 1e999 _ { } ( ) [ ] | ! \
    pred u8 s8 b16 f16 f16x2 b64 f64 v2 v4 shared local param const wide hi sat cc mul add sub mov cvt setp bar call ret \" é";
const HEADER: &str = ".version 8.0\n.target sm_70\n.address_size 64\n";

/// Runs a kernel with every parameter pointing at one small buffer.
fn run(kernel: &Kernel, memory: &mut Memory) {
    let address = memory.allocate(256).unwrap().base.to_le_bytes();
    let argument = |bytes| Argument(address.into_iter().cycle().take(bytes).collect());
    let arguments: Vec<_> = kernel
        .parameters()
        .map(|span| argument(span.len()))
        .collect();
    let shape = Shape {
        dynamic_shared: 64,
        ..Shape::linear(2, 35)
    };
    let mut options = Options::default();
    options.budget = 20_000;
    options.footprints = true;
    options.profile = true;
    options.tracer = Some(&|_| {});
    if let Ok(launch) = Launch::new(kernel, shape, &arguments) {
        launch.run(memory, options);
    }
}

/// Returns whether it loaded.
fn survive(text: &str) -> bool {
    let mut memory = Memory::default();
    match Module::load(&mut memory, text, &[]) {
        Ok(module) => {
            module
                .kernel_names()
                .for_each(|name| run(&module.kernel(name).unwrap(), &mut memory));
            true
        }
        Err(Error::Ptx(error)) => {
            assert!(
                (1..=text.lines().count() + 1).contains(&(error.line as usize)),
                "{error}"
            );
            false
        }
        Err(error) => panic!("{error}"),
    }
}

/// Words and single signs, which join up to the text again.
fn pieces(text: &str) -> Vec<&str> {
    let in_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_%$".contains(byte) || !byte.is_ascii();
    let chunks = text.as_bytes().chunk_by(|a, b| {
        in_word(a) && in_word(b) || a.is_ascii_whitespace() && b.is_ascii_whitespace()
    });
    chunks
        .map(|chunk| std::str::from_utf8(chunk).unwrap())
        .collect()
}

/// The seed's declarations and functions, with just one of its kernels.
fn one_kernel<'a>(seed: &'a str, choose: impl Fn(&[&'a str]) -> &'a str) -> String {
    let parts: Vec<&str> = seed.split(".visible .entry").collect();
    format!("{}.visible .entry{}", parts[0], choose(&parts[1..]))
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn mutated_ptx(
        seed in select(&SEEDS[..]),
        kernel: Index,
        edits in prop::collection::vec((0..8u8, any::<Index>(), any::<Index>()), 1..5),
    ) {
        let text = one_kernel(seed, |kernels| *kernel.get(kernels));
        let (mut pieces, odd) = (pieces(&text), ODD_WORDS.split_whitespace().collect::<Vec<_>>());
        let body = pieces.iter().rposition(|&piece| piece == "entry").unwrap();
        for (kind, at, from) in edits {
            let start = if kind % 2 == 0 { body } else { 0 };
            let at = start + at.index(pieces.len() - start);
            let first = pieces[at].chars().next();
            let alike: Vec<&str> = pieces.iter().copied().filter(|other| other.chars().next() == first).collect();
            pieces[at] = match kind {
                0..4 => *from.get(&alike),
                4..6 => *from.get(&odd),
                6 => *from.get(&pieces),
                _ => "",
            };
        }
        survive(&pieces.concat());
    }

    #[test]
    fn any_text(text in "\\PC*") {
        prop_assert!(!survive(&text));
        survive(&format!("{HEADER}{text}"));
    }
}

fn kernel(body: &str) -> String {
    format!(
        "{HEADER}.entry k(.param .u64 p) {{ .reg .b32 r<9>; .reg .b64 w<9>; .reg .f32 f<9>; .reg .pred q; {body} }}"
    )
}

#[test]
fn the_seeds_load_and_run() {
    assert!(SEEDS.into_iter().all(survive));
    // Or else the mutations of them would never get past the parser.
    assert!(SEEDS
        .into_iter()
        .all(|seed| survive(&one_kernel(seed, |kernels| kernels[0]))));
}

#[test]
fn deep_and_huge_texts() {
    let many = 100_000;
    let loops: String = (0..many)
        .map(|i| format!("L{i}: add.u32 r1, r1, 1;"))
        .chain((0..many).rev().map(|i| format!("@q bra L{i};")))
        .collect();
    assert!(survive(&kernel(&loops)));
    assert!(survive(&kernel(
        ".reg .b64 big<4000000000000>; mov.u64 big3999999999999, 1;"
    )));
    assert!(survive(&format!(
        "{HEADER}.global .b8 a[1] = {}1{};",
        "{".repeat(many),
        "}".repeat(many)
    )));
    assert!(!survive(&kernel(&"{".repeat(many))));
    assert!(!survive(&kernel(&format!(
        "mov.b32 r1, {};",
        "[{(".repeat(many)
    ))));
    assert!(!survive(&kernel(".local .b8 big[4000000000];")));
    assert!(!survive(&format!(
        "{HEADER}.global .b8 a[4000000000][4000000000][4000000000];"
    )));
}

#[test]
fn odd_instructions() {
    for body in [
        "mul.f32 f1, f2, f3; add.f32 f4, f1, {f1};",
        "mul.f32 f1, f2, f3; sub.f32 q, f1, f2;",
        "ld.global.u32 {}, [w1];",
        "ld.param.u64 w1, [p+9223372036854775807];",
        "ld.global.u32 r1, [w1+-9223372036854775808];",
        "mov.b64 {r1, r2, r3}, w1;",
        "mov.b8 {r1}, r2;",
        "add.u64 r1, r2, r3; cvt.u64.u32 r1, w1; selp.b64 r1, r2, r3, q;",
        "mul.wide.u8 r1, r2, r3; mul.lo.pred q, q, q; shr.pred q, q, 1;",
        "bar.sync 99, 4294967295;",
        "bar.arrive 0; bar.sync 0, 0;",
        "shfl.sync.idx.b32 r1, r2, -1, -1, 0;",
        "L: bar.sync 0; bra L;",
        "L: bra L;",
        "call w1;",
        "T: .branchtargets T; brx.idx r1, T;",
        "atom.shared.cas.b8 r1, [r2], r3;",
    ] {
        survive(&kernel(body));
    }
}
