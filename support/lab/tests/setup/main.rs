//! Opening a device on machines that are set up wrongly.
//!
//! A process has one driver for life, so each test runs itself again in a child process, with a
//! fake driver first on the loader's path. That hides any real one.

#![cfg(target_os = "linux")]

use std::process::{self, Command};
use std::{env, fs, thread};

use book_lab::{describe, Device, Module};
use tempfile::TempDir;

const PTX: &str = "// Cuda compilation tools, release 12.8, V12.8.61\n.version 8.7\n";

struct Machine {
    libraries: TempDir,
    variables: Vec<(&'static str, &'static str)>,
}

impl Machine {
    /// A machine whose driver cannot be loaded. In the child, this does the child's work instead.
    fn new() -> Self {
        if let Ok(choice) = env::var("SETUP_TEST_DEVICE") {
            let opened = choice.parse().and_then(Device::open).and_then(|device| {
                eprintln!("opened {}, emulated: {}", device.name, device.emulated);
                if !device.emulated {
                    Module::load(&device.ctx, PTX)?;
                }
                Ok(())
            });
            process::exit(opened.map_or_else(|error| fail(&error), |()| 0));
        }
        let libraries = tempfile::tempdir().unwrap();
        fs::write(libraries.path().join("libcuda.so.1"), "").unwrap();
        Self {
            libraries,
            variables: Vec::new(),
        }
    }

    /// Builds the fake driver as `file`. The setting `empty` leaves out all of its functions.
    fn with(self, file: &str, soname: &str, setting: &str) -> Self {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc.args([
            "--edition=2021",
            "--crate-type=cdylib",
            "-O",
            "-Cpanic=abort",
            "-Awarnings",
        ]);
        rustc.arg(format!("-Clink-arg=-Wl,-soname,{soname}"));
        rustc.args((setting == "empty").then_some("--cfg=empty"));
        rustc.envs(setting.split_once('='));
        rustc.arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/setup/fake_driver.rs"
        ));
        rustc.arg("-o").arg(self.libraries.path().join(file));
        assert!(rustc.status().unwrap().success());
        self
    }

    fn with_driver(self, setting: &str) -> Self {
        let machine = self.with("libcuda.so.1", "libcuda.so.1", setting);
        let link = machine.libraries.path().join("libcuda.so");
        std::os::unix::fs::symlink("libcuda.so.1", link).unwrap();
        machine
    }

    /// The exit code and the lines of standard error of opening `device`.
    fn open(&self, device: &str) -> (Option<i32>, Vec<String>) {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
            .env("SETUP_TEST_DEVICE", device)
            .env("LD_LIBRARY_PATH", self.libraries.path())
            .envs(self.variables.iter().copied())
            .output()
            .unwrap();
        let lines = String::from_utf8_lossy(&output.stderr)
            .lines()
            .map(Into::into)
            .collect();
        (output.status.code(), lines)
    }

    /// `gpu` fails with the cause; `auto` gives it in one line, and runs on the emulator.
    #[track_caller]
    fn has_no_gpu_because(&self, cause: &str) {
        let (code, lines) = self.open("gpu");
        assert!(code == Some(1) && lines.len() == 1, "{code:?} {lines:?}");
        assert!(
            lines[0].starts_with("no usable GPU") && lines[0].contains(cause),
            "{lines:?}"
        );

        let (code, lines) = self.open("auto");
        assert!(code == Some(0) && lines.len() == 2, "{code:?} {lines:?}");
        assert!(
            lines[0].contains("on the emulator") && lines[0].contains(cause),
            "{lines:?}"
        );
        assert!(lines[1].ends_with("emulated: true"), "{lines:?}");
    }
}

fn fail(error: &anyhow::Error) -> i32 {
    eprintln!("{}", describe(error));
    1
}

#[test]
fn no_driver() {
    Machine::new().has_no_gpu_because("no NVIDIA driver was found");
}

#[test]
fn no_driver_under_wsl() {
    let mut machine = Machine::new();
    machine.variables.push(("WSL_DISTRO_NAME", "Ubuntu"));
    machine.has_no_gpu_because("/usr/lib/wsl/lib");
}

#[test]
fn a_stub_without_symbols() {
    Machine::new()
        .with_driver("empty")
        .has_no_gpu_because("is a stub");
}

#[test]
fn a_stub_that_claims_the_emulators_name() {
    let machine = Machine::new().with("libcuda.so.1", "libcuda.so", "empty");
    machine.has_no_gpu_because("is a stub");
}

#[test]
fn the_toolkits_stub() {
    Machine::new()
        .with_driver("FAKE_INIT=34")
        .has_no_gpu_because("stub for linking");
}

#[test]
fn a_stub_in_front_of_a_working_driver() {
    let machine = Machine::new().with("libcuda.so.1", "libcuda.so.1", "");
    let machine = machine.with("libcuda.so", "libcuda.so.1", "FAKE_INIT=34");
    machine.has_no_gpu_because("hides the working driver");
}

#[test]
fn a_driver_with_no_device() {
    for setting in ["FAKE_INIT=100", "FAKE_DEVICES=0"] {
        Machine::new()
            .with_driver(setting)
            .has_no_gpu_because("found no device");
    }
}

#[test]
fn a_driver_that_cannot_make_a_context() {
    let machine = Machine::new().with_driver("FAKE_CONTEXT=46");
    machine.has_no_gpu_because("the driver's own words (error 46)");
}

#[test]
fn a_gpu_older_than_the_ptx() {
    let machine = Machine::new().with_driver("FAKE_CAPABILITY=6");
    machine.has_no_gpu_because("compute capability 6.6, and the kernels need 7.0");
}

#[test]
fn a_driver_older_than_the_books_ptx() {
    Machine::new()
        .with_driver("FAKE_VERSION=11040")
        .has_no_gpu_because(
        "supports CUDA 11.4, and the kernels are PTX 8.0, from CUDA 12.0: update the NVIDIA driver",
    );
}

#[test]
fn a_working_driver_is_used_and_says_when_ptx_is_too_new_for_it() {
    let (code, lines) = Machine::new().with_driver("").open("auto");
    assert_eq!(
        (code, lines[0].as_str()),
        (Some(1), "opened Fake, emulated: false")
    );
    let remedy = "supports CUDA 12.2, and the kernels are PTX 8.7, from CUDA 12.8: update";
    assert!(lines[1].contains(remedy), "{lines:?}");
}

#[test]
fn emu_ignores_a_working_driver_in_silence() {
    let (code, lines) = Machine::new().with_driver("").open("emu");
    assert!(code == Some(0) && lines.len() == 1, "{code:?} {lines:?}");
    assert!(lines[0].ends_with("emulated: true"), "{lines:?}");
}
