//! A step of `test-all`: an installed chapter, and the installed `deviceemu`, run when all that they
//! were built from is gone.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{ensure, Result};
use book_repo::{files, process, Repo};
use serde_json::Value;

const CHAPTER: &str = "chapter-07-histogram";
const LIBRARIES: [&str; 5] = [
    "book-compiler",
    "book-kernels",
    "book-lab",
    "deviceemu",
    "deviceemu-core",
];

pub fn check(repo: &Repo) -> Result<()> {
    let (work, installed) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let checkout = work.path().join("checkout");
    commit_a_copy(repo, &checkout)?;
    let home = work.path().join("cargo-home");
    let has_own_home = share_downloads(&home);

    // Both routes build unoptimised into one folder, so the dependencies are compiled once.
    let in_work = |args: &[&str]| {
        let mut command = repo.cargo(args.iter().copied());
        command.arg("--quiet").current_dir(work.path());
        command.env("CARGO_TARGET_DIR", work.path().join("target"));
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
        command.env("CARGO_INCREMENTAL", "0");
        command.envs(has_own_home.then_some(("CARGO_HOME", &home)));
        command
    };
    let install = |route: &str| {
        let mut command = in_work(&["install", "--debug"]);
        command.arg("--root").arg(installed.path().join(route));
        command.args(["--config", "profile.dev.package.deviceemu.opt-level=0"]);
        command.args(["--config", "profile.dev.package.deviceemu-core.opt-level=0"]);
        command
    };

    println!("installing {CHAPTER} from git");
    let url = format!("file://{}", checkout.display());
    process::run(install("git").args(["--locked", "--git", &url, CHAPTER]))?;
    process::run(install("git").args(["--locked", "--git", &url, "deviceemu-cli"]))?;

    println!("installing {CHAPTER} from its packages");
    let mut package = in_work(&["package", "--no-verify", "-p", CHAPTER]);
    package.args(LIBRARIES.iter().flat_map(|library| ["-p", library]));
    process::run(package.current_dir(&checkout))?;
    fs::remove_dir_all(&checkout)?;
    let unpack = |name: &str| -> Result<String> {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = format!("target/package/{folder}.crate");
        process::run((Command::new("tar").args(["-xzf", &archive])).current_dir(work.path()))?;
        Ok(folder)
    };
    let mut from_packages = install("packages");
    for library in LIBRARIES {
        let patch = format!("patch.crates-io.{library}.path='{}'", unpack(library)?);
        from_packages.args(["--config", &patch]);
    }
    process::run(from_packages.args(["--offline", "--path", &unpack(CHAPTER)?]))?;

    work.close()?;
    runs_a_program(repo, &installed.path().join("git"))?;
    ["git", "packages"]
        .iter()
        .try_for_each(|route| counts_a_file(&installed.path().join(route)))
}

fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    // A hook that runs the tests has these set to the real repository.
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        git.env_remove(name);
    }
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    git.args(["-c", "commit.gpgsign=false"]);
    process::read(git.args(args).current_dir(folder))
}

/// The files of the working tree that git does not ignore, from the root.
pub fn sources(repo: &Repo) -> Result<Vec<String>> {
    let listed = git(repo.root(), &["ls-files", "-coz", "--exclude-standard"])?;
    let files = listed.split('\0').filter(|file| repo.path(file).is_file());
    Ok(files.map(String::from).collect())
}

/// Makes a repository of the working tree, so that edits are tested before they are committed.
fn commit_a_copy(repo: &Repo, checkout: &Path) -> Result<()> {
    for file in sources(repo)? {
        files::copy(&repo.path(&file), &checkout.join(file))?;
    }
    git(checkout, &["init", "--quiet"])?;
    git(checkout, &["add", "--all"])?;
    git(checkout, &["commit", "--quiet", "--message=copy"]).map(drop)
}

/// Makes a cargo home with the user's settings and downloads, so that cargo's own clone of the
/// checkout goes away with the rest.
#[cfg(unix)]
fn share_downloads(home: &Path) -> bool {
    let users = std::env::var_os("CARGO_HOME").map(std::path::PathBuf::from);
    let link = |users: &Path, name| std::os::unix::fs::symlink(users.join(name), home.join(name));
    users.is_some_and(|users| {
        fs::create_dir(home).is_ok()
            && (["registry", "config.toml", "config"].into_iter())
                .all(|name| !users.join(name).exists() || link(&users, name).is_ok())
    })
}

#[cfg(not(unix))]
fn share_downloads(_: &Path) -> bool {
    false
}

/// The command fetches its own nvcc here, as it does for a reader, unless one is installed.
fn runs_a_program(repo: &Repo, folder: &Path) -> Result<()> {
    let deviceemu = |words: &[&str]| {
        let mut command = Command::new(folder.join("bin/deviceemu"));
        command
            .args(words)
            .env("DEVICEEMU_CACHE", folder.join("cache"));
        process::read(command.current_dir(folder))
    };
    deviceemu(&["new", "project", "--from", &repo.root().to_string_lossy()])?;
    ensure!(
        folder.join("project/Cargo.toml").exists(),
        "`new` made no crate"
    );
    if deviceemu_commands::run::has_host_compiler() {
        files::copy(
            &repo.path("book/src/own-code/programs/squares.cu"),
            &folder.join("squares.cu"),
        )?;
        let printed = deviceemu(&["run", "squares.cu"])?;
        ensure!(
            printed == "999 squared is 998001\n",
            "the program printed {printed:?}"
        );
    }
    Ok(())
}

fn counts_a_file(folder: &Path) -> Result<()> {
    fs::write(folder.join("input"), "abracadabra")?;
    let mut chapter = Command::new(folder.join("bin").join(CHAPTER));
    chapter.args(["--device", "emu", "--json", "input"]);
    let report: Value = serde_json::from_str(&process::read(chapter.current_dir(folder))?)?;
    let count = |byte: u8| &report["result"]["counts"][usize::from(byte)];
    ensure!(
        count(b'a') == 5 && count(b'b') == 2 && report["runs"][0]["verified"] == true,
        "the program in {} counts wrongly: {report}",
        folder.display()
    );
    Ok(())
}
