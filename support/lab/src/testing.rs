//! What every chapter's tests would repeat. Everything here panics on failure, as a test should.
//!
//! `BOOK_DEVICE` chooses where tests run: `emu`, the default, or `gpu`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use serde_json::Value;

use crate::{describe, Device};

/// Block sizes that catch mistakes: one thread, parts of a warp, no power of two, the limit.
pub const BLOCKS: [u32; 6] = [1, 96, 100, 256, 768, 1024];

/// Sizes that catch mistakes with blocks of `block` threads. The last is a prime.
pub fn sizes(block: u32) -> [usize; 5] {
    [0, 1, block as usize - 1, block as usize + 1, 100_003]
}

fn choice() -> String {
    let choice = env::var("BOOK_DEVICE").unwrap_or_else(|_| "emu".into());
    assert!(
        choice == "emu" || choice == "gpu",
        "BOOK_DEVICE is {choice:?}: set it to emu or gpu"
    );
    choice
}

/// The device that tests run on.
pub fn device() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    DEVICE.get_or_init(|| {
        let device = choice().parse().and_then(Device::open);
        device.unwrap_or_else(|error| panic!("{}", describe(&error)))
    })
}

/// A chapter's binary, run as a reader would run it.
#[derive(Clone, Copy, Debug)]
pub struct Program(&'static str);

impl Program {
    /// Takes `env!("CARGO_BIN_EXE_<name>")`.
    pub const fn new(built_at: &'static str) -> Self {
        Self(built_at)
    }

    /// A copy beside the test program if there is one, or else the one that cargo built.
    pub fn path(&self) -> PathBuf {
        let name = Path::new(self.0).file_name().expect("a binary has a name");
        let beside = env::current_exe().map(|test| test.with_file_name(name));
        beside
            .ok()
            .filter(|path| path.is_file())
            .unwrap_or_else(|| self.0.into())
    }

    /// The command that runs it on the tests' device, with empty standard input.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(self.path());
        command
            .args(["--device", &choice()])
            .args(args)
            .stdin(Stdio::null());
        command
    }

    /// Runs it, expects success, and returns its standard output.
    #[track_caller]
    pub fn text(&self, args: &[&str]) -> String {
        succeeded(&run(&mut self.command(args)))
    }

    /// Runs it with `--json`, and returns the report after checking it with [`verified`].
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        verified(&run(self.command(args).arg("--json")))
    }

    /// Runs it, and expects a failure, with no panic, whose message holds `words`.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], words: &str) {
        let output = run(&mut self.command(args));
        let message = String::from_utf8_lossy(&output.stderr);
        let clean = matches!(output.status.code(), Some(1 | 2)) && !message.contains("panicked");
        assert!(clean, "{args:?} ended with {}:\n{message}", output.status);
        assert!(
            message.contains(words),
            "{args:?} did not say {words:?}:\n{message}"
        );
    }

    /// Checks what holds for every chapter, as far as it offers the common flags: mistakes in
    /// them are refused, and a closed pipe ends it quietly. `small` makes a run a short one.
    pub fn check_common_flags(&self, small: &[&str]) {
        let help = self.text(&["--help"]);
        let mistakes = [
            ("--variant", "no-such-variant", "possible values"),
            ("--size", "lots", "expected"),
            ("--size", "-1", "expected"),
            ("--size", "1000000G", "too large"),
            ("--block", "0", "1 to 1024"),
            ("--block", "1025", "1 to 1024"),
            ("--seed", "x", "--seed"),
            ("--out", ".", "cannot write"),
            ("--out", "no/such/folder/out", "cannot write"),
        ];
        for (flag, value, words) in mistakes {
            if help.contains(&format!("  {flag} <")) {
                self.refuses(&[flag, value], words);
            }
        }
        self.check_profile(small);
        let (reader, writer) = std::io::pipe().expect("a pipe");
        drop(reader);
        let output = run(self.command(small).stdout(writer));
        succeeded(&output);
        assert_eq!(
            String::from_utf8_lossy(&output.stderr),
            "",
            "a closed pipe is no error"
        );
    }

    /// `--profile` chooses the emulator, keeps to standard error, and refuses a GPU.
    fn check_profile(&self, small: &[&str]) {
        let profiled = |more: &[&str]| {
            let mut command = Command::new(self.path());
            command.args(small).args(more).arg("--profile");
            run(command.stdin(Stdio::null()))
        };
        let output = profiled(&["--json"]);
        verified_on(&output, true);
        let listing = String::from_utf8_lossy(&output.stderr);
        assert!(listing.contains("of 32 lanes active"), "{listing}");

        let refused = profiled(&["--device", "gpu"]);
        let message = String::from_utf8_lossy(&refused.stderr);
        assert!(!refused.status.success() && message.contains("--device gpu"));
    }
}

/// Checks that a `--json` run succeeded, printed one report, and verified every run in it.
#[track_caller]
pub fn verified(output: &Output) -> Value {
    verified_on(output, device().emulated)
}

#[track_caller]
fn verified_on(output: &Output, emulated: bool) -> Value {
    let text = succeeded(output);
    let report: Value =
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error}:\n{text}"));
    assert_eq!(report["device"]["emulated"], emulated, "{text}");
    assert!(
        report["result"].is_object() && !variants(&report).is_empty(),
        "{text}"
    );
    for run in report["runs"].as_array().into_iter().flatten() {
        assert!(run["verified"] == true && run["ms"].is_number(), "{run}");
    }
    report
}

/// The names of the variants that a report ran, in order.
pub fn variants(report: &Value) -> Vec<&str> {
    let runs = report["runs"].as_array().into_iter().flatten();
    runs.filter_map(|run| run["variant"].as_str()).collect()
}

#[track_caller]
fn run(command: &mut Command) -> Output {
    command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

#[track_caller]
fn succeeded(output: &Output) -> String {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "it ended with {}:\n{message}",
        output.status
    );
    String::from_utf8_lossy(&output.stdout).into()
}
