//! A table is one kernel's results on many rows of inputs. An exact table is recorded as a digest,
//! and an approximate one in full.

use std::path::PathBuf;
use std::{env, fs};

use cudarc::driver::DriverError;

use crate::common::isolate;
use crate::device::{self, Module};
use crate::inputs::Row;
use crate::record::{self, Record};

/// How far a floating-point result may lie from the GPU's. Meeting either bound is enough.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub bits: u32,
    pub ulps: u64,
    pub absolute: f64,
}

impl Tolerance {
    fn admits(self, expected: u64, got: u64) -> bool {
        let value = |bits: u64| match self.bits {
            32 => f64::from(f32::from_bits(bits as u32)),
            _ => f64::from_bits(bits),
        };
        let (x, y) = (value(expected), value(got));
        let same_sign = x.is_sign_negative() == y.is_sign_negative();
        let near = same_sign && expected.abs_diff(got) <= self.ulps;
        expected == got
            || (x.is_finite() && y.is_finite() && (near || (x - y).abs() < self.absolute))
    }
}

pub struct Table<'a> {
    pub name: &'a str,
    pub kernel: &'a str,
    pub rows: &'a [Row],
    /// How many of a row's words the kernel reads.
    pub arity: usize,
    /// The kernel's further parameters: see [`Module::run`].
    pub extra: [u64; 16],
    pub tolerance: Option<Tolerance>,
}

/// Runs a group of tables in a child process, against the record of that name.
pub fn group(name: &str, body: impl FnOnce(&mut Record)) {
    let child = isolate(name, &[], || {
        let _context = device::open();
        let mut record = Record::open(name);
        body(&mut record);
        record.finish();
    });
    if let Some(child) = child {
        assert!(child.success, "{}", child.stderr);
    }
}

impl Table<'_> {
    pub fn answer(&self, module: &Module, record: &mut Record) {
        self.answer_with(|| module.run(self.kernel, self.rows, &self.extra), record)
    }

    /// The same, for a kernel that is `run` in some other way.
    pub fn answer_with(
        &self,
        run: impl FnOnce() -> Result<Vec<[u64; 2]>, DriverError>,
        record: &mut Record,
    ) {
        if record::only().is_some_and(|part| !self.name.contains(&part)) {
            return;
        }
        let results = match run() {
            Ok(results) => results,
            Err(error) => return record.fail(self.name, &format!("{:?}", error.0)),
        };
        let dump = self.dump_path(&record.group);
        if let (Some(path), Some(_)) = (&dump, record::destination()) {
            let lines: String = results
                .iter()
                .enumerate()
                .map(|(i, r)| format!("{} -> {}\n", self.inputs(i), hex(r)))
                .collect();
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, lines).unwrap();
        }
        if let Some(tolerance) = self.tolerance {
            let firsts: Vec<u64> = results.iter().map(|result| result[0]).collect();
            record.judge(self.name, &hex(&firsts), |expected| {
                let expected: Vec<_> = words(expected).into_iter().map(|word| [word, 0]).collect();
                self.differences(&expected, &results, |e, g| tolerance.admits(e[0], g[0]))
            });
        } else {
            let bytes = results.iter().flatten().flat_map(|word| word.to_le_bytes());
            let answer = format!("{:016x}", record::digest(bytes));
            record.judge(self.name, &answer, |expected| {
                (expected != answer).then(|| {
                    let rows = dump.and_then(|path| {
                        self.differences(&read_dump(path)?, &results, |e, g| e == g)
                    });
                    rows.unwrap_or(format!(
                        "expected digest {expected}, got {answer} (CONFORMANCE_DUMP shows the rows)"
                    ))
                })
            });
        }
    }

    fn inputs(&self, row: usize) -> String {
        hex(&self.rows[row][..self.arity])
    }

    fn dump_path(&self, group: &str) -> Option<PathBuf> {
        let file = format!("{}.txt", self.name.replace([' ', '/'], "_"));
        env::var_os("CONFORMANCE_DUMP").map(|folder| PathBuf::from(folder).join(group).join(file))
    }

    fn differences(
        &self,
        expected: &[[u64; 2]],
        got: &[[u64; 2]],
        agree: impl Fn([u64; 2], [u64; 2]) -> bool,
    ) -> Option<String> {
        if expected.len() != got.len() {
            return Some(format!(
                "expected {} rows, got {}",
                expected.len(),
                got.len()
            ));
        }
        let wrong: Vec<usize> = (0..got.len())
            .filter(|&i| !agree(expected[i], got[i]))
            .collect();
        let shown = if record::only().is_some() { 40 } else { 3 };
        let rows: String = wrong
            .iter()
            .step_by(wrong.len().div_ceil(shown).max(1))
            .map(|&i| {
                format!(
                    "\n    row {i}, inputs {}: expected {}, got {}",
                    self.inputs(i),
                    hex(&expected[i]),
                    hex(&got[i])
                )
            })
            .collect();
        (!wrong.is_empty()).then(|| format!("{} of {} rows differ{rows}", wrong.len(), got.len()))
    }
}

fn read_dump(path: PathBuf) -> Option<Vec<[u64; 2]>> {
    let text = fs::read_to_string(path).ok()?;
    text.lines()
        .map(|line| words(line.split_once("->")?.1).try_into().ok())
        .collect()
}

pub fn hex(words: &[u64]) -> String {
    words
        .iter()
        .map(|word| format!("{word:x}"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn words(text: &str) -> Vec<u64> {
    text.split_whitespace()
        .map(|word| u64::from_str_radix(word, 16).unwrap())
        .collect()
}

#[test]
fn a_tolerance_refuses_what_lies_outside_it() {
    let two_ulps = Tolerance {
        bits: 32,
        ulps: 2,
        absolute: 0.0,
    };
    assert!(two_ulps.admits(0x3f80_0000, 0x3f7f_fffe));
    assert!(!two_ulps.admits(0x3f80_0000, 0x3f80_0003));
    assert!(!two_ulps.admits(0, 0x8000_0000));
    assert!(!two_ulps.admits(0x7f80_0000, 0x7f7f_ffff));
    assert!(!two_ulps.admits(0x7fff_ffff, 0x7fff_fffe));
}
