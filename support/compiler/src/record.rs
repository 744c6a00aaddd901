//! A wheel's `RECORD`, which lists its files. It tells a whole tool from a damaged one.
//!
//! Each line is `path,sha256=HASH,size`. The record has a line for itself, with neither.

use std::fs;
use std::path::Path;

use crate::error::Result;

/// One file of a tool.
pub struct Entry {
    /// From the tool's folder, with `/` between its parts.
    pub path: String,
    #[cfg_attr(not(feature = "fetch"), allow(dead_code))]
    pub hash: String,
}

/// Where pip leaves the record of a wheel, from the folder that it unpacks into.
pub fn of_wheel(name: &str, version: &str) -> String {
    format!("{}-{version}.dist-info/RECORD", name.replace('-', "_"))
}

/// The files that `record` lists, if each is in `folder` and has the right size. None is opened.
pub fn whole_files(folder: &Path, record: &str) -> Result<Vec<Entry>> {
    let text = fs::read_to_string(folder.join(record)).unwrap_or_default();
    let (mut entries, mut lists_itself) = (Vec::new(), false);
    for line in text.lines() {
        let Some((rest, size)) = line.rsplit_once(',') else {
            continue;
        };
        let (path, hash) = rest.rsplit_once(',').unwrap_or_default();
        let path = path.trim_matches('"');
        lists_itself |= path == record;
        let Ok(size) = size.parse::<u64>() else {
            continue;
        };
        match fs::metadata(folder.join(path)).map(|file| file.len()) {
            Ok(found) if found == size => {}
            Ok(found) => return Err(format!("{path} has {found} bytes, not {size}").into()),
            Err(_) => return Err(format!("{path} is missing").into()),
        }
        entries.push(Entry {
            path: path.into(),
            hash: hash.into(),
        });
    }
    // That line comes after the tool's own files, so a record that was cut short lacks it.
    if !lists_itself {
        return Err(format!("{record} is missing or cut short").into());
    }
    Ok(entries)
}
