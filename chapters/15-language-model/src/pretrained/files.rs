//! Where a model's files come from: a folder, or the Hugging Face hub and its cache.

use std::path::{Path, PathBuf};
use std::{fmt, fs, thread};

use anyhow::{anyhow, ensure, Context, Result};
use hf_hub::Cache;

use super::hub::{cache_folder, download};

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
            Self::Folder(folder) => find_in(folder, file)?,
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

/// The cache stores a large file under its SHA-256, and a small one under the SHA-1 that git gives
/// it. A file with any other name passes.
fn matches_its_name(bytes: &[u8], stored: &Path) -> bool {
    let name = stored.file_name().unwrap_or_default().to_string_lossy();
    let hash = match name.len() {
        _ if !name.chars().all(|c| c.is_ascii_hexdigit()) => return true,
        64 => Vec::from(hmac_sha256::Hash::hash(bytes)),
        40 => {
            let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
            hash.update(bytes);
            Vec::from(hash.digest().bytes())
        }
        _ => return true,
    };
    let digits = String::from_iter(hash.iter().map(|byte| format!("{byte:02x}")));
    digits.eq_ignore_ascii_case(&name)
}

/// Fails if a folder lacks `file`. If it has the same in another form, that says how to convert it.
fn find_in(folder: &Path, file: &str) -> Result<PathBuf> {
    let path = folder.join(file);
    if path.exists() {
        return Ok(path);
    }
    let other_forms: &[&str] = match file {
        "model.safetensors" => &["model.safetensors.index.json", "pytorch_model.bin"],
        "tokenizer.json" => &["vocab.json"],
        _ => &[],
    };
    let advice = match other_forms.iter().find(|name| folder.join(name).exists()) {
        Some(other) => format!(
            "It has {other}, which this program cannot read: load that with transformers, and \
             save it again in one piece, with `save_pretrained`"
        ),
        None => "A model is config.json, tokenizer.json and model.safetensors".into(),
    };
    Err(anyhow!("{} has no {file}. {advice}", folder.display()))
}
