//! The functions of `cuda_fp16.h` and `cuda_bf16.h`, as nvcc 13 compiles them for three targets.
//!
//! That PTX is kept compressed in `variants/`. After editing `variants/halves.cu`, run this with
//! `nvcc` on the path, and then record:
//!
//! ```text
//! cargo test -p deviceemu --test conformance -- --ignored recompile_halves
//! ```

use std::process::Command;

use crate::compiled::Source;
use crate::device::Module;
use crate::table::{self, Table, Tolerance};
use crate::{inputs, variants};

const SOURCE: Source = Source {
    name: "halves",
    cuda: include_str!("variants/halves.cu"),
    ptx: "",
};
const TARGETS: [u32; 3] = [75, 80, 90];
pub const ONE_PLACE: Tolerance = Tolerance {
    bits: 16,
    ulps: 1,
    absolute: 0.0,
};

fn check(ty: &str) {
    table::group(&format!("{ty}-header"), |record| {
        let pair = format!("{ty}x2");
        for target in TARGETS {
            let ptx = variants::unpacked(&SOURCE, &format!("{ty}-{target}"));
            let module = Module::load(&ptx).unwrap();
            for text in ptx.split(".entry ").skip(1) {
                let kernel = text.split_once('(').unwrap().0;
                let (kinds, function) = kernel.split_once("__").unwrap();
                let kind = |kind| match kind {
                    "t" => ty,
                    "p" => &pair,
                    other => other,
                };
                let kinds: Vec<&str> = kinds.split('_').map(kind).collect();
                // Only this function's error shows in many of its rounded results.
                let tolerance = (function == "tanh_approx").then_some(ONE_PLACE);
                let rows = &tolerance.map_or_else(|| inputs::many(&kinds), |_| inputs::few(&kinds));
                let name = &format!("{target} {kernel}");
                Table {
                    name,
                    kernel,
                    rows,
                    arity: kinds.len(),
                    extra: [0; 16],
                    tolerance,
                }
                .answer(&module, record);
            }
        }
    });
}

#[test]
fn f16() {
    check("f16");
}

#[test]
fn bf16() {
    check("bf16");
}

#[test]
#[ignore = "rewrites files in variants/, and needs nvcc"]
fn recompile_halves() {
    for (ty, define) in [("f16", "-UBRAIN"), ("bf16", "-DBRAIN")] {
        for target in TARGETS {
            let folder = tempfile::tempdir().unwrap();
            let output = folder.path().join("halves.ptx");
            let mut nvcc = Command::new("nvcc");
            nvcc.args(["-ptx", "-w", define, &format!("-arch=compute_{target}")]);
            nvcc.args(["tests/conformance/variants/halves.cu", "-o"])
                .arg(&output);
            assert!(nvcc.status().unwrap().success());
            let ptx = std::fs::read_to_string(output).unwrap();
            variants::pack(&SOURCE, &format!("{ty}-{target}"), &ptx);
        }
    }
}
