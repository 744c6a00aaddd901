//! The steps of `test-all`. Each gets its tools, or says that it is skipped, and starts one check.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use book_checker::{catalogue, verify};
use book_compiler::committed;
use book_repo::{files, process, Mode, Repo};

use super::{browser, clients, install};
use crate::{kernels, mdbook, setup};

type Step = (&'static str, fn(&Repo) -> Result<()>);

pub const STEPS: [Step; 15] = [
    ("fmt", format),
    ("ptx", ptx),
    ("clippy", clippy),
    ("tests", tests),
    ("wasm", wasm),
    ("kernel-edits", kernel_edits),
    ("exercises", exercises),
    ("outputs", outputs),
    ("mdbook", |repo| built_book(repo).map(drop)),
    ("links", links),
    ("scripts", scripts),
    ("browser", in_browser),
    ("install", installs),
    ("own-crate", own_crate),
    ("cudarc", cudarc_tests),
];

/// Marks an error as the lack of a tool, not a fault of the project.
#[derive(Debug)]
pub struct Skipped(&'static str);

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

fn format(repo: &Repo) -> Result<()> {
    process::version(&mut repo.cargo(["fmt"]))
        .context(Skipped("run `rustup component add rustfmt`"))?;
    process::run(&mut repo.cargo(["fmt", "--all", "--check"]))?;
    // Only a generated file names these, and rustfmt does not follow `include!`.
    let mut sources = Vec::new();
    for exercise in catalogue::all(repo)? {
        sources.extend(files::entries(&exercise.folder)?);
    }
    sources.retain(|path| files::has_extension(path, "rs"));
    process::run(
        repo.cargo(["fmt", "-p", "book-exercises", "--check", "--"])
            .args(sources),
    )
}

fn ptx(repo: &Repo) -> Result<()> {
    let nvrtc = setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    kernels::refresh(repo, &nvrtc, &kernels::all_sources(repo)?, Mode::Check)?;
    let comparable = committed::is_reproducible_here();
    (comparable.then_some(())).context(Skipped("another NVRTC, so only hashes were compared"))
}

/// skeptic asks cargo about every crate in the lock file, other systems' too.
fn fetch(repo: &Repo) -> Result<()> {
    process::run(&mut repo.cargo(["fetch", "--locked"]))
}

fn clippy(repo: &Repo) -> Result<()> {
    process::version(&mut repo.cargo(["clippy"]))
        .context(Skipped("run `rustup component add clippy`"))?;
    fetch(repo)?;
    process::run(
        repo.cargo(["clippy", "--workspace", "--all-targets"])
            .args(["--", "-D", "warnings"]),
    )
}

fn tests(repo: &Repo) -> Result<()> {
    fetch(repo)?;
    process::run(
        repo.cargo(["test", "--workspace", "--no-fail-fast"])
            .env("BOOK_DEVICE", "emu"),
    )
}

fn wasm(repo: &Repo) -> Result<()> {
    let rustc = setup::wasm_rustc(repo).context(Skipped("no Rust for WebAssembly"))?;
    process::run(
        repo.cargo(["build", "-p", "deviceemu-core", "--target", setup::WASM])
            .args(["--target-dir", "target/wasm"])
            .env("RUSTC", rustc),
    )
}

fn kernel_edits(repo: &Repo) -> Result<()> {
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    process::run(
        repo.cargo(["test", "--workspace", "--test", "kernel_edits"])
            .args(["--", "--ignored"]),
    )
}

fn exercises(repo: &Repo) -> Result<()> {
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    verify::run(repo, &catalogue::all(repo)?, None, None)?;
    process::run(
        repo.cargo(["test", "--workspace", "--test", "exercises"])
            .args(["--", "--ignored"]),
    )
}

fn needs_sh() -> Result<()> {
    let mut shell = Command::new("sh");
    (shell.args(["-c", ":"]).status()).context(Skipped("the pages' commands need `sh`"))?;
    Ok(())
}

fn outputs(repo: &Repo) -> Result<()> {
    needs_sh()?;
    book_outputs::refresh(repo, &[], Mode::Check)
}

fn built_book(repo: &Repo) -> Result<PathBuf> {
    let mdbook = setup::mdbook(repo).context(Skipped("no mdBook"))?;
    mdbook::build(repo, &mdbook)
}

fn links(repo: &Repo) -> Result<()> {
    book_links::check(repo.root(), &built_book(repo)?)
}

fn scripts(repo: &Repo) -> Result<()> {
    let tsc = setup::tsc(repo).context(Skipped("no TypeScript"))?;
    let check = |folder| {
        process::run((Command::new("node").arg(&tsc).arg("--project")).arg(repo.path(folder)))
    };
    check("book")?;
    setup::playwright(repo).context(Skipped("no Playwright"))?;
    check(browser::SCRIPTS)
}

fn in_browser(repo: &Repo) -> Result<()> {
    let tools = browser::Tools {
        browser: browser::find()?.context(Skipped(browser::MISSING))?,
        modules: setup::playwright(repo).context(Skipped("no Playwright"))?,
        mdbook: setup::mdbook(repo).context(Skipped("no mdBook"))?,
    };
    browser::check(repo, &tools, &mdbook::build(repo, &tools.mdbook)?)
}

fn installs(repo: &Repo) -> Result<()> {
    for tool in ["git", "tar"] {
        process::version(&mut Command::new(tool)).context(Skipped("it needs git and tar"))?;
    }
    let is_clone = repo.path(".git").exists();
    (is_clone.then_some(())).context(Skipped("this is not a git checkout"))?;
    fetch(repo)?;
    install::check(repo)
}

fn own_crate(repo: &Repo) -> Result<()> {
    needs_sh()?;
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    clients::own_crate(repo)
}

fn cudarc_tests(repo: &Repo) -> Result<()> {
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    fetch(repo)?;
    clients::cudarc(repo)
}
