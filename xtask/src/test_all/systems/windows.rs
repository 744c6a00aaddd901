//! The `windows` step: does under wine what a reader does on Windows.
//!
//! Cargo, rustc, Python and NVRTC are those for Windows, and they work in a copy of the checkout.
//! Only Microsoft's build tools are not to be had. Rust's own linker stands in for theirs, with
//! mingw's lists of the system's functions, and our `runtime.rs`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io, thread};

use anyhow::{Context, Result};
use book_repo::{files, process, Repo};

use super::toolchain::{self, from_conda_forge, WINDOWS};
use super::{FILES, TESTS, TOUR};
use crate::test_all::install;
use crate::test_all::steps::{fetch, Skipped};

const RUST: &str = "1.93.1";
const PYTHON: &str = "3.14.6";
/// Where Debian keeps mingw's libraries, and those that Rust's programs ask for.
const MINGW: &str = "/usr/x86_64-w64-mingw32/lib";
const LIBRARIES: [&str; 6] = [
    "advapi32", "dbghelp", "kernel32", "ntdll", "userenv", "ws2_32",
];
/// What the linker adds to each of its commands. A library has no `main`, and calls none.
const LINK: &str = "-lldmingw /nodefaultlib /libpath:C:/sdk /alternatename:main=exit \
                    C:/sdk/runtime.obj C:/windows/system32/ucrtbase.dll C:/windows/system32/ntdll.dll";
/// A reader's folder may have such a name.
const CHECKOUT: &str = "my 书";

/// One wine machine: its folder, and its `PATH`.
struct Wine {
    prefix: PathBuf,
    path: String,
}

pub fn check(repo: &Repo) -> Result<()> {
    super::needs_x86_linux()?;
    (process::version(&mut Command::new("wine")).filter(|_| Path::new(MINGW).is_dir()))
        .context(Skipped("install wine, wine64 and mingw-w64-x86-64-dev"))?;
    let skipped = || Skipped("no Rust or Python for Windows");
    let rustc = toolchain::rustc(repo, &[WINDOWS]).with_context(skipped)?;
    let [rust, python] = tools(repo).with_context(skipped)?;
    fetch(repo)?;

    let wine = Wine {
        prefix: repo.path("target/wine/prefix"),
        path: format!(r"C:\sdk;{};{}", seen(&rust.join("bin")), seen(&python)),
    };
    fs::create_dir_all(&wine.prefix)?;
    process::run(wine.command("wineboot").arg("--init"))?;
    process::run(wine.command("wine").args(["winecfg", "-v", "win10"]))?;
    wine.install_build_tools(repo, &rustc, &rust)?;
    wine.copy_checkout(repo)?;
    wine.cargo(&TOUR)?;
    wine.cargo(&TESTS)
}

/// The folders of Rust and of Python.
fn tools(repo: &Repo) -> Result<[PathBuf; 2]> {
    let rust = [format!("rust={RUST}"), format!("rust-std-{WINDOWS}={RUST}")];
    let rust = from_conda_forge(
        repo,
        &format!("rust-windows-{RUST}"),
        &["--platform=win-64", "--no-deps", &rust[0], &rust[1]],
        &[
            "Library/bin/cargo.exe",
            &format!("Library/lib/rustlib/{WINDOWS}/lib"),
        ],
    )?;
    let python = from_conda_forge(
        repo,
        &format!("python-windows-{PYTHON}"),
        &["--platform=win-64", &format!("python={PYTHON}"), "pip"],
        &["python.exe", "Lib/site-packages/pip"],
    )?;
    Ok([rust.join("Library"), python])
}

