//! Telling how a ladder went, as text or as one JSON object.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use anyhow::{bail, Result};
use serde_json::{json, Map, Value};

use crate::{describe, print, units, write_whole, Args, Device, Time};

/// A chapter's output. Text goes out as it is said; the ladder's table, or all of the JSON,
/// goes out in [`finish`](Self::finish).
#[derive(Debug)]
#[must_use = "call `finish`, which fails unless every run was verified"]
pub struct Report {
    json: bool,
    named: Option<String>,
    device: Value,
    runs: Vec<Run>,
    not_run: Vec<(String, String)>,
    result: Map<String, Value>,
}

/// One row of a report.
#[derive(Debug)]
pub struct Run {
    variant: String,
    time: Time,
    mistake: Option<String>,
    pub(crate) bytes: Option<u64>,
    pub(crate) operations: Option<u64>,
}

impl Report {
    /// Begins a report by naming the device.
    pub fn new(args: &Args, device: &Device) -> Result<Self> {
        let report = Self {
            json: args.switch("json"),
            named: args.named_variant().map(Into::into),
            device: json!({ "name": device.name, "emulated": device.emulated }),
            runs: Vec::new(),
            not_run: Vec::new(),
            result: Map::new(),
        };
        report.say(format!("Device: {}", device.name))?;
        Ok(report)
    }

    /// Prints a line or several, unless the output is JSON.
    pub fn say(&self, text: impl Display) -> Result<()> {
        if self.json {
            return Ok(());
        }
        print(text)
    }

    /// Records a variant's time, and how its output compared with the reference.
    pub fn ran(&mut self, variant: &str, time: Time, check: Result<()>) -> &mut Run {
        let mistake = check.err().map(|error| describe(&error));
        let index = self.runs.len();
        self.runs.push(Run {
            variant: variant.into(),
            time,
            mistake,
            bytes: None,
            operations: None,
        });
        &mut self.runs[index]
    }

    /// Records that a variant cannot run here. That is an error if `--variant` named it.
    pub fn not_run(&mut self, variant: &str, reason: impl Display) -> Result<()> {
        if self.named.as_deref() == Some(variant) {
            bail!("cannot run `{variant}`: {reason}");
        }
        self.not_run.push((variant.into(), reason.to_string()));
        Ok(())
    }

    /// Sets a field of the JSON's `result`.
    pub fn result(&mut self, key: &str, value: impl Into<Value>) {
        self.result.insert(key.into(), value.into());
    }

    /// Writes a file whole, says so, and adds it to `result.files`. It writes nothing if a run
    /// has failed its check.
    pub fn save(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if self.runs.iter().any(|run| run.mistake.is_some()) {
            return Ok(());
        }
        write_whole(path, write)?;
        if let Value::Array(files) = self.result.entry("files").or_insert(json!([])) {
            files.push(path.to_string_lossy().into());
        }
        self.say(format!("Wrote {}", path.display()))
    }

    /// Prints the ladder, and fails unless every run was verified.
    pub fn finish(self) -> Result<()> {
        if self.json {
            print(self.to_json())?;
        } else if !self.runs.is_empty() || !self.not_run.is_empty() {
            print(self.to_table())?;
        }
        let wrong = |run: &Run| {
            Some(format!(
                "`{}` is wrong: {}",
                run.variant,
                run.mistake.as_ref()?
            ))
        };
        let mistakes: Vec<_> = self.runs.iter().filter_map(wrong).collect();
        if !mistakes.is_empty() {
            bail!(mistakes.join("; "));
        }
        Ok(())
    }

    pub(crate) fn to_json(&self) -> Value {
        let runs: Vec<_> = self.runs.iter().map(Run::to_json).collect();
        let mut object = json!({ "device": self.device, "runs": runs, "result": self.result });
        if !self.not_run.is_empty() {
            let entry =
                |(variant, reason): &(_, _)| json!({ "variant": variant, "reason": reason });
            object["not_run"] = self.not_run.iter().map(entry).collect();
        }
        object
    }

    fn to_table(&self) -> String {
        let names = self.runs.iter().map(|run| &run.variant);
        let names = names.chain(self.not_run.iter().map(|(variant, _)| variant));
        let width = names.map(String::len).fold("variant".len(), usize::max);
        let mut table = format!("\n{:width$}  {:8}  {:>11}", "variant", "check", "time");
        for run in &self.runs {
            let check = if run.mistake.is_none() {
                "verified"
            } else {
                "WRONG"
            };
            let (ms, remark) = (units::figure(run.time.ms), run.remark());
            table += &format!("\n{:width$}  {check:8}  {ms:>8} ms{remark}", run.variant);
        }
        for (variant, reason) in &self.not_run {
            table += &format!("\n{variant:width$}  not run: {reason}");
        }
        if self.runs.iter().any(|run| run.time.emulated) {
            table += "\nAn emulated time says nothing about a GPU's.";
        }
        table
    }
}

impl Run {
    /// Says how many bytes the run moved, so that the report can give its rate.
    pub fn bytes(&mut self, bytes: u64) -> &mut Self {
        self.bytes = Some(bytes);
        self
    }

    /// Each rate that it has, in 10⁹ a second, with its unit and its name in JSON.
    fn rates(&self) -> impl Iterator<Item = (f64, &'static str, &'static str)> + '_ {
        let amounts = [
            (self.bytes, "GB/s", "gb_per_s"),
            (self.operations, "GFLOP/s", "gflop_per_s"),
        ];
        amounts.into_iter().filter_map(|(amount, unit, key)| {
            let rate = units::gb_per_s(amount?, self.time.ms);
            (rate.is_normal() && !self.time.emulated).then_some((rate, unit, key))
        })
    }

    fn remark(&self) -> String {
        if self.time.emulated {
            return "  emulated".into();
        }
        let show = |(rate, unit, _)| format!("  {:>8} {unit}", units::figure(rate));
        self.rates().map(show).collect()
    }

    fn to_json(&self) -> Value {
        let verified = self.mistake.is_none();
        let mut run = json!({ "variant": self.variant, "ms": self.time.ms, "verified": verified });
        for (rate, _, key) in self.rates() {
            run[key] = rate.into();
        }
        run
    }
}
