//! A teacher's exercise, whose cases are a [`Plan`] and whose right results are a reference kernel's.
//!
//! Only this file reads files or prints. The others need nothing but the emulator's core.

mod compare;
mod judge;
mod program;

use std::env;
use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result};
use book_plan::Plan;
use serde_json::json;

use crate::counts::Launch;
use crate::limits;
use crate::verdict::tell;
use judge::News;
use program::Program;

/// `book-checker` writes this for such an exercise, beside `reference.ptx`.
pub const PLAN: &str = "plan.json";

/// Tries the answer to the exercise `name` in every case, and holds the last to the limits.
pub fn check(name: &str) -> Result<()> {
    let seed = crate::seed()?;
    let read = |file: &str| fs::read_to_string(file).with_context(|| format!("cannot read {file}"));
    let plan: Plan = serde_json::from_str(&read(PLAN)?)?;
    let program = |ptx, file: String| -> Result<Program> {
        Ok(Program {
            ptx: read(ptx)?,
            source: read(&file).ok().map(|text| (file, text)),
        })
    };
    let reference = program("reference.ptx", "reference.cu".into())?;
    let answer = program("kernels.ptx", format!("{name}.cu"))?;
    let profile = judge::judge(&plan, &reference, &answer, seed, &mut announce)?;
    limits::hold(&[Launch(profile)])
}

fn announce(news: News) {
    match news {
        News::Case(title) => tell(json!({ "case": title })),
        News::Printed(text) => print!("{}", String::from_utf8_lossy(text)),
        News::Finding(finding) => {
            let (kind, [place, _]) = (finding.mistake.kind(), finding.mistake.places());
            println!("\n{}", finding.render(kind.severity(), false));
            // What the checker reads of the driver's report.
            let line = json!({
                "kind": kind.name(),
                "severity": kind.severity().name(),
                "message": finding.message().title,
                "line": place.map(|place| place.line().number),
            });
            let path = env::var_os("DEVICEEMU_REPORT").unwrap_or_default();
            let report = File::options().create(true).append(true).open(path);
            let _ = report.and_then(|mut report| writeln!(report, "{line}"));
        }
    }
}