/// A path of ours, as a program under wine sees it.
fn seen(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

/// Linux puts a program's heap at a random address, and Debian's wine does not first reserve those
/// that Windows fixes. A build starts so many programs that one may meet such a clash, and not start.
fn at_fixed_addresses(program: &str) -> Command {
    let fixed = |program| {
        let mut setarch = Command::new("setarch");
        setarch.args(["--addr-no-randomize", program]);
        setarch
    };
    // A container may forbid it.
    match process::version(&mut fixed("true")) {
        Some(_) => fixed(program),
        None => Command::new(program),
    }
}

impl Wine {
    fn drive(&self, path: &str) -> PathBuf {
        self.prefix.join("drive_c").join(path)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = at_fixed_addresses(program);
        process::forget_this_package(&mut command);
        command.env("WINEPREFIX", &self.prefix);
        command.env("WINEPATH", &self.path).envs([
            ("WINEDEBUG", "-all"),
            // No window offers to install .NET or to debug a crash, and no menu is changed.
            // Python does without the last, which calls a function that wine lacks.
            (
                "WINEDLLOVERRIDES",
                "mscoree,mshtml,winedbg.exe,winemenubuilder.exe,_wmi.pyd=",
            ),
            ("LC_ALL", "C.UTF-8"),
        ]);
        command
    }

    /// Runs cargo in the copy, on the crates that ours has downloaded.
    fn cargo(&self, args: &[&str]) -> Result<()> {
        let home = std::env::var_os("CARGO_HOME").context("start this with `cargo xtask`")?;
        let mut cargo = self.command("wine");
        cargo
            .arg("cargo")
            .args(args)
            .current_dir(self.drive(CHECKOUT));
        for name in [
            "CARGO",
            "CARGO_TARGET_DIR",
            "RUSTC",
            "RUSTC_WRAPPER",
            "RUSTFLAGS",
        ] {
            cargo.env_remove(name);
        }
        cargo.env("CARGO_HOME", seen(home.as_ref())).envs([
            // So that a tour that is skipped does not pass.
            ("CI", "true"),
            ("CARGO_NET_OFFLINE", "true"),
            ("CARGO_INCREMENTAL", "0"),
            ("_LINK_", LINK),
        ]);
        // Under wine, Python does not start if its output is a file.
        let (mut reader, writer) = io::pipe()?;
        let relay = thread::spawn(move || io::copy(&mut reader, &mut io::stdout()));
        cargo.stdout(writer.try_clone()?).stderr(writer);
        let outcome = process::run(cargo.stdin(Stdio::null()));
        // The pipe closes when wine's own processes have ended too, a few seconds later.
        drop(cargo);
        let _ = relay.join();
        outcome
    }

    /// Fills `C:\sdk`, with the help of a `rustc` of ours: the one for Windows cannot start yet.
    fn install_build_tools(&self, repo: &Repo, rustc: &Path, rust: &Path) -> Result<()> {
        let linker = rust.join(format!("lib/rustlib/{WINDOWS}/bin/rust-lld.exe"));
        files::copy(&linker, &self.drive("sdk/link.exe"))?;
        for name in LIBRARIES {
            let library = Path::new(MINGW).join(format!("lib{name}.a"));
            files::copy(&library, &self.drive(&format!("sdk/{name}.lib")))?;
        }
        // The libc crate asks for this, and nothing here uses what is in it.
        files::write(&self.drive("sdk/legacy_stdio_definitions.lib"), "!<arch>\n")?;

        let build = |source: &str, output: &str, args: &[&str]| {
            let mut rustc = Command::new(rustc);
            rustc.args(["--edition=2021", "--target", WINDOWS, "-O", "-Cpanic=abort"]);
            rustc.args(args).arg(repo.path(FILES).join(source));
            process::run(rustc.arg("-o").arg(self.drive(output)))
        };
        build(
            "runtime.rs",
            "sdk/runtime.obj",
            &["--crate-type=lib", "--emit=obj"],
        )?;
        build(
            "bcryptprimitives.rs",
            "windows/system32/bcryptprimitives.dll",
            &[
                "--crate-type=cdylib",
                "-Clinker=rust-lld",
                "-Clink-args=/noentry /nodefaultlib",
            ],
        )
    }

    /// Leaves alone the files that are up to date, so that cargo builds only what has changed.
    fn copy_checkout(&self, repo: &Repo) -> Result<()> {
        let (copy, list) = (self.drive(CHECKOUT), self.drive("copied.txt"));
        let sources = install::sources(repo).context(Skipped("this is not a git checkout"))?;
        for old in fs::read_to_string(&list).unwrap_or_default().lines() {
            if !sources.iter().any(|file| file == old) {
                let _ = fs::remove_file(copy.join(old));
            }
        }
        files::write(&list, sources.join("\n"))?;
        let settings = (
            repo.path(FILES).join("config.toml"),
            self.drive(".cargo/config.toml"),
        );
        let pairs = sources
            .iter()
            .map(|file| (repo.path(file), copy.join(file)));
        for (from, to) in pairs.chain([settings]) {
            if fs::read(&from).ok() != fs::read(&to).ok() {
                files::copy(&from, &to)?;
            }
        }
        Ok(())
    }
}
