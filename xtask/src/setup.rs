//! `cargo xtask setup`: fetches the tools that are not Rust crates into `.tools/`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{bail, Context, Result};
use book_compiler::fetch::{self, receipt, Check, Staging};
use book_compiler::{nvrtc, Clang, Nvrtc};
use book_repo::{files, process, Repo};
use clap::ArgMatches;

use crate::cli;

/// The release that is fetched. Any of the same series will do if it is already installed.
const MDBOOK: &str = "0.5.2";
const MDBOOK_SERIES: &str = "mdbook v0.5.";
const TYPESCRIPT: &str = "typescript@5.9.3";
const PLAYWRIGHT: [&str; 2] = ["playwright-core@1.64.1", "@types/node@20.19.43"];
const PYTHON_CHECKERS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];
/// clang, built for WebAssembly, and the hash that npm must find for its archive.
const WASM_CLANG: &str = "@yowasp/clang@22.0.0-git20695-13";
const WASM_CLANG_HASH: &str = "sha512-nNIUdoQKrttdSEvO7gpkgczB1fhRtiWEqxYNJHloD9EBf0HBu1bvcYnkTYTmUacXDItRGTFWnogWKnfSe+04Cg==";
/// CodeMirror, fflate and esbuild, with every package that they need.
const PAGE_PACKAGES: [&str; 16] = [
    "@codemirror/commands@6.11.2",
    "@codemirror/lang-cpp@6.0.3",
    "@codemirror/language@6.13.1",
    "@codemirror/state@6.7.6",
    "@codemirror/streamparser@6.0.0",
    "@codemirror/view@6.44.5",
    "@lezer/common@1.5.7",
    "@lezer/cpp@1.1.6",
    "@lezer/highlight@1.2.5",
    "@lezer/lr@1.4.14",
    "@marijn/find-cluster-break@1.0.4",
    "crelt@1.0.7",
    "esbuild@0.28.2",
    "fflate@0.8.4",
    "style-mod@4.1.5",
    "w3c-keyname@2.2.8",
];
const TOOLS: [&str; 7] = [
    "nvrtc",
    "nvcc",
    "mdbook",
    "tsc",
    "playwright",
    "mypy",
    "playground",
];

pub fn command() -> clap::Command {
    clap::Command::new("setup")
        .about("Fetch tools into .tools/, or check them and fetch again what is damaged")
        .arg(
            cli::words("TOOL").help(
                "nvrtc (the default), nvcc, mdbook, tsc, playwright, mypy, playground, or all",
            ),
        )
}

pub fn run(repo: &Repo, args: &ArgMatches) -> Result<()> {
    let words: Vec<String> = cli::words_of(args);
    let names: Vec<&str> = match &words[..] {
        // It cannot be fetched, so this only says whether it is there.
        [] if Clang::is_chosen() => {
            println!("clang is ready: {}", Clang::find()?.program().display());
            return Ok(());
        }
        [] => vec!["nvrtc"],
        [all] if all == "all" => TOOLS.into(),
        _ => words.iter().map(String::as_str).collect(),
    };
    let (tools, check) = (&repo.tools(), Check::Contents);
    sweep_old_downloads(tools);
    for name in names {
        let place = match name {
            "nvrtc" => {
                fetch::NVRTC.provide(tools, check)?;
                nvrtc(repo).map(|_| nvrtc::library_folder(tools))?
            }
            "nvcc" => (fetch::NVCC.provide(tools, check)).and_then(|_| fetch::nvcc(tools))?,
            "mdbook" => checked_mdbook(repo, check)?,
            "tsc" => npm(repo, "typescript", &[TYPESCRIPT], check).and_then(|_| tsc(repo))?,
            "playwright" => npm(repo, "playwright", &PLAYWRIGHT, check)?,
            "mypy" => pip(repo, "mypy", &PYTHON_CHECKERS, check)?,
            "playground" => {
                npm(repo, "editor", &PAGE_PACKAGES, check)?;
                checked_wasm_clang(repo, check)?
            }
            _ => bail!(
                "there is no tool `{name}`: choose {} or all",
                TOOLS.join(", ")
            ),
        };
        println!("{name} is ready: {}", repo.display(&place));
    }
    Ok(())
}

