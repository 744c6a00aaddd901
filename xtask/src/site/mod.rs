//! `cargo xtask site`: the book, with all that it takes to edit and run kernels in its pages.

mod licences;
mod listings;
mod pages;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use book_repo::{process, Repo};
use clap::ArgMatches;

use crate::{cli, mdbook, playground, setup, test_all};

pub fn command() -> clap::Command {
    let measure = "Then measure its downloads and its times, in Chromium";
    clap::Command::new("site")
        .about("Build the book, with Run and Edit, into target/site")
        .arg(cli::flag("measure", measure))
}

pub fn run(repo: &Repo, args: &ArgMatches) -> Result<()> {
    let site = repo.display(&build(repo, &Tools::fetch(repo)?)?);
    if args.get_flag("measure") {
        return test_all::site::measure(repo);
    }
    println!("The site is in {site}. Any static server will do for it, such as:");
    println!("  python3 -m http.server --bind 127.0.0.1 --directory {site}");
    Ok(())
}

/// What the site is built with.
pub struct Tools {
    pub mdbook: PathBuf,
    rustc: PathBuf,
    clang: PathBuf,
    /// The `node_modules` with the editor and the bundler.
    packages: PathBuf,
}

impl Tools {
    /// Fetches those that are not here yet.
    pub fn fetch(repo: &Repo) -> Result<Self> {
        Ok(Self {
            packages: setup::page_packages(repo)?,
            clang: setup::wasm_clang(repo)?,
            mdbook: setup::mdbook(repo)?,
            rustc: playground::rustc(repo)?,
        })
    }
}

/// Builds the site, and says where it is.
pub fn build(repo: &Repo, tools: &Tools) -> Result<PathBuf> {
    let site = repo.path("target/site");
    let module = playground::build(repo, &tools.rustc)?;
    mdbook::build_into(repo, &tools.mdbook, &site)?;
    let bundled = write_scripts(repo, tools, &module, &site.join("playground"))?;
    licences::write(
        repo,
        &tools.packages,
        &Vec::from_iter(bundled.lines()),
        &site,
    )?;
    listings::write(repo, &site)?;
    // Whatever else goes into `playground/` is written here, since the pages get its hash.
    pages::mark(&site)?;
    Ok(site)
}

/// Writes the bundles, the packed modules, and the PTX of each kernel that a reader begins from.
/// Gives the npm packages that went into the bundles, one to a line.
fn write_scripts(repo: &Repo, tools: &Tools, module: &Path, folder: &Path) -> Result<String> {
    let mut node = Command::new("node");
    node.arg(repo.path(playground::FOLDER).join("build/main.js"));
    process::read(node.args([folder, module, &tools.clang, &tools.packages]))
}
