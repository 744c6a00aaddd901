//! The project's own commands. `cargo xtask help` lists them.
//!
//! This only reads a command line, and starts the crates and the programs that do the work. It links
//! none that builds a kernel or the emulator, so `setup` works even when those do not build.

// For a `println!` that does not panic on a closed pipe.
#[macro_use]
extern crate book_repo;

mod bench;
mod book;
mod cli;
mod dist;
mod exercise;
mod kernels;
mod mdbook;
mod playground;
mod setup;
mod test_all;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use book_repo::{driver, Repo};
use clap::Command;
use deviceemu_commands::{emulate, run};

fn main() -> ExitCode {
    deviceemu_commands::main(start)
}

fn commands() -> [Command; 10] {
    [
        exercise::command(),
        deviceemu_new::command(),
        run::command(),
        test_all::command(),
        setup::command(),
        kernels::command(),
        book::command(),
        emulate::command(),
        bench::command(),
        dist::command(),
    ]
}

fn start() -> Result<ExitCode> {
    let Some((command, args)) = cli::parse(commands(), env::args_os().collect())? else {
        return Ok(ExitCode::SUCCESS);
    };
    let (repo, args) = (&checkout(), &args);
    let toolkit = &|| driver::toolkit(repo);
    match command.as_str() {
        "exercise" => return exercise::run(repo, args),
        "new" => deviceemu_new::run(args, Some(repo.root()))?,
        "run" => return run::run(&Vec::from_iter(env::args_os().skip(2)), toolkit),
        "emulate" => return emulate::run(args, toolkit),
        "test-all" => test_all::run(repo, args)?,
        "setup" => setup::run(repo, args)?,
        "kernels" => kernels::run(repo, args)?,
        "book" => book::run(repo, args)?,
        "bench" => bench::run(repo, args)?,
        "dist" => dist::run(repo, args)?,
        _ => unreachable!("clap accepts only the commands that it was given"),
    }
    Ok(ExitCode::SUCCESS)
}

/// The folder above this package. `cargo xtask` says where that is now, should it have moved.
fn checkout() -> Repo {
    let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let mut folder = package.unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    folder.pop();
    Repo::new(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How a line is read: the command, and then each argument that was given, by name.
    fn reading(line: &str) -> String {
        let typed = ["xtask"].into_iter().chain(line.split(' ')).map(Into::into);
        let (mut text, args) = cli::parse(commands(), typed.collect()).unwrap().unwrap();
        let mut names: Vec<&str> = args.ids().map(|id| id.as_str()).collect();
        names.sort();
        for name in names.into_iter().filter(|&name| name != "action") {
            let values: Vec<_> = args.get_raw(name).into_iter().flatten().collect();
            if values != ["false"] {
                text += &format!(" {name}={}", values.join(",".as_ref()).display());
            }
        }
        text
    }

    /// Readers have these lines in their scripts and their notes.
    #[test]
    fn every_line_of_the_first_release_means_what_it_did() {
        for (line, meaning) in [
            ("exercise", "exercise"),
            ("exercise a", "exercise NAME=a"),
            ("exercise a --hint", "exercise NAME=a hint=true"),
            ("exercise --watch a", "exercise NAME=a watch=true"),
            ("exercise a --reset", "exercise NAME=a reset=true"),
            ("exercise --all --seed 7", "exercise all=true seed=7"),
            ("exercise --verify", "exercise verify=true"),
            ("exercise a --verify", "exercise NAME=a verify=true"),
            ("exercise --seed 1 a --seed 2", "exercise NAME=a seed=2"),
            ("test-all", "test-all"),
            ("test-all fmt ptx", "test-all words=fmt,ptx"),
            ("setup", "setup"),
            ("setup all", "setup words=all"),
            ("setup tsc mdbook", "setup words=tsc,mdbook"),
            ("kernels", "kernels"),
            ("kernels a.cu --check b", "kernels check=true words=a.cu,b"),
            ("book", "book"),
            ("book --check 04 --check", "book check=true words=04"),
            ("book --import -r.tar.gz", "book import=-r.tar.gz"),
            ("emulate -- ls -h", "emulate words=ls,-h"),
            ("emulate ls --help", "emulate words=ls,--help"),
            ("emulate -- a -- -b", "emulate words=a,--,-b"),
            ("emulate a -- -b", "emulate words=a,--,-b"),
            ("bench", "bench"),
            ("bench --rounds 3 dot", "bench words=--rounds,3,dot"),
            ("bench --import a.json", "bench import=a.json"),
            ("dist", "dist"),
            ("dist 04 -julia", "dist words=04,-julia"),
        ] {
            assert_eq!(reading(line), meaning, "{line}");
        }
    }
}
