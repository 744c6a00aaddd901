//! Tools that come as Python wheels, which pip downloads.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::receipt::{self, Check};
use super::staging::{self, Staging};
use crate::error::Result;
use crate::record;

/// The ways to start pip: a program, and its first arguments.
const PIPS: [(&str, &[&str]); 4] = [
    ("python3", &["-m", "pip"]),
    ("python", &["-m", "pip"]),
    ("py", &["-m", "pip"]),
    ("uv", &["pip"]),
];

/// As variables, because pip and uv each refuse the other's flags.
const SETTINGS: [(&str, &str); 6] = [
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("PIP_NO_INPUT", "1"),
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_ROOT_USER_ACTION", "ignore"),
    ("PIP_USER", "0"),
    // A link into uv's cache would carry damage back there.
    ("UV_LINK_MODE", "copy"),
];

/// A tool that is some of NVIDIA's wheels, unpacked into one folder.
pub struct Wheels {
    /// With the first wheel's version, this names the folder.
    pub(super) name: &'static str,
    /// Each wheel's name and version.
    pub(super) pins: &'static [(&'static str, &'static str)],
    /// The folders whose files must be executable, which a wheel does not say.
    pub(super) programs: &'static [&'static str],
}

impl Wheels {
    /// The tool's folder in `tools`. It is downloaded first, unless it is there and passes `check`.
    pub fn provide(&self, tools: &Path, check: Check) -> Result<PathBuf> {
        let verify = |folder: &Path| {
            for (wheel, version) in self.pins {
                receipt::verify(folder, &record::of_wheel(wheel, version), check)?;
            }
            (self.programs.iter()).try_for_each(|inside| make_executable(&folder.join(inside)))
        };
        let name = format!("{}-{}", self.name, self.pins[0].1);
        staging::provide(tools, &name, &verify, &|staging| {
            self.download(staging, &name, tools)
        })
    }

    fn download(&self, staging: &Staging, name: &str, tools: &Path) -> Result<()> {
        if !cfg!(any(target_os = "linux", windows)) {
            let advice = "compile in a Linux container";
            return Err(format!("NVIDIA makes {name} for Linux and Windows only: {advice}").into());
        }
        let mut pip = find_pip(&staging.scratch()).ok_or_else(|| {
            format!("{name} comes as a Python wheel, and there is no pip: install pip or uv")
        })?;
        let tools = tools.display();
        crate::guard::note(format!("fetching {name} with pip, into {tools}"));
        pip.args(["install", "--no-deps", "--only-binary=:all:"]);
        pip.args((self.pins.iter()).map(|(wheel, version)| format!("{wheel}=={version}")));
        pip.arg("--target").arg(staging.tool()).envs(SETTINGS);
        staging.run(&mut pip).map_err(|error| {
            let advice = "pip's own words are above. It needs the network, and room on the disk";
            format!("cannot download {name}: {error}\n{advice}.").into()
        })
    }
}

/// Python looks for modules in the current folder first, so pip starts in an `empty` one.
fn find_pip(empty: &Path) -> Option<Command> {
    PIPS.into_iter().find_map(|(program, args)| {
        let command = || {
            let mut command = Command::new(program);
            command.args(args).current_dir(empty);
            command
        };
        let output = command().arg("--help").output().ok()?;
        output.status.success().then(command)
    })
}

#[cfg(unix)]
fn make_executable(folder: &Path) -> Result<()> {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;
    let mark_all = || -> std::io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let mode = fs::metadata(&path)?.permissions().mode();
            if mode & 0o100 == 0 {
                fs::set_permissions(path, Permissions::from_mode(mode | 0o111))?;
            }
        }
        Ok(())
    };
    mark_all().map_err(|error| format!("cannot make its programs executable: {error}").into())
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> Result<()> {
    Ok(())
}
