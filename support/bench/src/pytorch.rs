//! Peers that are PyTorch's operations, run by the GPU machine's `python3`.
//!
//! A job has a Python file with a function `peers`. That takes the job's inputs, by name, as
//! tensors on the GPU. It returns a dictionary from each peer's name to a function, which queues
//! the work and returns the result.
//!
//! `pytorch.py` loads that file, and writes a line: `ready` and the peers' names, or else why it
//! cannot start. It then answers a line that holds a name with the time of one run, and an empty
//! line by saving the last result. So [`Bench`] repeats these peers as it does our own kernels.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{ensure, Context, Result};
use cudarc::driver::CudaSlice;
use tempfile::TempDir;

use crate::bench::Bench;

/// The inputs of one job's peers.
pub struct Inputs {
    folder: TempDir,
    descriptions: Vec<String>,
}

impl Inputs {
    pub fn new() -> Result<Self> {
        Ok(Self {
            folder: tempfile::tempdir()?,
            descriptions: Vec::new(),
        })
    }

    /// Adds the argument `name` of `peers`. `kind` is PyTorch's name for a type, such as `float16`.
    pub fn with<T>(
        mut self,
        name: &str,
        kind: &str,
        shape: &[usize],
        data: &CudaSlice<T>,
    ) -> Result<Self> {
        // SAFETY: any bytes are valid as `u8`.
        let bytes = unsafe { data.transmute::<u8>(data.num_bytes()) };
        let bytes = data
            .stream()
            .clone_dtoh(&bytes.context("it is too short")?)?;
        let path = self.folder.path().join(format!("{name}.in"));
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        let shape = Vec::from_iter(shape.iter().map(usize::to_string)).join("x");
        self.descriptions.push(format!("{name}:{kind}:{shape}"));
        Ok(self)
    }

    /// Times each peer of the Python file `script`, and has `check` look at its result, as floats.
    /// Then it compares the variant `ours` with the first peer. Without PyTorch it says so, and the
    /// job goes without its peers.
    pub fn compare(
        self,
        bench: &mut Bench,
        script: &str,
        ours: &str,
        check: impl Fn(&[f32]) -> Result<()>,
    ) -> Result<()> {
        if bench.rehearsal {
            return Ok(());
        }
        let path = |name| self.folder.path().join(name);
        fs::write(path("serve.py"), include_str!("pytorch.py"))?;
        fs::write(path("job.py"), script)?;
        let mut command = Command::new("python3");
        command.arg(path("serve.py")).arg(self.folder.path());
        command.arg(bench.flush_bytes().to_string());
        let (mut python, names) = match Python::start(command.args(&self.descriptions))? {
            Ok(started) => started,
            Err(reason) => {
                book_lab::note(format!("PyTorch is not run: {reason}"));
                return Ok(());
            }
        };
        for name in &names {
            let timing = bench.repeat(name, || Ok(python.ask(name)?.parse()?))?;
            python.ask("")?;
            let bytes = fs::read(path("output"))?;
            fs::remove_file(path("output"))?;
            let floats = bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes);
            bench.keep(timing, check(&Vec::from_iter(floats)))?;
        }
        bench.compare(ours, names.first().context("the script has no peer")?)
    }
}

/// A running `pytorch.py`.
struct Python {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Python {
    /// The process and its peers' names, or the reason why this machine cannot run them. A script
    /// that fails in any other way is an error.
    fn start(command: &mut Command) -> Result<Result<(Self, Vec<String>), String>> {
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
            Ok(child) => child,
            Err(error) => return Ok(Err(format!("cannot start python3: {error}"))),
        };
        let answers = BufReader::new(child.stdout.take().context("no pipe")?);
        let mut python = Self { child, answers };
        let first = python.answer()?;
        Ok(match first.strip_prefix("ready\t") {
            Some(names) => Ok((python, names.split('\t').map(Into::into).collect())),
            None => Err(first),
        })
    }

    fn ask(&mut self, request: &str) -> Result<String> {
        writeln!(self.child.stdin.as_ref().context("no pipe")?, "{request}")?;
        self.answer()
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        let ended = self.answers.read_line(&mut line)? == 0;
        ensure!(!ended, "the Python script failed: its own words are above");
        Ok(line.trim_end().into())
    }
}

impl Drop for Python {
    /// Waiting closes its input, which ends it. The next job then has the GPU to itself.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn start(script: &str) -> Result<Result<(Python, Vec<String>), String>> {
        Python::start(Command::new("sh").args(["-c", script]))
    }

    #[test]
    fn peers_are_named_and_asked_until_the_script_fails() {
        let script = r"printf 'ready\tone\tand two\n'; read name; echo $name: 1.5; read name";
        let (mut python, names) = start(script).unwrap().unwrap();
        assert_eq!(names, ["one", "and two"]);
        assert_eq!(python.ask("one").unwrap(), "one: 1.5");
        assert!(python.ask("one").is_err());
    }

    #[test]
    fn a_missing_tool_is_a_reason_and_a_broken_script_is_an_error() {
        assert_eq!(start("echo no torch").unwrap().err().unwrap(), "no torch");
        let missing = Python::start(&mut Command::new("no-such-python")).unwrap();
        assert!(missing.err().unwrap().starts_with("cannot start python3: "));
        assert!(start("exit 1").is_err());
    }
}
