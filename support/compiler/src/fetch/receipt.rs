//! Checks a tool's files against a list of them. A wheel brings its list; other tools get a receipt.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use base64::prelude::{Engine, BASE64_URL_SAFE_NO_PAD};

use crate::error::Result;
use crate::record;

/// A receipt's name, in the tool's folder. It has the form of a wheel's record.
pub const FILE: &str = "RECORD";

/// How closely a tool is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Each file is there, and has its size. This takes milliseconds, so every use can do it.
    Sizes,
    /// Each file has its hash too. This reads them all.
    Contents,
}

/// Fails, naming a file, unless `folder` has all that the list at `record` inside it says.
pub fn verify(folder: &Path, record: &str, check: Check) -> Result<()> {
    for entry in record::whole_files(folder, record)? {
        let is_same = || hash(&folder.join(&entry.path)).is_ok_and(|hash| hash == entry.hash);
        if check == Check::Contents && !is_same() {
            return Err(format!("{} has changed", entry.path).into());
        }
    }
    Ok(())
}

/// Lists the files that `folder` has now, in its [`FILE`].
pub fn write(folder: &Path) -> Result<()> {
    let mut lines = String::new();
    list(folder, "", &mut lines)
        .and_then(|()| fs::write(folder.join(FILE), format!("{lines}{FILE},,\n")))
        .map_err(|error| format!("cannot list the files in {}: {error}", folder.display()).into())
}

fn list(folder: &Path, prefix: &str, lines: &mut String) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        let (path, about) = (entry.path(), entry.metadata()?);
        if about.is_dir() {
            list(&path, &format!("{name}/"), lines)?;
        } else if about.is_file() {
            *lines += &format!("{name},{},{}\n", hash(&path)?, about.len());
        }
    }
    Ok(())
}

fn hash(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) = (File::open(path)?, hmac_sha256::Hash::new());
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => break,
            count => hash.update(&buffer[..count]),
        }
    }
    let digits = BASE64_URL_SAFE_NO_PAD.encode(hash.finalize());
    Ok(format!("sha256={digits}"))
}
