//! A download from a mirror of the hub that names a file's version only in answer to `HEAD`.
//! Python's library asks in that way. hf-hub does not, and so fails on such a mirror.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use book_lab::Progress;
use hf_hub::{Cache, Repo};

/// Saves what is at `url` in the cache, where hf-hub would have put it.
pub fn download(url: &str, name: &str, file: &str, cache: &Cache) -> Result<PathBuf> {
    let agent = ureq::builder().try_proxy_from_env(true);
    let agent = agent.timeout_read(Duration::from_secs(300)).build();
    let head = agent.head(url).call()?;
    // Each becomes part of a path.
    let header = |name| {
        let value = head
            .header(name)?
            .trim_start_matches("W/")
            .trim_matches('"');
        let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric());
        (is_plain && !value.is_empty()).then_some(value)
    };
    let version = header("x-repo-commit").zip(header("x-linked-etag").or(header("etag")));
    let (commit, checksum) = version.context("the hub's answer does not name a version")?;

    let folder = cache.path().join(Repo::model(name.into()).folder_name());
    let (blobs, snapshot) = (folder.join("blobs"), folder.join("snapshots").join(commit));
    fs::create_dir_all(&blobs)?;
    fs::create_dir_all(&snapshot)?;
    let (blob, path) = (blobs.join(checksum), snapshot.join(file));
    let body = agent.get(url).call()?;
    let size = body.header("content-length").and_then(|n| n.parse().ok());
    let mut body = Progress::new(body.into_reader(), size);
    book_lab::write_whole(&blob, |out| {
        io::copy(&mut body, out).context("the download was cut off")?;
        Ok(())
    })?;
    #[cfg(unix)]
    if !path.is_symlink() {
        std::os::unix::fs::symlink(format!("../../blobs/{checksum}"), &path)?;
    }
    #[cfg(not(unix))]
    fs::rename(&blob, &path)?;
    cache.model(name.into()).create_ref(commit)?;
    Ok(path)
}
