//! The rules that keep the workspace's packages apart.
#![cfg(unix)]

#[allow(dead_code)]
mod common;

use book_repo::files;
use common::{passes, repository};
use std::path::{Path, PathBuf};
use std::process::Command;

/// So `setup` works, and can say what is wrong, when they do not build.
#[test]
fn xtask_builds_no_kernel_and_no_emulator() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "-p", "xtask", "--prefix=none"]);
    let tree = passes(tree.current_dir(repository()));
    assert!(tree.contains("\nbook-checker "), "{tree}");
    for package in ["\nbook-kernels ", "\ndeviceemu ", "\ndeviceemu-core "] {
        assert!(!tree.contains(package), "{tree}");
    }
}

/// The folder of the package that a file is in.
fn package_of(file: &Path) -> PathBuf {
    let file = file.canonicalize().unwrap();
    let is_package = |folder: &&Path| folder.join("Cargo.toml").exists();
    file.ancestors().find(is_package).unwrap().to_owned()
}

#[test]
fn no_module_is_borrowed_from_another_package() {
    let mut sources = vec![repository().join("build.rs")];
    for folder in ["book", "chapters", "kernels", "support", "xtask"] {
        sources.extend(files::under(&repository().join(folder)).unwrap());
    }
    let readers_own = repository().join("book/exercises/work");
    sources.retain(|file| files::has_extension(file, "rs") && !file.starts_with(&readers_own));

    let mut seen = 0;
    for source in sources {
        for line in files::read(&source).unwrap().lines() {
            if let Some(path) = line.trim().strip_prefix("#[path = \"") {
                let module = source.with_file_name(path.trim_end_matches("\"]"));
                assert_eq!(package_of(&module), package_of(&source), "{source:?}");
                seen += 1;
            }
        }
    }
    assert!(seen > 0, "the search found no `#[path]` at all");
}
