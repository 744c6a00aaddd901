//! The same CUDA C as clang compiles it, with the book's own prelude.
//!
//! Its maths library is not NVIDIA's, so a GPU's digests do not fit it. Each kernel is held to what
//! NVRTC's PTX gives on the emulator instead, which `compiled.rs` holds to the GPU.

use std::path::PathBuf;
use std::{env, fs};

use crate::compiled::{self, Source, SOURCES};
use crate::device::{self, Module};
use crate::inputs::{self, Row};
use crate::table::hex;

/// How far a maths function's results may be apart, in units of the last place.
#[derive(Clone, Copy)]
struct Tolerance {
    bits: u32,
    ulps: u64,
}

/// The inputs of a kernel, and for a maths function its tolerance.
fn case(form: &str, arguments: &[&str]) -> Option<(Vec<Row>, Option<Tolerance>)> {
    let (kind, bits) = match form {
        "KERNEL" | "KERNEL_WITH" => return Some((inputs::random_rows(&["b64"; 4], 256), None)),
        "PLAIN32" => return Some((inputs::random_rows(&["tame32"; 4], 256), None)),
        "PLAIN64" => return Some((inputs::random_rows(&["tame64"; 4], 256), None)),
        "F32" => ("f32", 32),
        "F64" => ("f64", 64),
        "TAME32" => ("tame32", 32),
        _ => return None,
    };
    let arity = arguments[1].parse().unwrap();
    // Most values of all are huge or tiny, so small ones get rows of their own.
    let mut rows = inputs::many(&vec![kind; arity]);
    rows.extend(inputs::random_rows(
        &vec![&*format!("tame{bits}"); arity],
        1024,
    ));
    let tolerance = Tolerance {
        bits,
        // Either library may be this far from the true value.
        ulps: 2 * arguments[2].parse::<u64>().unwrap(),
    };
    Some((rows, Some(tolerance)))
}

/// CUDA does not say which NaN a maths function gives, and counts infinity as the next number after
/// the largest.
fn agree(tolerance: Tolerance, expected: u64, got: u64) -> bool {
    let is_nan = |bits: u64| match tolerance.bits {
        32 => bits >> 32 == 0 && f32::from_bits(bits as u32).is_nan(),
        _ => f64::from_bits(bits).is_nan(),
    };
    match [expected, got].map(is_nan) {
        [false, false] => expected.abs_diff(got) <= tolerance.ulps,
        [a, b] => a && b,
    }
}

#[test]
#[ignore = "`cargo xtask test-all clang` makes its PTX"]
fn every_kernel_gives_what_it_gives_through_nvrtc() {
    let folder = PathBuf::from(env::var_os("CONFORMANCE_CLANG").expect("CONFORMANCE_CLANG"));
    let _context = device::open();
    let (mut mismatches, mut compared) = (Vec::new(), 0);
    let more = Source {
        name: "prelude",
        cuda: include_str!("variants/prelude.cu"),
        ptx: fs::read_to_string(folder.join("prelude.nvrtc.ptx"))
            .unwrap()
            .leak(),
    };
    for source in SOURCES.iter().chain([&more]) {
        let ptx = fs::read_to_string(folder.join(source.name).with_extension("ptx")).unwrap();
        assert!(
            !ptx.contains("NVIDIA"),
            "{}.ptx is not clang's",
            source.name
        );
        let modules = [source.ptx, &ptx].map(|ptx| Module::load(ptx).unwrap());
        // Which products are fused is a compiler's own choice, and maths.cu's plain kernels show it.
        // The translator chooses as NVRTC does. LLVM's back end also fuses into subtractions.
        let fuses_more = source.name == "maths" && ptx.contains("LLVM NVPTX Back-End");
        let is_comparable = |form: &str| !(fuses_more && form.starts_with("PLAIN"));
        for (form, arguments) in compiled::macros(source).filter(|it| is_comparable(it.0)) {
            let Some((rows, tolerance)) = case(form, &arguments) else {
                continue;
            };
            let kernel = format!("test_{}", arguments[0]);
            let run = |module: &Module| {
                module
                    .run(&kernel, &rows, &compiled::extra())
                    .expect(&kernel)
            };
            let [expected, got] = modules.each_ref().map(run);
            let differs = |&row: &usize| {
                let mut words = expected[row].into_iter().zip(got[row]);
                !words.all(|(e, g)| tolerance.map_or(e == g, |it| agree(it, e, g)))
            };
            let wrong: Vec<usize> = (0..rows.len()).filter(differs).collect();
            mismatches.extend(wrong.first().map(|&row| {
                let [inputs, expected, got] = [&rows[row][..], &expected[row], &got[row]].map(hex);
                let count = wrong.len();
                format!("{kernel}, in {count} rows: of {inputs}, expected {expected}, got {got}")
            }));
            compared += 1;
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert!(compared > 100, "only {compared} kernels were found");
}
