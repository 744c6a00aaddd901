//! A download from a mirror of the hub that names a file's version only in answer to `HEAD`.
//! Python's library asks in that way. hf-hub does not, and so fails on such a mirror.

use std::path::PathBuf;
use std::{fs, io};

use book_lab::Progress;
use hf_hub::api::sync::ApiError;
use hf_hub::{Cache, Repo};

/// Saves what is at `url` in the cache, where hf-hub would have put it.
pub fn download(
    url: &str,
    token: Option<&str>,
    name: &str,
    file: &str,
    cache: &Cache,
) -> Result<PathBuf, ApiError> {
    let agent = ureq::builder().try_proxy_from_env(true).build();
    let ask = |method| {
        let mut request = agent.request(method, url);
        if let Some(token) = token {
            request = request.set("Authorization", &format!("Bearer {token}"));
        }
        request.call().map_err(Box::new)
    };
    let head = ask("HEAD")?;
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
    let (commit, checksum) = version.ok_or(ApiError::MissingHeader("etag"))?;

    let folder = cache.path().join(Repo::model(name.into()).folder_name());
    let (blobs, snapshot) = (folder.join("blobs"), folder.join("snapshots").join(commit));
    fs::create_dir_all(&blobs)?;
    fs::create_dir_all(&snapshot)?;
    let (blob, path) = (blobs.join(checksum), snapshot.join(file));
    let body = ask("GET")?;
    let size = body.header("content-length").and_then(|n| n.parse().ok());
    let mut body = Progress::new(body.into_reader(), size);
    // It gets its name only when it is whole. The next try overwrites a part that is left.
    let part = blob.with_extension("part");
    io::copy(&mut body, &mut fs::File::create(&part)?)?;
    fs::rename(part, &blob)?;
    #[cfg(unix)]
    if !path.is_symlink() {
        std::os::unix::fs::symlink(format!("../../blobs/{checksum}"), &path)?;
    }
    #[cfg(not(unix))]
    fs::rename(&blob, &path)?;
    cache.model(name.into()).create_ref(commit)?;
    Ok(path)
}
