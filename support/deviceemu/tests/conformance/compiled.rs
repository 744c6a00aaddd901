//! Ordinary CUDA C. The sources list their own kernels, one to each line that starts with a macro.

use std::collections::HashMap;

use crate::device::Module;
use crate::inputs;
use crate::record::Record;
use crate::table::{self, Table, Tolerance};

pub struct Source {
    pub name: &'static str,
    pub cuda: &'static str,
    pub ptx: &'static str,
}

macro_rules! source {
    ($name:literal) => {
        Source {
            name: $name,
            cuda: include_str!(concat!("../kernels/", $name, ".cu")),
            ptx: include_str!(concat!("../kernels/", $name, ".ptx")),
        }
    };
}

pub const SOURCES: [Source; 3] = [
    source!("language"),
    source!("cooperation"),
    source!("maths"),
];

/// The text of each kernel and function, by name.
fn functions(ptx: &str) -> HashMap<&str, String> {
    let mut functions: HashMap<&str, String> = HashMap::new();
    let mut name = "";
    for line in ptx.lines() {
        if line.starts_with('.') && (line.contains(".entry") || line.contains(".func")) {
            name = line
                .trim_end_matches(['(', ')', ' '])
                .rsplit(' ')
                .next()
                .unwrap();
        }
        functions.entry(name).or_default().extend([line, "\n"]);
    }
    functions
}

/// Whether a function, or one that it calls, holds an instruction that is not exactly specified.
fn is_approximate(functions: &HashMap<&str, String>, name: &str) -> bool {
    let text = &functions[name];
    let mut callees = text
        .lines()
        .filter_map(|line| line.trim().strip_suffix(','))
        .filter(|word| functions.contains_key(word));
    text.contains(".approx")
        || text.contains("div.full")
        || callees.any(|callee| is_approximate(functions, callee))
}

/// What the kernels with further parameters are given.
pub fn extra() -> [u64; 16] {
    std::array::from_fn(|i| 0x3ff1_2345_3f89_abcd_u64 + 0x1_0203_0004_0587 * i as u64)
}

/// The macro that starts each line, and its arguments.
pub fn macros(source: &Source) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let calls = source.cuda.lines().filter_map(|line| line.split_once('('));
    calls.map(|(form, rest)| (form, rest.split([',', ')']).map(str::trim).collect()))
}

/// Runs every kernel of `source`, as translated into `ptx`.
pub fn answer(source: &Source, ptx: &str, fast_math: bool, record: &mut Record) {
    let module = Module::load(ptx).unwrap();
    let functions = functions(ptx);
    let extra = extra();
    for (form, arguments) in macros(source) {
        let kernel = &format!("test_{}", arguments[0]);
        let (rows, arity, tolerance) = match form {
            "KERNEL" | "KERNEL_WITH" => (inputs::random_rows(&["b64"; 4], 256), 4, None),
            "PLAIN32" => (inputs::random_rows(&["tame32"; 4], 256), 4, None),
            "PLAIN64" => (inputs::random_rows(&["tame64"; 4], 256), 4, None),
            "F32" | "F64" | "TAME32" => {
                let bits = if form == "F64" { 64 } else { 32 };
                // The fast functions' errors are documented for small arguments only.
                let fast = form == "TAME32" || (fast_math && bits == 32);
                let kind = if fast {
                    "tame32".to_owned()
                } else {
                    form.to_lowercase()
                };
                let kinds = vec![kind.as_str(); arguments[1].parse().unwrap()];
                // Both the GPU and the emulator may be this far from the true value.
                let ulps = 2 * arguments[2].parse::<u64>().unwrap();
                let tolerance = match fast {
                    true => Tolerance {
                        bits,
                        ulps: ulps.max(16),
                        absolute: 2f64.powi(-20),
                    },
                    false => Tolerance {
                        bits,
                        ulps,
                        absolute: 0.0,
                    },
                };
                match tolerance.ulps > 0 && is_approximate(&functions, kernel) {
                    true => (inputs::few(&kinds), kinds.len(), Some(tolerance)),
                    false => (inputs::many(&kinds), kinds.len(), None),
                }
            }
            _ => continue,
        };
        let name = &format!("{} {}", source.name, arguments[0]);
        Table {
            name,
            kernel,
            rows: &rows,
            arity,
            extra,
            tolerance,
        }
        .answer(&module, record);
    }
}

#[test]
fn compiled() {
    table::group("compiled", |record| {
        for source in &SOURCES {
            answer(source, source.ptx, false, record);
        }
    });
}
