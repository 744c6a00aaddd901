//! An excerpt rarely compiles alone. This gives skeptic the whole crate around it, as one text.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A crate with its modules written out in place.
pub struct Program {
    pub text: String,
    pub files: BTreeSet<PathBuf>,
    /// Whether it is a whole example, made to be run, as against a library or a chapter's binary.
    pub is_example: bool,
}

impl Program {
    /// The crate that `file` is part of. A file that no crate root reaches is its own.
    pub fn around(file: &Path, repository: &Path) -> Result<Self, String> {
        let folders = (file.ancestors().skip(1)).take_while(|folder| *folder != repository);
        for root in folders.flat_map(|folder| ["lib.rs", "main.rs"].map(|name| folder.join(name))) {
            if root.is_file() {
                let program = Self::from_root(&root, repository)?;
                if program.files.contains(file) {
                    return Ok(program);
                }
            }
        }
        Self::from_root(file, repository)
    }

    fn from_root(root: &Path, repository: &Path) -> Result<Self, String> {
        let mut program = Self {
            text: "#![allow(unused)]\n".into(),
            files: BTreeSet::new(),
            is_example: false,
        };
        program.append(root, root.parent().unwrap_or(root))?;
        if program
            .text
            .lines()
            .any(|line| line.starts_with("fn main("))
        {
            let place = root.strip_prefix(repository).unwrap_or(root);
            program.is_example =
                place.starts_with("book") || place.iter().any(|part| part == "examples");
        } else {
            program.text += "fn main() {}\n";
        }
        Ok(program)
    }

    /// Appends `file`, whose own modules are in `modules`.
    fn append(&mut self, file: &Path, modules: &Path) -> Result<(), String> {
        let unreadable = |error| format!("{} cannot be read: {error}", file.display());
        let text = fs::read_to_string(file).map_err(unreadable)?;
        if !self.files.insert(file.canonicalize().map_err(unreadable)?) {
            return Err(format!("{} is a module twice", file.display()));
        }
        let folder = file.parent().unwrap_or(file);
        let mut path_attribute = None;
        for line in text.lines() {
            if let Some(path) = line.trim().strip_prefix("#[path = \"") {
                path_attribute = path.strip_suffix("\"]").map(|path| folder.join(path));
            } else if let Some(name) = module_name(line) {
                self.text += &line.replacen(';', " {", 1);
                self.text.push('\n');
                let (inner, flat) = (modules.join(name), modules.join(format!("{name}.rs")));
                match path_attribute.take() {
                    Some(path) => self.append(&path, path.parent().unwrap_or(folder))?,
                    None if inner.join("mod.rs").is_file() => {
                        self.append(&inner.join("mod.rs"), &inner)?
                    }
                    None => self.append(&flat, &inner)?,
                }
                self.text += "}\n";
            } else {
                self.text += &with_absolute_paths(line, folder);
                self.text.push('\n');
            }
        }
        Ok(())
    }
}

/// The name in `mod name;`, with or without `pub`.
fn module_name(line: &str) -> Option<&str> {
    let words: Vec<&str> = line.split_once(';')?.0.split_whitespace().collect();
    match words[..] {
        ["mod", name] => Some(name),
        [visibility, "mod", name] if visibility.starts_with("pub") => Some(name),
        _ => None,
    }
}

/// skeptic compiles in a temporary folder, so a file's includes must say where they are.
fn with_absolute_paths(line: &str, folder: &Path) -> String {
    let folder = folder.to_string_lossy().escape_default().to_string();
    ["include_str!(\"", "include_bytes!(\""]
        .iter()
        .fold(line.to_owned(), |line, call| {
            line.replace(call, &format!("{call}{folder}/"))
        })
}
