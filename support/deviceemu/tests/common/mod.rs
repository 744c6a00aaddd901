//! Runs part of a test in a process of its own.
//!
//! A fault poisons its context, the emulator reads its settings once, and kernels print on the
//! process's own output, so most of these tests cannot share a process.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Set in a child, to the label of its part.
pub const PART: &str = "DEVICEEMU_TEST_PART";
const PATIENCE: Duration = Duration::from_secs(300);

/// What a child process left behind.
pub struct Finished {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

/// Starts the current test again in a child, which runs `body` and exits.
///
/// A test may have several parts, each with its own `label`. A child passes over the parts that
/// are not its own: for those the result is `None`.
pub fn isolate(label: &str, vars: &[(&str, &str)], body: impl FnOnce()) -> Option<Finished> {
    if let Ok(wanted) = env::var(PART) {
        if wanted == label {
            println!();
            body();
            std::process::exit(0);
        }
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| folder.path().join(name));
    let mut command = Command::new(env::current_exe().unwrap());
    // The choice of PTX is the only setting that a child inherits.
    let is_setting = |name: &str| name.starts_with("DEVICEEMU_") && name != "DEVICEEMU_SUBSTITUTES";
    for (name, _) in env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    let mut child = command
        .args([
            thread::current().name().unwrap(),
            "--exact",
            "--nocapture",
            "--include-ignored",
        ])
        .env(PART, label)
        .envs(vars.iter().copied())
        .stdin(Stdio::null())
        .stdout(fs::File::create(&stdout).unwrap())
        .stderr(fs::File::create(&stderr).unwrap())
        .spawn()
        .unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().unwrap();
        }
        thread::sleep(Duration::from_millis(5));
    }
    let status = child.wait().unwrap();
    let [stdout, mut stderr] =
        [stdout, stderr].map(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned());
    assert!(stdout.contains("running 1 test"), "no such test: {stdout}");
    if !status.success() {
        stderr += &format!("the child ended with {status}\n");
    }
    Some(Finished {
        success: status.success(),
        stdout,
        stderr,
    })
}
