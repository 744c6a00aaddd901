//! The steps of `test-all`. Each gets its tools, or says that it is skipped, and starts one check.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use book_checker::{catalogue, verify};
use book_compiler::{committed, fetch};
use book_repo::{files, process, Mode, Repo};
use deviceemu_commands::run;

use super::{browser, clang, clients, install, playground, python, site, systems, tour, workflows};
use crate::{kernels, mdbook, setup};

pub struct Step {
    pub name: &'static str,
    pub check: fn(&Repo) -> Result<()>,
    /// Whether it runs only with `--everything`, or by name.
    pub is_extra: bool,
}

pub const STEPS: &[Step] = &[
    // Together these take under 15 minutes on two cores, and need only what they fetch.
    usual("fmt", format),
    usual("ptx", ptx),
    usual("clippy", clippy),
    usual("tests", tests),
    usual("exercises", exercises),
    usual("outputs", outputs),
    usual("mdbook", |repo| built_book(repo).map(drop)),
    usual("links", links),
    // Each of these is slow, or needs a program that must be installed.
    extra("scripts", scripts),
    extra("python", python::check),
    extra("browser", in_browser),
    extra("kernel-edits", kernel_edits),
    extra("clang", clang::check),
    extra("programs", |repo| {
        whole_programs(repo, &["--skip", "libraries::"])
    }),
    extra("libraries", |repo| whole_programs(repo, &["libraries::"])),
    extra("install", installs),
    extra("own-crate", own_crate),
    extra("cudarc", cudarc_tests),
    extra("model", real_model),
    extra("workflows", workflows::check),
    extra("wasm", |repo| playground::build(repo).map(drop)),
    extra("playground", playground::check),
    extra("site", site::check),
    extra("type-check", systems::type_check),
    extra("tour", tour::check),
    extra("arm", systems::arm::check),
    extra("windows", systems::windows::check),
];

const fn usual(name: &'static str, check: fn(&Repo) -> Result<()>) -> Step {
    Step {
        name,
        check,
        is_extra: false,
    }
}

const fn extra(name: &'static str, check: fn(&Repo) -> Result<()>) -> Step {
    Step {
        is_extra: true,
        ..usual(name, check)
    }
}

/// Marks an error as the lack of a tool, not a fault of the project.
#[derive(Debug)]
pub struct Skipped(pub &'static str);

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
pub fn fetch(repo: &Repo) -> Result<()> {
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
        // That package builds the emulator a second time, and has steps of its own.
        repo.cargo(["test", "--workspace", "--exclude", "deviceemu-cli"])
            .arg("--no-fail-fast")
            .env("BOOK_DEVICE", "emu"),
    )
}

/// Runs those of the `deviceemu` command's tests that `filter` picks.
fn whole_programs(repo: &Repo, filter: &[&str]) -> Result<()> {
    (run::has_host_compiler().then_some(())).context(Skipped("it needs Linux and g++"))?;
    fetch::nvcc(&repo.tools()).context(Skipped("no nvcc"))?;
    let mut test = repo.cargo(["test", "--workspace", "--test", "programs"]);
    process::run(test.args(["--", "--include-ignored"]).args(filter))
}

fn kernel_edits(repo: &Repo) -> Result<()> {
    setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    process::run(
        repo.cargo(["test", "--workspace", "--test", "kernel_edits"])
            .args(["--", "--ignored", "--skip", "with_clang::"]),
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

fn real_model(repo: &Repo) -> Result<()> {
    let mut test = repo.cargo(["test", "--workspace", "--test", "language_model"]);
    process::run(test.args(["--", "--ignored", "real::"]))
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
    setup::page_packages(repo).context(Skipped("no CodeMirror"))?;
    setup::wasm_clang(repo).context(Skipped("no clang for WebAssembly"))?;
    check("book")?;
    setup::playwright(repo).context(Skipped("no Playwright"))?;
    check("book/playground/build")?;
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
