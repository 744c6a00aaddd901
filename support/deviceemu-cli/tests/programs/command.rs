//! Starting the command, and reading what it did.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;
use std::{env, fs};

use book_compiler::{fetch, nvrtc};

/// A folder of this package's tests.
pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(name)
}

/// The command's cache, and the pinned nvcc, with which the answers were recorded.
static TOOLS: LazyLock<(PathBuf, PathBuf)> = LazyLock::new(|| {
    let tools = folder("../../../.tools");
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a cache 缓存");
    fetch::nvrtc(&tools).unwrap();
    fs::create_dir_all(&cache).unwrap();
    let _ = std::os::unix::fs::symlink(nvrtc::wheel_folder(&tools), nvrtc::wheel_folder(&cache));
    (cache, fetch::nvcc(&tools).unwrap())
});

pub fn deviceemu(folder: &Path, words: &[&str]) -> Command {
    let (cache, nvcc) = &*TOOLS;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = [nvcc.with_file_name("")]
        .into_iter()
        .chain(env::split_paths(&inherited));
    let mut command = Command::new(env!("CARGO_BIN_EXE_deviceemu"));
    command.args(words).current_dir(folder);
    command
        .env("DEVICEEMU_CACHE", cache)
        .env("PATH", env::join_paths(path).unwrap());
    command
}

#[derive(Debug)]
pub struct Ran {
    pub status: ExitStatus,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status,
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.status.code(), Some(code), "{}{}", self.out, self.err);
        self
    }

    /// It succeeded, printed exactly this, and had nothing to say on standard error.
    #[track_caller]
    pub fn prints(&self, text: &str) {
        self.exits(0);
        assert_eq!((&*self.out, &*self.err), (text, ""));
    }

    #[track_caller]
    pub fn says(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.err.contains(phrase), "no {phrase:?} in:\n{}", self.err);
        }
        self
    }

    /// The start of each finding, such as `error[race]`.
    pub fn findings(&self) -> Vec<&str> {
        let starts = self
            .err
            .lines()
            .filter_map(|line| Some(line.split_once(": ")?.0));
        starts
            .filter(|start| start.starts_with("error[") || start.starts_with("warning["))
            .collect()
    }
}

pub fn run(folder: &Path, words: &[&str]) -> Ran {
    Ran::of(deviceemu(folder, &["run"]).args(words))
}

/// ` FILE:LINE:` for the line of a file in `sources` that ends in `//~ MARK`.
pub fn marked(file: &str, mark: &str) -> String {
    let text = fs::read_to_string(folder("sources").join(file)).unwrap();
    let index = text
        .lines()
        .position(|line| line.ends_with(&format!("//~ {mark}")));
    format!(" {file}:{}:", index.unwrap() + 1)
}

/// A new folder with these files. Its name has a space and Chinese characters.
pub fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new()
        .prefix("我的 程序")
        .tempdir()
        .unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}
