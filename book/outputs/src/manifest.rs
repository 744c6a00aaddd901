//! `outputs.toml`: what a folder of pages shows of real runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{ensure, Context, Result};
use book_repo::{files, Repo};
use serde::Deserialize;

/// One folder's `outputs.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The folder of pages that it is in.
    #[serde(skip)]
    pub folder: PathBuf,
    format: u32,
    /// The chapter's arguments for each run under compute-sanitizer.
    #[serde(default)]
    pub sanitize: Vec<String>,
    /// What `book-figures` is to draw. Each becomes `outputs/NAME.figure`.
    #[serde(default)]
    pub figures: Vec<String>,
    /// The commands.
    #[serde(default, rename = "run")]
    pub runs: Vec<Run>,
    /// The kernels whose PTX is shown.
    #[serde(default)]
    pub ptx: Vec<Ptx>,
    /// The runs that a listing's Run button repeats.
    #[serde(default, rename = "replay")]
    pub replays: Vec<Replay>,
    /// For each listing that cannot run in a page, as `FILE.cu:ANCHOR`, a sentence that says why.
    #[serde(default)]
    pub terminal_only: BTreeMap<String, String>,
}

/// A small run of the chapter's program, which is recorded when the site is built.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    /// As for a [`Run`].
    pub command: String,
    /// The kind of mistake that it makes on purpose, such as `race`.
    pub finding: Option<String>,
    /// The kernels to keep, if it climbs a ladder and only one variant is wanted.
    pub kernels: Option<Vec<String>>,
    /// How to draw its last download.
    pub picture: Option<book_recording::Picture>,
}

/// A command, whose output becomes `outputs/NAME.txt`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// The name of its output.
    pub name: String,
    /// One line of `sh`, as the reader types it at the repository's root.
    pub command: String,
    /// Files that it writes, to keep in `outputs/`.
    #[serde(default)]
    pub files: Vec<String>,
    /// It is meant to exit with an error.
    #[serde(default)]
    pub fails: bool,
    /// On lines that hold one of these, the numbers may differ from run to run.
    #[serde(default)]
    pub varies: Vec<String>,
    /// Only a GPU can show it, so it is recorded there and imported.
    #[serde(default)]
    pub gpu: bool,
}

/// One kernel's PTX, which becomes `outputs/NAME.ptx`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ptx {
    /// The name of its output.
    pub name: String,
    /// The committed PTX, from the repository's root.
    pub file: String,
    /// The kernel's name.
    pub kernel: String,
}

/// A program that a command starts with `cargo run`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Program<'a> {
    /// What follows `-p`.
    pub package: &'a str,
    /// What follows `--example`. Without one, it is the package's binary.
    pub example: Option<&'a str>,
}

impl Manifest {
    /// The manifests of the folders in `book/src`, and of `book/src` itself.
    pub fn all(repo: &Repo) -> Result<Vec<Self>> {
        let paths = files::under(&repo.path("book/src"))?;
        (paths.iter().filter(|path| path.ends_with("outputs.toml")))
            .map(|path| Self::read(path).with_context(|| repo.display(path)))
            .collect()
    }

    fn read(path: &Path) -> Result<Self> {
        let mut manifest: Self = toml::from_str(&fs::read_to_string(path)?)?;
        manifest.folder = path.parent().unwrap_or(path).to_owned();
        ensure!(manifest.format == 1, "this xtask reads `format = 1` only");
        let mut seen = BTreeSet::new();
        for name in manifest.declared() {
            let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            ensure!(
                name.chars().all(plain) && !name.starts_with('.'),
                "`{name}`: a name has only letters, digits, `-`, `_` and `.`"
            );
            ensure!(seen.insert(name.clone()), "`{name}` would be written twice");
        }
        for Run { name, command, .. } in &manifest.runs {
            ensure!(!command.contains('\n'), "`{name}`: a command is one line");
        }
        Ok(manifest)
    }

    /// The name of its folder, such as `04-dot`.
    pub fn name(&self) -> String {
        files::name(&self.folder)
    }

    pub(crate) fn outputs(&self) -> PathBuf {
        self.folder.join("outputs")
    }

    /// The name of every file that it puts in `outputs/`.
    pub(crate) fn declared(&self) -> Vec<String> {
        let ptx = self.ptx.iter().map(|ptx| format!("{}.ptx", ptx.name));
        (self.runs.iter().map(Run::text_file))
            .chain(self.runs.iter().flat_map(|run| run.files.clone()))
            .chain(ptx)
            .chain(self.figures.iter().map(|name| format!("{name}.figure")))
            .collect()
    }
}

impl Run {
    /// One whose output is not kept.
    pub(crate) fn plain(command: &str) -> Self {
        Self {
            command: command.to_owned(),
            ..Self::default()
        }
    }

    pub(crate) fn text_file(&self) -> String {
        format!("{}.txt", self.name)
    }

    pub(crate) fn needs_nvcc(&self) -> bool {
        self.command.contains("cargo xtask run")
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let separates = |c: char| c.is_whitespace() || "|&;<>()=\"'".contains(c);
        (self.command.split(separates)).filter(|word| !word.is_empty())
    }

    /// What the command starts with `cargo run`.
    pub fn programs(&self) -> Vec<Program<'_>> {
        let words: Vec<&str> = self.words().collect();
        (words.split(|&word| word == "cargo").skip(1))
            .filter_map(|call| {
                let flags = call.split(|&word| word == "--").next()?;
                let after = |flag| Some(flags.windows(2).find(|pair| pair[0] == flag)?[1]);
                Some(Program {
                    package: after("-p")?,
                    example: after("--example"),
                })
            })
            .collect()
    }

    /// Copies the repository's files and folders that the command names to where it will run.
    pub(crate) fn copy_inputs(&self, repo: &Repo, scratch: &Path) -> Result<()> {
        fs::create_dir_all(scratch)?;
        for word in self.words() {
            let inside = (Path::new(word).components()).all(|c| matches!(c, Component::Normal(_)));
            let is_output = self.files.iter().any(|file| file == word);
            // A folder's name has a slash, since plain words such as `xtask` are folders too.
            let is_folder = word.contains('/') && repo.path(word).is_dir();
            if inside && !is_output && (is_folder || repo.path(word).is_file()) {
                files::copy(&repo.path(word), &scratch.join(word))?;
            }
        }
        Ok(())
    }

    pub(crate) fn check_exit(&self, succeeded: bool, output: &str) -> Result<()> {
        let outcome = if succeeded { "should fail" } else { "failed" };
        ensure!(
            succeeded != self.fails,
            "`{}` {outcome}:\n{output}",
            self.command
        );
        Ok(())
    }
}

impl Program<'_> {
    /// Where in `bin` the stand-in for cargo looks for it.
    pub fn place(&self, bin: &Path) -> PathBuf {
        match self.example {
            Some(example) => bin.join("examples").join(self.package).join(example),
            None => bin.join(self.package),
        }
    }
}
