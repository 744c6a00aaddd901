//! A folder that is being filled. Unless it is kept, all that was made is removed again.

use std::fs;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};

use anyhow::{bail, Context, Result};

pub struct Draft {
    folder: PathBuf,
    /// Files and folders, in the order in which they were made.
    made: Vec<PathBuf>,
}

impl Draft {
    /// Fails if `folder` has anything in it.
    pub fn begin(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        let mut draft = Self {
            folder: path::absolute(folder)?,
            made: Vec::new(),
        };
        // First, since a path such as `new/..` leads somewhere only once `new` exists.
        draft.make_folder(&draft.folder.clone())?;
        match fs::read_dir(folder).map(|mut entries| entries.next().is_none()) {
            Ok(true) => Ok(draft),
            Ok(false) => bail!("{shown} is not empty, so it was left alone: name a new folder"),
            Err(error) if error.kind() == ErrorKind::NotADirectory => bail!("{shown} is a file"),
            Err(error) => bail!("cannot use {shown}: {error}"),
        }
    }

    /// The folder's own name, even if it was given as `.`.
    pub fn name(&self) -> String {
        let real = self.folder.canonicalize().unwrap_or_default();
        real.file_name().unwrap_or_default().display().to_string()
    }

    pub fn write(&mut self, file: &str, text: &str) -> Result<()> {
        let path = self.folder.join(file);
        self.make_folder(path.parent().unwrap_or(&path))?;
        self.made.push(path.clone());
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn keep(mut self) {
        self.made.clear();
    }

    fn make_folder(&mut self, folder: &Path) -> Result<()> {
        for folder in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
            if !folder.exists() {
                fs::create_dir(folder)
                    .with_context(|| format!("cannot make {}", folder.display()))?;
                self.made.push(folder.into());
            }
        }
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        for path in self.made.iter().rev() {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_half_way_leaves_nothing() -> Result<()> {
        let parent = tempfile::tempdir()?;
        for folder in [parent.path().join("a/b"), parent.path().into()] {
            let mut draft = Draft::begin(&folder)?;
            draft.write("src/main.rs", "")?;
            assert!(draft.write("src/main.rs/inside", "").is_err());
            drop(draft);
            assert_eq!(fs::read_dir(parent.path())?.count(), 0);
        }
        Ok(())
    }
}
