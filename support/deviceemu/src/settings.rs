//! The variables, and what a program may choose in their place. `cuInit` reads them once.

use crate::capability::Capability;
use crate::ffi::{Result, Status};
use crate::visible;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a finding does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// It is printed, and fails the next synchronisation.
    On,
    /// It is printed, and the program goes on.
    Warn,
    /// Nothing is looked for, and only what would stop a GPU stops a kernel.
    Off,
}

pub struct Settings {
    /// The number that each visible device has among them all.
    pub devices: Vec<usize>,
    /// A launch returns only when it has run.
    pub launch_blocking: bool,
    pub capability: Capability,
    pub memory: u64,
    pub checks: Checks,
    pub profile: bool,
    /// Whether to warn where a NaN is first made.
    pub nans: bool,
    pub budget: u64,
    pub cores: usize,
    /// The folder that the PTX's paths of source files start from.
    pub sources: Option<PathBuf>,
    /// A folder of PTX to load in place of a program's own.
    pub substitutes: Option<PathBuf>,
    pub report: Option<LogFile>,
    pub profile_report: Option<LogFile>,
    pub trace: Option<LogFile>,
    pub work_report: Option<LogFile>,
}

/// A file to append to, and the variable that named it.
#[derive(Clone)]
pub struct LogFile {
    pub variable: &'static str,
    pub path: PathBuf,
}

/// What the program has chosen, which goes before the variables.
struct Chosen {
    checks: Option<Checks>,
    profile: Option<bool>,
    keeps_devices: bool,
}

fn chosen() -> MutexGuard<'static, Chosen> {
    static CHOSEN: Mutex<Chosen> = Mutex::new(Chosen {
        checks: None,
        profile: None,
        keeps_devices: false,
    });
    CHOSEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Chooses in place of `DEVICEEMU_CHECK`. Call it before cudarc is first used.
pub fn set_checks(checks: Checks) {
    chosen().checks = Some(checks);
}

/// Chooses in place of `DEVICEEMU_PROFILE`: whether to print each kernel's counts as the process
/// ends. Call it before cudarc is first used.
pub fn set_profile(print: bool) {
    chosen().profile = Some(print);
}

/// Ignores a `CUDA_VISIBLE_DEVICES` that would leave no device. It is for a program that turns to
/// the emulator when its GPUs are hidden. Call it before cudarc is first used.
pub fn keep_devices_visible() {
    chosen().keeps_devices = true;
}

fn devices(keeps_some: bool) -> Result<Vec<usize>> {
    let count = variable("DEVICEEMU_DEVICES", "a number up to 64", 2, |text| {
        text.parse().ok().filter(|&count| count <= 64)
    })?;
    if count == 0 {
        return Err(Status::NoDevice.because("DEVICEEMU_DEVICES is 0"));
    }
    let list = std::env::var_os("CUDA_VISIBLE_DEVICES");
    match list.map(|list| visible::devices(&list.to_string_lossy(), count)) {
        Some(visible) if visible.is_ok() || !keeps_some => visible,
        _ => Ok((0..count).collect()),
    }
}

/// The checks that have been chosen, by [`set_checks`] or `DEVICEEMU_CHECK`.
pub fn chosen_checks() -> Checks {
    let chosen = chosen().checks;
    chosen.or_else(|| checks().ok()).unwrap_or(Checks::On)
}

fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn log_file(variable: &'static str) -> Option<LogFile> {
    path(variable).map(|path| LogFile { variable, path })
}

fn folder(name: &str) -> Result<Option<PathBuf>> {
    let Some(path) = path(name) else {
        return Ok(None);
    };
    match std::path::absolute(&path) {
        Ok(folder) if folder.is_dir() => Ok(Some(folder)),
        _ => Err(Status::InvalidValue.because(format!("{name} is {path:?}; it must be a folder"))),
    }
}

fn variable<T>(
    name: &str,
    expected: &str,
    default: T,
    read: impl Fn(&str) -> Option<T>,
) -> Result<T> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else {
        return Ok(default);
    };
    value.to_str().and_then(read).ok_or_else(|| {
        Status::InvalidValue.because(format!("{name} is {value:?}; it must be {expected}"))
    })
}

/// `1000`, `64K`, `100M` or `4G`, in powers of 1024.
fn amount(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]))?;
    digits
        .parse::<u64>()
        .ok()?
        .checked_mul(1 << (10 * power))
        .filter(|&amount| amount > 0)
}

fn checks() -> Result<Checks> {
    variable(
        "DEVICEEMU_CHECK",
        "on, warn or off",
        Checks::On,
        |text| match text {
            "on" => Some(Checks::On),
            "warn" => Some(Checks::Warn),
            "off" => Some(Checks::Off),
            _ => None,
        },
    )
}

fn switch(name: &str) -> Result<bool> {
    variable(name, "1 or 0", false, |text| {
        matches!(text, "0" | "1").then(|| text == "1")
    })
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let sizes = "a number above 0, such as 1000, 64M or 4G";
        let all_cores = std::thread::available_parallelism().map_or(1, usize::from);
        let chosen = chosen();
        Ok(Self {
            launch_blocking: std::env::var_os("CUDA_LAUNCH_BLOCKING").is_some_and(|on| on == "1"),
            capability: variable(
                "DEVICEEMU_CAPABILITY",
                Capability::NAMES,
                Capability::NEWEST,
                Capability::named,
            )?,
            memory: variable("DEVICEEMU_MEMORY", sizes, 4 << 30, amount)?,
            budget: variable("DEVICEEMU_BUDGET", sizes, 2 << 30, amount)?,
            checks: chosen.checks.map_or_else(checks, Ok)?,
            profile: chosen
                .profile
                .map_or_else(|| switch("DEVICEEMU_PROFILE"), Ok)?,
            nans: switch("DEVICEEMU_NAN")?,
            cores: variable("DEVICEEMU_CORES", "a number above 0", all_cores, |text| {
                text.parse()
                    .ok()
                    .filter(|&cores| cores > 0)
                    .map(|cores: usize| cores.min(all_cores))
            })?,
            sources: folder("DEVICEEMU_SOURCES")?,
            substitutes: folder("DEVICEEMU_SUBSTITUTES")?,
            report: log_file("DEVICEEMU_REPORT"),
            profile_report: log_file("DEVICEEMU_PROFILE_REPORT"),
            trace: log_file("DEVICEEMU_TRACE"),
            work_report: log_file("DEVICEEMU_WORK_REPORT"),
            devices: devices(chosen.keeps_devices)?,
        })
    }
}
