//! Downloading a file from the Hugging Face hub, with the settings of its Python library.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{anyhow, bail, ensure, Context, Result};
use hf_hub::api::sync::{ApiBuilder, ApiError};
use hf_hub::{Cache, Repo};

use super::mirror;

const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that the Python library uses, so that one download serves both.
pub fn cache_folder() -> Result<PathBuf> {
    let under = |name, rest| variable(name).map(|folder| Path::new(&folder).join(rest));
    let folder = (variable("HF_HUB_CACHE").map(PathBuf::from))
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| env::home_dir().map(|home| home.join(".cache/huggingface/hub")));
    folder.context("there is no home folder to keep models in: set HF_HOME")
}

/// Puts a `file` of the model `name` into the cache, and returns its path.
pub fn download(name: &str, file: &str, cache: &Cache) -> Result<PathBuf> {
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default();
    ensure!(
        !["1", "on", "yes", "true"].contains(&&*offline.to_lowercase()),
        "HF_HUB_OFFLINE is set, and it is not in {}",
        cache.path().display()
    );
    // On a terminal, a progress bar follows.
    book_lab::note(format!("Downloading {file} of {name}"));
    let folder = cache.path().join(Repo::model(name.into()).folder_name());
    let blobs = folder.join("blobs");
    let (name, file, cache) = (name.to_owned(), file.to_owned(), cache.clone());
    while_growing(&blobs, move || {
        fetch(&name, &file, &cache).map_err(|error| explain(error, &cache))
    })
}

/// hf-hub would wait for ever on a network that has gone silent. So the `download` has a thread of
/// its own, and we give up on it if the files in its `folder` stop growing.
fn while_growing(
    folder: &Path,
    download: impl FnOnce() -> Result<PathBuf> + Send + 'static,
) -> Result<PathBuf> {
    let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").map(|seconds| seconds.parse());
    let seconds = seconds.transpose();
    let seconds = seconds.context("HF_HUB_DOWNLOAD_TIMEOUT is not a whole number of seconds")?;
    let patience = seconds.map_or(DEFAULT_PATIENCE, Duration::from_secs);
    let bytes = || -> u64 {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        let sizes = files.filter_map(|file| fs::metadata(file.path()).ok());
        sizes.map(|metadata| metadata.len()).sum()
    };
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(download()));
    loop {
        let before = bytes();
        match receiver.recv_timeout(patience) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) if bytes() != before => {}
            Err(RecvTimeoutError::Timeout) => {
                bail!("nothing has arrived for {patience:?}. Check the network, and run this again")
            }
            Err(RecvTimeoutError::Disconnected) => bail!("the download failed"),
        }
    }
}

fn fetch(name: &str, file: &str, cache: &Cache) -> Result<PathBuf, ApiError> {
    let token = variable("HF_TOKEN").or_else(|| cache.token());
    let mut hub = ApiBuilder::from_cache(cache.clone()).with_token(token.clone());
    if let Some(endpoint) = variable("HF_ENDPOINT") {
        hub = hub.with_endpoint(endpoint.trim_end_matches('/').into());
    }
    let model = hub.build()?.model(name.into());
    match model.download(file) {
        Err(ApiError::MissingHeader(_)) => {
            mirror::download(&model.url(file), token.as_deref(), name, file, cache)
        }
        result => result,
    }
}

fn explain(error: ApiError, cache: &Cache) -> anyhow::Error {
    match error {
        ApiError::RequestError(error) => match *error {
            ureq::Error::Status(code @ (401 | 403 | 404), _) => {
                anyhow!("the hub answered {code}: there is no such model or file, or it is private")
            }
            ureq::Error::Status(code, _) => anyhow!("the hub answered {code}: try again later"),
            ureq::Error::Transport(error) => anyhow!(
                "cannot reach the hub ({error}). Check the network, or give --model a folder"
            ),
        },
        ApiError::IoError(error) => anyhow!(
            "the download was cut off, or cannot be saved in {} ({error}). Run this again",
            cache.path().display()
        ),
        ApiError::LockAcquisition(_) => anyhow!("another program is downloading it"),
        error => anyhow!("the hub's answer makes no sense: {error}"),
    }
}