/// The first release downloaded into folders with such names, and Ctrl-C left them there.
fn sweep_old_downloads(tools: &Path) {
    for entry in fs::read_dir(tools).into_iter().flatten().flatten() {
        if files::name(&entry.path()).starts_with(".tmp") {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// NVRTC, from NVIDIA's wheel.
pub fn nvrtc(repo: &Repo) -> Result<Nvrtc> {
    Ok(fetch::nvrtc(&repo.tools())?)
}

/// The folder of a tool that is no wheel. `fill` makes it, and it then gets a receipt.
fn provide(
    repo: &Repo,
    name: &str,
    check: Check,
    suits: impl Fn(&Path) -> bool,
    fill: impl Fn(&Staging) -> book_compiler::Result<()>,
) -> Result<PathBuf> {
    let verify = |folder: &Path| {
        // The first release wrote no receipts. What it fetched serves until `setup` is run.
        if check == Check::Contents || folder.join(receipt::FILE).exists() {
            receipt::verify(folder, receipt::FILE, check)?;
        }
        let fault = || "it does not run, or is another version".into();
        suits(folder).then_some(()).ok_or_else(fault)
    };
    let fill = |staging: &Staging| fill(staging).and_then(|()| receipt::write(&staging.tool()));
    Ok(fetch::provide(&repo.tools(), name, &verify, &fill)?)
}

/// The mdBook program: one that is installed, else conda-forge's, else one built by cargo.
pub fn mdbook(repo: &Repo) -> Result<PathBuf> {
    checked_mdbook(repo, Check::Sizes)
}

fn checked_mdbook(repo: &Repo, check: Check) -> Result<PathBuf> {
    let program = |folder: &Path| folder.join(format!("bin/mdbook{EXE_SUFFIX}"));
    let runs = |program: &Path| {
        process::version(&mut Command::new(program)).is_some_and(|v| v.starts_with(MDBOOK_SERIES))
    };
    if !repo.tools().join("mdbook").exists() && runs("mdbook".as_ref()) {
        return Ok("mdbook".into());
    }
    let suits = |folder: &Path| runs(&program(folder));
    let folder = provide(repo, "mdbook", check, suits, |staging| {
        let folder = staging.tool();
        if process::version(&mut Command::new("micromamba")).is_some() {
            eprintln!("fetching mdBook {MDBOOK} from conda-forge");
            match staging.run(conda_forge(&folder).arg(format!("mdbook={MDBOOK}"))) {
                Ok(()) if suits(&folder) => return Ok(()),
                Ok(()) => eprintln!("conda-forge's mdBook does not run here"),
                Err(error) => eprintln!("{error}"),
            }
        }
        eprintln!("building mdBook {MDBOOK}, which takes some minutes");
        let install = ["install", "mdbook", "--locked", "--force", "--version"];
        staging.run(repo.cargo(install).args([MDBOOK, "--root"]).arg(&folder))
    })?;
    Ok(program(&folder))
}

/// A command that installs conda-forge's packages, which are still to be named, in `folder`.
pub fn conda_forge(folder: &Path) -> Command {
    let mut command = Command::new("micromamba");
    command.args(["create", "--quiet", "--yes", "--channel", "conda-forge"]);
    command.arg("--prefix").arg(folder);
    command
}

/// TypeScript's compiler, a script for `node`. It checks the types of the book's scripts.
pub fn tsc(repo: &Repo) -> Result<PathBuf> {
    let modules = npm(repo, "typescript", &[TYPESCRIPT], Check::Sizes)?;
    Ok(modules.join("typescript/bin/tsc"))
}

/// A `node_modules` with Playwright, which drives a browser, and Node.js's types.
pub fn playwright(repo: &Repo) -> Result<PathBuf> {
    npm(repo, "playwright", &PLAYWRIGHT, Check::Sizes)
}

/// A `node_modules` with the libraries of the site's pages, and their bundler.
pub fn page_packages(repo: &Repo) -> Result<PathBuf> {
    npm(repo, "editor", &PAGE_PACKAGES, Check::Sizes)
}

/// The npm package of clang for WebAssembly. Its `gen/bundle.js` exports `runLLVM`.
pub fn wasm_clang(repo: &Repo) -> Result<PathBuf> {
    checked_wasm_clang(repo, Check::Sizes)
}

fn checked_wasm_clang(repo: &Repo, check: Check) -> Result<PathBuf> {
    let modules = npm(repo, "playground", &[WASM_CLANG], check)?;
    // npm holds the archive to a hash, and writes that here. It must be the one that we know.
    let lock: serde_json::Value =
        serde_json::from_str(&files::read(&modules.join(".package-lock.json"))?)?;
    let mut packages = lock["packages"].as_object().into_iter().flatten();
    if !packages.any(|(_, package)| package["integrity"] == WASM_CLANG_HASH) {
        fs::remove_dir_all(repo.tools().join("playground"))?;
        bail!("npm's registry gave a {WASM_CLANG} whose hash is not {WASM_CLANG_HASH}");
    }
    Ok(modules.join("@yowasp/clang"))
}

/// A folder for `PYTHONPATH`, with ruff and mypy. They check the project's Python.
pub fn python_checkers(repo: &Repo) -> Result<PathBuf> {
    pip(repo, "mypy", &PYTHON_CHECKERS, Check::Sizes)
}

/// The `node_modules` of a folder in `.tools/` that has these packages.
fn npm(repo: &Repo, name: &str, packages: &[&str], check: Check) -> Result<PathBuf> {
    process::version(&mut Command::new("node")).context("there is no Node.js")?;
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let install = "install --loglevel=error --no-audit --no-fund --ignore-scripts --prefix";
    Ok(installed(repo, name, packages, check, (npm, install))?.join("node_modules"))
}

/// A folder in `.tools/` that has these Python packages, and those that they need.
fn pip(repo: &Repo, name: &str, packages: &[&str], check: Check) -> Result<PathBuf> {
    process::version(&mut Command::new("python3")).context("there is no python3")?;
    let install = "-m pip install --quiet --only-binary=:all: --target";
    installed(repo, name, packages, check, ("python3", install))
}

/// A folder in `.tools/` with these packages. `program` gets `words`, the folder and the packages.
fn installed(
    repo: &Repo,
    name: &str,
    packages: &[&str],
    check: Check,
    (program, words): (&str, &str),
) -> Result<PathBuf> {
    let (versions, list) = ("fetched.txt", packages.join(" "));
    let suits = |folder: &Path| fs::read_to_string(folder.join(versions)).is_ok_and(|v| v == list);
    provide(repo, name, check, suits, |staging| {
        eprintln!("fetching {list} with {program}");
        files::write(&staging.tool().join(versions), &list).map_err(|e| format!("{e:#}"))?;
        let mut install = Command::new(program);
        install.args(words.split(' ')).arg(staging.tool());
        staging.run(install.args(packages))
    })
}
