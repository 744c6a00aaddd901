//! The same CUDA C as other compilers and options translate it.
//!
//! That PTX is kept compressed in `variants/`, so these tests need no compiler. After editing a
//! source, run this once with NVRTC 12 on the loader's path and once with NVRTC 13, then record:
//!
//! ```text
//! cargo test -p deviceemu --test conformance -- --ignored refresh
//! ```

use std::fs::File;
use std::io::{Read, Write};

use cudarc::nvrtc::{self, CompileOptions};
use flate2::{read::GzDecoder, write::GzEncoder, Compression};

use crate::compiled::{self, Source, SOURCES};
use crate::{record, table};

/// A name, the major version of NVRTC, and its options.
const VARIANTS: [(&str, i32, &[&str]); 3] = [
    ("nvrtc13", 13, &["-arch=compute_75", "-lineinfo"]),
    ("debug", 12, &["-arch=compute_70", "-G"]),
    ("fast-math", 12, &["-arch=compute_70", "--use_fast_math"]),
];

/// Relative to the package, which is where cargo runs its tests.
fn path(source: &Source, variant: &str) -> String {
    format!(
        "tests/conformance/variants/{}.{variant}.ptx.gz",
        source.name
    )
}

fn stamp(source: &Source) -> String {
    format!(
        "// source {:016x}\n",
        record::digest(source.cuda.bytes().filter(|&byte| byte != b'\r'))
    )
}

pub fn unpacked(source: &Source, variant: &str) -> String {
    let (path, mut ptx) = (path(source, variant), String::new());
    GzDecoder::new(File::open(&path).unwrap())
        .read_to_string(&mut ptx)
        .unwrap();
    assert!(
        ptx.starts_with(&stamp(source)),
        "{path} is stale: see variants.rs and halves.rs"
    );
    ptx
}

pub fn pack(source: &Source, variant: &str, ptx: &str) {
    let file = File::create(path(source, variant)).unwrap();
    let mut file = GzEncoder::new(file, Compression::best());
    file.write_all((stamp(source) + ptx).as_bytes()).unwrap();
    file.finish().unwrap();
}

fn check(variant: &str) {
    table::group(variant, |record| {
        for source in &SOURCES {
            let ptx = unpacked(source, variant);
            compiled::answer(source, &ptx, variant == "fast-math", record);
        }
    });
}

#[test]
fn nvrtc13() {
    check("nvrtc13");
}

#[test]
fn debug() {
    check("debug");
}

#[test]
fn fast_math() {
    check("fast-math");
}

#[test]
#[ignore = "rewrites the files in variants/, and needs NVRTC"]
fn refresh() {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: both pointers are to live integers.
    unsafe { nvrtc::sys::nvrtcVersion(&mut major, &mut minor) }
        .result()
        .unwrap();
    for (variant, _, options) in VARIANTS.iter().filter(|variant| variant.1 == major) {
        for source in &SOURCES {
            let name = format!("{}.cu", source.name);
            let options = options.iter().map(ToString::to_string).collect();
            let options = CompileOptions {
                options,
                name: Some(name),
                ..Default::default()
            };
            let ptx = nvrtc::compile_ptx_with_opts(source.cuda, options)
                .unwrap()
                .to_src();
            let here = std::env::current_dir().unwrap().display().to_string();
            pack(source, variant, &ptx.replace(&here, "."));
        }
    }
}
