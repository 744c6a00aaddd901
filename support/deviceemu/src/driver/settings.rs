//! The `DEVICEEMU_` variables, which are read once, by `cuInit`. Those that name a file are
//! read by [`super::files::Log`].

use super::status::{Result, Status};
use crate::check::Checks;

pub struct Settings {
    pub devices: u64,
    pub memory: u64,
    pub checks: Checks,
    pub profile: bool,
    pub budget: u64,
    pub cores: usize,
}

fn variable<T>(name: &str, expected: &str, default: T, read: impl Fn(&str) -> Option<T>) -> Result<T> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(default) };
    value
        .to_str()
        .and_then(read)
        .ok_or_else(|| Status::InvalidValue.because(format!("{name} is {value:?}; it must be {expected}")))
}

/// `1000`, `64K`, `100M` or `4G`, in powers of 1024.
fn amount(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "K", "M", "G", "T"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power)).filter(|&amount| amount > 0)
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let sizes = "a number above 0, such as 1000, 64M or 4G";
        let all_cores = std::thread::available_parallelism().map_or(1, usize::from);
        let settings = Self {
            devices: variable("DEVICEEMU_DEVICES", "a number up to 64", 2, |text| {
                text.parse().ok().filter(|&count| count <= 64)
            })?,
            memory: variable("DEVICEEMU_MEMORY", sizes, 4 << 30, amount)?,
            budget: variable("DEVICEEMU_BUDGET", sizes, 2 << 30, amount)?,
            checks: variable("DEVICEEMU_CHECK", "on, warn or off", Checks::On, |text| match text {
                "on" => Some(Checks::On),
                "warn" => Some(Checks::Warn),
                "off" => Some(Checks::Off),
                _ => None,
            })?,
            profile: variable("DEVICEEMU_PROFILE", "1 or 0", false, |text| {
                matches!(text, "0" | "1").then(|| text == "1")
            })?,
            cores: variable("DEVICEEMU_CORES", "a number above 0", all_cores, |text| {
                text.parse().ok().filter(|&cores| cores > 0).map(|cores: usize| cores.min(all_cores))
            })?,
        };
        if settings.devices == 0 {
            return Err(Status::NoDevice.because("DEVICEEMU_DEVICES is 0"));
        }
        Ok(settings)
    }
}
