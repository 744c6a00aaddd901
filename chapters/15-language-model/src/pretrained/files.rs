//! Where a model's files come from: a folder, or the Hugging Face hub and its cache.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs, thread};

use anyhow::{anyhow, bail, ensure, Context, Result};
use hf_hub::api::sync::{ApiBuilder, ApiError};
use hf_hub::Cache;

use super::mirror;

pub enum Source {
    Folder(PathBuf),
    Hub { name: String, cache: Cache },
}

/// A file that is sound, but of a model that we cannot run. Downloading it again would not help.
#[derive(Debug)]
pub struct Unsupported(pub String);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, and this program runs only plain GPT-2", self.0)
    }
}

impl Source {
    /// A folder of that name if there is one, or else a model on the hub.
    pub fn find(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if path.is_dir() {
            return Ok(Self::Folder(path.into()));
        }
        ensure!(
            !path.is_file(),
            "{name} is a file: give --model the folder that holds it"
        );
        let is_word = |part: &str| {
            let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            !part.is_empty() && !part.starts_with('.') && part.chars().all(allowed)
        };
        ensure!(
            name.splitn(2, '/').all(is_word),
            "there is no folder {name:?}, and a name on the hub looks like openai-community/gpt2"
        );
        let (name, cache) = (name.into(), Cache::new(cache_folder()?));
        Ok(Self::Hub { name, cache })
    }

    /// Gets one of the model's files, and hands its bytes to `parse`.
    pub fn read<T>(&self, file: &str, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let path = match self {
            Self::Folder(folder) => folder.join(file),
            Self::Hub { name, cache } => match cache.model(name.clone()).get(file) {
                Some(path) => path,
                None => download(name, file, cache)
                    .with_context(|| format!("cannot download {file} of {name}"))?,
            },
        };
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let stored = path.canonicalize().unwrap_or_else(|_| path.clone());
        let parsed = thread::scope(|scope| {
            let is_intact = scope.spawn(|| matches_its_name(&bytes, &stored));
            let parsed = parse(&bytes);
            let is_intact = is_intact.join().unwrap_or(false);
            ensure!(is_intact, "it is cut off or corrupt: its checksum is wrong");
            parsed
        });
        parsed.map_err(|error| match self {
            Self::Hub { name, .. } if error.is::<Unsupported>() => {
                error.context(format!("cannot run {name}"))
            }
            Self::Hub { name, .. } => anyhow!(
                "cannot use {file} of {name}: {error:#}. To download it again, delete {}",
                stored.display()
            ),
            Self::Folder(_) => error.context(format!("cannot use {}", path.display())),
        })
    }
}

/// A text file, without the byte-order mark that some editors begin it with.
pub fn without_mark(file: &[u8]) -> &[u8] {
    file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)
}

/// The cache stores a large file under its SHA-256. A file with any other name passes.
fn matches_its_name(bytes: &[u8], stored: &Path) -> bool {
    let name = stored.file_name().unwrap_or_default().to_string_lossy();
    if name.len() != 64 || !name.chars().all(|c| c.is_ascii_hexdigit()) {
        return true;
    }
    let hash = hmac_sha256::Hash::hash(bytes).map(|byte| format!("{byte:02x}"));
    hash.concat().eq_ignore_ascii_case(&name)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The folder that Hugging Face's Python library uses, so that one download serves both.
fn cache_folder() -> Result<PathBuf> {
    let under = |name, rest| variable(name).map(|folder| Path::new(&folder).join(rest));
    let folder = (variable("HF_HUB_CACHE").map(PathBuf::from))
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| env::home_dir().map(|home| home.join(".cache/huggingface/hub")));
    folder.context("there is no home folder to keep models in: set HF_HOME")
}

fn download(name: &str, file: &str, cache: &Cache) -> Result<PathBuf> {
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default();
    ensure!(
        !["1", "on", "yes", "true"].contains(&&*offline.to_lowercase()),
        "HF_HUB_OFFLINE is set, and it is not in {}",
        cache.path().display()
    );
    let mut hub = ApiBuilder::from_cache(cache.clone());
    if let Some(endpoint) = variable("HF_ENDPOINT") {
        hub = hub.with_endpoint(endpoint.trim_end_matches('/').into());
    }
    if let Some(token) = variable("HF_TOKEN") {
        hub = hub.with_token(Some(token));
    }
    // On a terminal, hf-hub adds a progress bar.
    book_lab::note(format!("Downloading {file} of {name}"));
    let model = hub.build()?.model(name.into());
    match model.download(file) {
        Ok(path) => Ok(path),
        Err(ApiError::MissingHeader(_)) => mirror::download(&model.url(file), name, file, cache),
        Err(ApiError::RequestError(error)) => match *error {
            ureq::Error::Status(code @ (401 | 403 | 404), _) => {
                bail!("the hub answered {code}: there is no such model or file, or it is private")
            }
            ureq::Error::Status(code, _) => bail!("the hub answered {code}: try again later"),
            ureq::Error::Transport(error) => {
                bail!("cannot reach the hub ({error}). Check the network, or give --model a folder")
            }
        },
        Err(ApiError::IoError(error)) => bail!(
            "the download was cut off, or cannot be saved in {} ({error}). Run this again to go \
             on with it",
            cache.path().display()
        ),
        Err(ApiError::LockAcquisition(_)) => bail!("another program is downloading it"),
        Err(error) => bail!("the hub's answer makes no sense: {error}"),
    }
}
