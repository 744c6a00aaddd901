//! A small repository in a temporary folder, for xtask and cargo to work on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Sandbox(tempfile::TempDir);

/// The real repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Sandbox {
    /// Starts with these files of the real repository, under an awkward name.
    pub fn with(files: &[&str]) -> Self {
        let folder = tempfile::Builder::new().prefix("a 书 ").tempdir();
        let sandbox = Self(folder.unwrap());
        for file in files {
            sandbox.write(file, "");
            fs::copy(repository().join(file), sandbox.path(file)).unwrap();
        }
        sandbox
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no `{old}`");
        self.write(file, &text.replace(old, new));
    }

    pub fn script(&self, file: &str, body: &str) {
        use std::os::unix::fs::PermissionsExt;
        self.write(file, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(file), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A command that starts here, and looks for programs in `mocks/` first.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let path = format!(
            "{}:{}",
            self.path("mocks").display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.path(""))
            .env("PATH", path);
        command
    }

    pub fn xtask(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_xtask"), args);
        command.env("CARGO_MANIFEST_DIR", self.path("xtask"));
        command
    }
}

fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.success(), text)
}

/// Expects success, and gives all that was printed.
#[track_caller]
pub fn passes(command: &mut Command) -> String {
    let (succeeded, text) = run(command);
    assert!(succeeded, "{command:?}\n{text}");
    text
}

/// Expects a failure, with no panic, that says all of `words`.
#[track_caller]
pub fn fails(command: &mut Command, words: &[&str]) {
    let (succeeded, text) = run(command);
    let says_it = words.iter().all(|word| text.contains(word));
    assert!(
        !succeeded && says_it && !text.contains("panicked"),
        "{command:?}\n{text}"
    );
}
