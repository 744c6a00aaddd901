//! Finds the reader's headers that a source may include. NVRTC does not tell.
//!
//! Any name in quotes or angle brackets on a line for the preprocessor counts, if a file has it.
//! That also finds a header whose name is in a macro. A file too many costs only a compilation.

use std::collections::BTreeSet;
use std::fs;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use book_compiler::Source;

pub struct Header {
    pub path: PathBuf,
    text: String,
}

/// The headers of `source`, and theirs in turn.
pub fn of(source: &Source) -> Vec<Header> {
    let mut search = Search::default();
    for option in source.chosen_options() {
        let value = |flags: [&str; 2]| flags.iter().find_map(|flag| option.strip_prefix(flag));
        let (folder, file) = (["-I", "--include-path="], ["-include=", "--pre-include="]);
        search.folders.extend(value(folder).map(PathBuf::from));
        search.names.extend(value(file).map(String::from));
        search.names.extend(names_in(option));
    }
    search.folders.insert(PathBuf::new());
    search.take_in(source.name.as_ref(), source.text());

    let mut headers = Vec::new();
    while let Some(path) = search.next_file() {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).replace('\r', "");
        search.take_in(&path, &text);
        headers.push(Header { path, text });
    }
    headers
}

/// A number that changes when the source or one of its headers does.
pub fn hash(source: &Source, headers: &[Header]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    let texts = headers.iter().map(|header| header.text.as_str());
    for text in texts.chain([source.text()]) {
        hasher.write(text.as_bytes());
        hasher.write(&[0]);
    }
    hasher.finish()
}

/// Every name is tried in every folder, since a macro may be defined in one file and used in another.
#[derive(Default)]
struct Search {
    folders: BTreeSet<PathBuf>,
    names: BTreeSet<String>,
    found: BTreeSet<PathBuf>,
}

impl Search {
    fn take_in(&mut self, path: &Path, text: &str) {
        self.folders.extend(path.parent().map(PathBuf::from));
        let joined = text.replace("\\\n", "");
        let directives = joined.lines().filter(|line| line.contains('#'));
        self.names.extend(directives.flat_map(names_in));
    }

    fn next_file(&mut self) -> Option<PathBuf> {
        let in_folders = |name| self.folders.iter().map(move |folder| folder.join(name));
        (self.names.iter().flat_map(in_folders))
            .filter(|path| path.is_file())
            .find(|path| (path.canonicalize()).is_ok_and(|real| self.found.insert(real)))
    }
}

fn names_in(line: &str) -> impl Iterator<Item = String> + '_ {
    line.split(['"', '<', '>']).skip(1).map(String::from)
}
