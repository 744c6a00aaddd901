//! The files that the driver reads and writes: kernels' source, and its own logs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The most of a source file that is read to show a line of it.
const LARGEST_SOURCE: u64 = 16 << 20;

/// Writes to standard error. If that is closed there is nobody to tell.
pub fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Finds a file that PTX names, perhaps relative to the root of some project.
pub fn read_source(file: &str) -> Option<String> {
    let starts = [
        std::env::current_dir().ok(),
        std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
        std::env::current_exe().ok(),
    ];
    let mut paths = starts.iter().flatten().flat_map(|start| start.ancestors()).map(|folder| folder.join(file));
    let path =
        paths.find(|path| path.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_SOURCE))?;
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}

/// A file of JSON lines that a variable names. The first failure to write it is told, and ends it.
pub struct Log {
    variable: &'static str,
    path: PathBuf,
    file: Option<BufWriter<File>>,
    failed: bool,
}

impl Log {
    /// `None` if the variable is not set. The file is made when there is something to put in it.
    pub fn named_by(variable: &'static str) -> Option<Self> {
        let path = std::env::var_os(variable).filter(|path| !path.is_empty())?.into();
        Some(Self { variable, path, file: None, failed: false })
    }

    /// Adds a line, which may wait for [`Log::flush`]. It is written whole, so that processes can
    /// share a file.
    pub fn push(&mut self, line: &serde_json::Value) {
        self.attempt(|file, path| {
            let file = match file {
                Some(file) => file,
                None => file.insert(BufWriter::new(File::options().create(true).append(true).open(path)?)),
            };
            file.write_all(format!("{line}\n").as_bytes())
        });
    }

    /// Closes the file too, so that a program may empty or remove it between launches.
    pub fn flush(&mut self) {
        self.attempt(|file, _| file.take().map_or(Ok(()), |mut file| file.flush()));
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Option<BufWriter<File>>, &Path) -> io::Result<()>) {
        if self.failed {
            return;
        }
        if let Err(error) = write(&mut self.file, &self.path) {
            self.failed = true;
            say(&format!("deviceemu: cannot append to {}, {}: {error}\n", self.variable, self.path.display()));
        }
    }
}
