//! Reading the words after `run`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure, Result};

use crate::nvcc::flags::{is_one_of, take};

const SOURCES: [&str; 6] = ["cu", "cpp", "cc", "cxx", "c", "C"];
/// The word after one of these is its value, even if that is a source file's name.
const TAKE_A_FILE: [&str; 4] = ["-include", "--pre-include", "-D", "-I"];
/// These make nvcc stop before there is a program.
const NO_PROGRAM: [&str; 16] = [
    "-c",
    "--compile",
    "-dc",
    "--device-c",
    "-dlink",
    "-E",
    "-M",
    "-MM",
    "-ptx",
    "--ptx",
    "-cubin",
    "--cubin",
    "-fatbin",
    "-lib",
    "-shared",
    "--shared",
];
/// nvcc passes paths to its parts through a shell, which would act on these.
const SHELLS_OWN: [char; 4] = ['$', '`', '"', '\\'];

/// What to build, and how to run it.
pub struct Request {
    pub sources: Vec<PathBuf>,
    /// For nvcc. Object files and archives are among them.
    pub flags: Vec<OsString>,
    /// Where `-o` asks for the program.
    pub output: Option<PathBuf>,
    pub profile: bool,
    /// For the program.
    pub arguments: Vec<OsString>,
}

impl Request {
    pub fn read(words: &[OsString]) -> Result<Self> {
        let mut parts = words.splitn(2, |word| word == "--");
        let mut words = parts.next().unwrap_or_default().to_vec();
        let mut request = Self {
            sources: Vec::new(),
            flags: Vec::new(),
            output: take(&mut words, &["-o", "--output-file"])
                .pop()
                .map(Into::into),
            profile: false,
            arguments: parts.next().unwrap_or_default().to_vec(),
        };
        for word in words {
            request.add(word)?;
        }
        if request.sources.is_empty() {
            bail!(
                "name a file that ends in `.cu`: run FILE.cu... [NVCC FLAGS] [--profile] [-- ARGS]"
            );
        }
        if let Some(output) = request.output.as_ref().filter(|output| is_source(output)) {
            bail!(
                "`-o {}` would write the program over a source file",
                output.display()
            );
        }
        Ok(request)
    }

    fn add(&mut self, word: OsString) -> Result<()> {
        let is_value = (self.flags.last()).is_some_and(|flag| is_one_of(flag, &TAKE_A_FILE));
        if is_value {
            self.flags.push(word);
        } else if word == "--profile" {
            self.profile = true;
        } else if is_one_of(&word, &NO_PROGRAM) {
            let flag = word.display();
            bail!("`{flag}` builds no program to run: use `emulate -- nvcc {flag} ...` for that");
        } else if is_source(word.as_ref()) && !is_flag(&word) {
            check_source(word.as_ref())?;
            self.sources.push(word.into());
        } else if !is_one_of(&word, &["-run", "--run"]) {
            let is_nvccs =
                is_flag(&word) || self.flags.last().is_some_and(is_flag) || is_built(word.as_ref());
            ensure!(
                is_nvccs,
                "`{}` is no source file: the program's own arguments go after `--`",
                word.display()
            );
            self.flags.push(word);
        }
        Ok(())
    }
}

fn is_flag(word: &OsString) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

/// Whether it is an object file or a library.
pub fn is_built(path: &Path) -> bool {
    (path.extension()).is_some_and(|end| end == "o" || end == "a" || end == "so") && path.is_file()
}

fn is_source(path: &Path) -> bool {
    (path.extension()).is_some_and(|end| SOURCES.iter().any(|known| end == *known))
}

fn check_source(path: &Path) -> Result<()> {
    ensure!(path.is_file(), "there is no file {}", path.display());
    let whole = env::current_dir()?.join(path);
    if let Some(special) = whole
        .to_string_lossy()
        .chars()
        .find(|c| SHELLS_OWN.contains(c))
    {
        bail!(
            "nvcc cannot take a path with {special} in it: rename {}",
            whole.display()
        );
    }
    Ok(())
}
