//! The command `new`, which makes a crate for kernels of one's own from the files in `template/`.

#![warn(missing_docs)]

mod draft;
mod manifest;
mod origin;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use clap::{value_parser, Arg, ArgMatches, Command};

use draft::Draft;
use origin::Origin;

macro_rules! template {
    ($file:literal) => {
        include_str!(concat!("../template/", $file))
    };
}
use template;

/// Each file but the manifest: where it goes, and what it holds.
const FILES: [(&str, &str); 7] = [
    (".github/workflows/ci.yml", template!("ci.yml")),
    (".gitignore", template!("gitignore")),
    ("build.rs", template!("build.rs")),
    ("kernels/grid.cuh", template!("kernels/grid.cuh")),
    ("kernels/saxpy.cu", template!("kernels/saxpy.cu")),
    ("kernels/saxpy.ptx", template!("kernels/saxpy.ptx")),
    ("src/main.rs", template!("src/main.rs")),
];

/// The command's name, arguments and help.
pub fn command() -> Command {
    let folder = Arg::new("DIR")
        .help("A folder that is empty, or does not exist yet")
        .value_parser(value_parser!(PathBuf))
        .required(true);
    let from = Arg::new("from")
        .long("from")
        .value_name("PATH|URL")
        .help("The checkout or the git repository that the crate takes the emulator from");
    Command::new("new")
        .about("Make a crate for a kernel of your own")
        .args([folder, from])
}

/// Makes the crate. Without `--from` it takes the emulator from `checkout`, or if there is none,
/// from where cargo installed this program from.
pub fn run(args: &ArgMatches, checkout: Option<&Path>) -> Result<()> {
    let folder: &PathBuf = args.get_one("DIR").context("name a folder")?;
    let origin = match (args.get_one::<String>("from"), checkout) {
        (Some(typed), _) => Origin::typed(typed)?,
        (None, Some(checkout)) => Origin::checkout(checkout)?,
        (None, None) => (env::current_exe().ok())
            .and_then(|program| Origin::of_installed(&program))
            .context(
                "cannot tell where the emulator is: add `--from PATH` for a checkout of its \
                 repository, or `--from URL` for the repository itself",
            )?,
    };

    let mut draft = Draft::begin(folder)?;
    let name = manifest::package_name(&draft.name());
    for (file, text) in FILES {
        draft.write(file, &text.replace("\r\n", "\n"))?;
    }
    let package = manifest::package(&name, &origin);
    draft.write("Cargo.toml", &package)?;
    let workspace = manifest::workspace_that_lists(folder);
    if workspace.is_none() {
        draft.write("Cargo.toml", &manifest::standing_alone(&package))?;
        // Cargo keeps from this the versions that the emulator was tested with, and drops the rest.
        if let Some(Ok(lock)) = origin
            .folder()
            .map(|from| fs::read_to_string(from.join("Cargo.lock")))
        {
            draft.write("Cargo.lock", &lock)?;
        }
    }
    draft.keep();

    let mut said = format!("Made the crate `{name}` in {}.\n", folder.display());
    said += "Its kernel is kernels/saxpy.cu. In that folder, try `cargo run` and `cargo test`.\n";
    if origin.folder().is_some() {
        said += "It takes the emulator from this machine: .github/workflows/ci.yml says what CI needs.\n";
    }
    if let Some(root) = workspace {
        let (root, profiles) = (root.display(), manifest::PROFILES);
        said += &format!("It is a member of a workspace, so add this to {root}:\n{profiles}");
    }
    // The crate is made, even if this is a pipe whose reader has gone.
    let _ = io::stdout().write_all(said.as_bytes());
    Ok(())
}
