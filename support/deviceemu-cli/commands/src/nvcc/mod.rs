//! NVIDIA's nvcc, made to build for the emulator.

pub(crate) mod advice;
pub(crate) mod flags;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output, Stdio};
use std::{env, fs};

use anyhow::{ensure, Context, Result};
use book_compiler::{fetch, guard::Job};

use crate::files::{link, scratch_in};
use crate::toolkit::{prepend, Toolkit};

/// The hidden command that a toolkit's `bin/nvcc` gives the program which made it.
pub(crate) const COMMAND: &str = "--as-nvcc";
/// The runtime's structs and calls are those of this release of CUDA and the next.
const RELEASES: [u32; 2] = [12, 13];

/// A real nvcc.
pub(crate) struct Nvcc<'a> {
    pub program: PathBuf,
    toolkit: &'a Toolkit,
}

impl<'a> Nvcc<'a> {
    /// One that is installed, or else the one from NVIDIA's wheels.
    pub fn find(toolkit: &'a Toolkit) -> Result<Self> {
        let on_path = which::which_all("nvcc").into_iter().flatten();
        let mut installed = on_path.chain(["/usr/local/cuda/bin/nvcc".into()]);
        let program = match installed.find(|nvcc| !Toolkit::owns(nvcc) && suits(nvcc)) {
            // It finds its parts from the folder that it is called in.
            Some(installed) => installed.canonicalize()?,
            None => fetch::nvcc(&toolkit.tools)?,
        };
        link(&toolkit.folder.join("include"), &headers_of(&program))?;
        let nvcc = Self { program, toolkit };
        nvcc.add_empty_libraries().map(|()| nvcc)
    }

    /// The emulator has the device's runtime built in, and many a Makefile names libraries that it
    /// never uses. nvlink passes over an archive with no object in it, so each has an empty object.
    fn add_empty_libraries(&self) -> Result<()> {
        let empty = self.toolkit.archive("cudadevrt");
        if empty.exists() {
            return Ok(());
        }
        let scratch = scratch_in(&self.toolkit.folder)?;
        fs::write(scratch.path().join("empty.c"), "")?;
        let mut command = Command::new(&self.program);
        command.args(["-lib", "empty.c", "-o", "empty.a"]);
        call(command.current_dir(scratch.path()))?;
        let others = advice::BINARY_LIBRARIES.iter().map(|library| library.file);
        for name in others.chain(["culibos"]) {
            link(&self.toolkit.archive(name), &empty)?;
        }
        Ok(fs::rename(scratch.path().join("empty.a"), empty)?)
    }

    /// A command that does what nvcc does with `flags`, but for the emulator.
    pub fn command(&self, flags: &[OsString]) -> Result<Command> {
        let mut command = Command::new(&self.program);
        // Before the reader's own, so that these libraries are found and a `-g` wins.
        command.arg("-L").arg(self.toolkit.libraries());
        command.args(flags::for_emulator(flags));
        command.arg("-isystem").arg(self.toolkit.more_headers());
        prepend(&mut command, "LD_RUN_PATH", &[self.toolkit.libraries()])?;
        Ok(command)
    }
}

fn suits(nvcc: &Path) -> bool {
    let said = Command::new(nvcc).arg("--version").output();
    let said = said.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    said.is_ok_and(|said| {
        RELEASES
            .iter()
            .any(|release| said.contains(&format!("release {release}.")))
    })
}

/// Installers put them beside `bin`, and conda further down.
fn headers_of(nvcc: &Path) -> PathBuf {
    let top = nvcc.with_file_name("..");
    let targets = top
        .join("targets")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut folders = targets.map(|target| target.path().join("include"));
    folders.next().unwrap_or_else(|| top.join("include"))
}

/// What came of a command of nvcc's, with advice after its messages.
fn with_advice(output: io::Result<Output>) -> Result<Output> {
    let mut output = output.context("cannot start nvcc")?;
    // nvlink warns of `libcudart_static.a`, which is no archive here.
    let is_idle = |line: &&[u8]| line.starts_with(b"nvlink warning : Skipping incompatible");
    let lines = output.stderr.split_inclusive(|&byte| byte == b'\n');
    output.stderr = lines
        .filter(|line| !is_idle(line))
        .flatten()
        .copied()
        .collect();
    if !output.status.success() {
        for line in advice::on(&String::from_utf8_lossy(&output.stderr)) {
            writeln!(output.stderr, "help: {line}")?;
        }
    }
    Ok(output)
}

/// Standard input and standard output are the reader's program's, so nvcc gets neither.
pub(crate) fn call(command: &mut Command) -> Result<()> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let scratch = scratch_in(&env::temp_dir())?;
    let job = scratch.start(command.stdin(Stdio::null()));
    let output = with_advice(job.and_then(Job::output))?;
    drop(scratch);
    io::stderr().write_all(&[output.stdout, output.stderr].concat())?;
    ensure!(output.status.success(), "nvcc could not build the program");
    Ok(())
}

/// If this process was started by a toolkit's `bin/nvcc`, does nvcc's work.
pub fn stand_in() -> Option<Result<ExitCode>> {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let [command, folder, tools, flags @ ..] = &words[..] else {
        return None;
    };
    let (folder, tools) = (folder.into(), tools.into());
    (command == COMMAND).then(|| compile(&Toolkit { folder, tools }, flags))
}

fn compile(toolkit: &Toolkit, flags: &[OsString]) -> Result<ExitCode> {
    let mut command = Nvcc::find(toolkit)?.command(flags)?;
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit());
    let output = with_advice(command.output())?;
    io::stderr().write_all(&output.stderr)?;
    Ok(ExitCode::from(output.status.code().unwrap_or(1) as u8))
}
