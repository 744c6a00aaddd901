//! What `new` writes. The step `own-crate` of `test-all` builds and runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

fn new(folder: &Path, from: Option<&str>) -> Result<()> {
    let mut words = vec!["new".as_ref(), folder.as_os_str()];
    words.extend(
        from.iter()
            .flat_map(|from| ["--from", from].map(std::ffi::OsStr::new)),
    );
    deviceemu_new::run(&deviceemu_new::command().try_get_matches_from(words)?, None)
}

const HERE: Option<&str> = Some(env!("CARGO_MANIFEST_DIR"));

fn manifest(folder: &Path) -> Result<toml::Table> {
    Ok(fs::read_to_string(folder.join("Cargo.toml"))?.parse()?)
}

#[track_caller]
fn cargo_accepts(folder: &Path) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(folder).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && log.is_empty(), "{log}");
}

#[test]
fn any_folder_gives_a_valid_name() -> Result<()> {
    let parent = tempfile::tempdir()?;
    for (folder, name) in [
        ("heat_map", "heat_map"),
        ("My first (CUDA) try", "my-first-cuda-try"),
        ("我的核函数", "my-kernels"),
        ("3d", "my-3d"),
        ("fn", "my-fn"),
        ("deep/er/build", "my-build"),
        ("deviceemu-core", "my-deviceemu-core"),
    ] {
        let folder = parent.path().join(folder);
        new(&folder, HERE)?;
        assert_eq!(manifest(&folder)?["package"]["name"].as_str(), Some(name));
        cargo_accepts(&folder);
    }
    Ok(())
}

#[test]
fn it_stands_alone_in_a_workspace_unless_that_lists_it() -> Result<()> {
    let root = tempfile::tempdir()?;
    let workspace = "[workspace]\nresolver = '2'\nmembers = ['crates/*']";
    fs::write(root.path().join("Cargo.toml"), workspace)?;
    for (folder, is_alone) in [("crates/listed", false), ("other", true)] {
        let folder = root.path().join(folder);
        new(&folder, HERE)?;
        assert_eq!(manifest(&folder)?.contains_key("profile"), is_alone);
        cargo_accepts(&folder);
        cargo_accepts(root.path());
    }
    Ok(())
}

#[test]
#[cfg(unix)]
fn a_path_or_a_url_stays_text() -> Result<()> {
    let parent = tempfile::tempdir()?;
    let checkout = parent
        .path()
        .canonicalize()?
        .join("a \"书\" \\n '@NAME@' #\t");
    let package = checkout.join("support/deviceemu-launch");
    fs::create_dir_all(&package)?;
    fs::write(package.join("Cargo.toml"), "")?;
    let url = "https://example.org/book.git";
    for (name, from, key, value) in [
        ("a", checkout.to_str(), "path", package.to_str()),
        ("b", Some(url), "git", Some(url)),
        (
            "c",
            Some("git@example.org:a/b"),
            "git",
            Some("ssh://git@example.org/a/b"),
        ),
    ] {
        let folder = parent.path().join(name);
        new(&folder, from)?;
        assert_eq!(
            manifest(&folder)?["dependencies"]["deviceemu-launch"][key].as_str(),
            value
        );
    }
    Ok(())
}

#[test]
fn a_refusal_says_why_and_changes_nothing() -> Result<()> {
    let parent = tempfile::tempdir()?;
    let path = |name| parent.path().join(name);
    fs::write(path(".hidden"), "mine")?;
    for (folder, from, words) in [
        (path(""), HERE, "is not empty"),
        (path(".hidden"), HERE, ".hidden"),
        (path(".hidden/inside"), HERE, "cannot make"),
        (path("a/.."), HERE, "is not empty"),
        (path("a"), None, "--from"),
        (path("a"), Some("nowhere"), "no folder and no URL"),
        (path("a"), parent.path().to_str(), "is no checkout"),
        (path("a"), Some("file:///nowhere"), "no repository"),
    ] {
        let error = format!("{:#}", new(&folder, from).unwrap_err());
        assert!(error.contains(words), "{error}");
        assert_eq!(fs::read_dir(parent.path())?.count(), 1);
    }
    assert_eq!(fs::read_to_string(path(".hidden"))?, "mine");
    Ok(())
}
