//! Writes `licences.txt`: the licence of everything that the site carries.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{ensure, Context, Result};
use book_repo::{files, process, Repo};
use serde_json::Value;

use crate::test_all::toolchain::WASM;

/// For what has no licence file to copy.
const NOTICES: &str = "book/playground/build/NOTICES.txt";
/// Its package has none, so it is among the [`NOTICES`].
const CLANG: &str = "@yowasp/clang";

/// `bundled` names the packages of `node_modules` that the site's scripts hold.
pub fn write(repo: &Repo, node_modules: &Path, bundled: &[&str], site: &Path) -> Result<()> {
    let mut parts = vec![
        ("This book".to_owned(), repo.root().to_owned()),
        ("The fonts".to_owned(), repo.path("book/theme/fonts")),
    ];
    let packages = bundled.iter().filter(|&&name| name != CLANG);
    parts.extend(packages.map(|&name| (name.to_owned(), node_modules.join(name))));
    parts.extend(crates(repo)?);

    let mut text = files::read(&repo.path(NOTICES))?;
    for (name, folder) in parts {
        let mut licences = files::entries(&folder)?;
        licences.retain(|path| is_licence(&files::name(path)));
        ensure!(!licences.is_empty(), "{name} has no licence file to ship");
        // Some keep theirs in a folder.
        for folder in Vec::from_iter(licences.extract_if(.., |path| path.is_dir())) {
            licences.extend(files::entries(&folder)?);
        }
        for path in licences {
            let (file, licence) = (files::name(&path), files::read(&path)?);
            text += &format!("\n\n======== {name}: {file} ========\n\n{licence}");
        }
    }
    // The mark tells a browser that this is UTF-8, which a static server does not.
    files::write(&site.join("licences.txt"), format!("\u{feff}{text}"))
}

fn is_licence(file: &str) -> bool {
    let words = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
    words.iter().any(|word| file.to_uppercase().contains(word))
}

/// The name and the folder of each crate from a registry that is linked into the module.
fn crates(repo: &Repo) -> Result<Vec<(String, PathBuf)>> {
    let tree = "tree -p book-playground -e normal,no-proc-macro --prefix none --no-dedupe --target";
    let linked = process::read(repo.cargo(tree.split(' ')).arg(WASM))?;
    let metadata = ["metadata", "--format-version=1", "--filter-platform", WASM];
    let metadata: Value = serde_json::from_str(&process::read(&mut repo.cargo(metadata))?)?;
    let packages = metadata["packages"].as_array().context("no packages")?;
    let text = |package: &Value, key: &str| package[key].as_str().unwrap_or_default().to_owned();

    // The workspace's own have their folder after their version.
    let names = BTreeSet::from_iter(linked.lines().filter(|line| !line.contains('(')));
    let located = names.into_iter().map(|name| {
        let package = (packages.iter())
            .find(|each| format!("{} v{}", text(each, "name"), text(each, "version")) == name)
            .with_context(|| format!("cargo does not say where {name} is"))?;
        let manifest = PathBuf::from(text(package, "manifest_path"));
        Ok((name.to_owned(), manifest.with_file_name("")))
    });
    located.collect()
}
