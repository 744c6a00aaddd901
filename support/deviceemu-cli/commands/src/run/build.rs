//! Building a program, unless the one from last time is still right.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use anyhow::{Context, Result};

use super::request::{is_built, Request};
use super::stamp;
use crate::files::{replace, scratch_in};
use crate::nvcc::flags::take;
use crate::nvcc::{call, Nvcc};
use crate::toolkit::Toolkit;

/// A program that has not been built for this long is thrown away.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// The variables that change what nvcc builds.
const VARIABLES: [&str; 6] = [
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "NVCC_CCBIN",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
];

/// Where the program is.
pub fn program(request: &Request, toolkit: &Toolkit) -> Result<PathBuf> {
    toolkit.add_compiler()?;
    let nvcc = Nvcc::find(toolkit)?;
    let flags: Vec<OsString> = nvcc
        .command(&request.flags)?
        .get_args()
        .map(Into::into)
        .collect();
    let inputs = (
        env::current_dir()?,
        &request.sources,
        &nvcc.program,
        flags,
        VARIABLES.map(env::var_os),
    );
    let programs = toolkit.folder.join("programs");
    let folder = programs.join(format!("{:016x}", stamp::hash(inputs)));
    let program = folder.join(request.sources[0].file_stem().unwrap_or_default());

    let stamp = folder.join(".stamp");
    if !(program.exists() && fs::read_to_string(&stamp).is_ok_and(|stamp| stamp::holds(&stamp))) {
        remove_old(&programs);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let _ = fs::remove_file(&stamp);
        let start = SystemTime::now();
        let files = build(request, &nvcc, &program)?;
        if let Some(text) = stamp::of(&files, &rivals(request, &files), start) {
            replace(&stamp, text.as_ref())?;
        }
    }
    let Some(output) = &request.output else {
        return Ok(program);
    };
    let output = std::path::absolute(output)?;
    replace(&output, &fs::read(program)?).map(|()| output)
}

/// Compiles the sources side by side, links them, and returns every file that went into `program`.
fn build(request: &Request, nvcc: &Nvcc, program: &Path) -> Result<Vec<PathBuf>> {
    if io::stderr().is_terminal() {
        eprintln!("compiling {} with nvcc", request.sources[0].display());
    }
    let scratch = scratch_in(&program.with_file_name(""))?;
    let (built, flags): (Vec<_>, Vec<_>) =
        (request.flags.iter().cloned()).partition(|word| is_built(word.as_ref()));
    let objects: Vec<PathBuf> = (0..request.sources.len())
        .map(|index| scratch.path().join(format!("{index}.o")))
        .collect();

    let mut commands = Vec::new();
    for (source, object) in request.sources.iter().zip(&objects) {
        let mut command = nvcc.command(&flags)?;
        command
            .args(["-c", "-MD", "-MF"])
            .arg(object.with_extension("d"));
        command.arg(source).arg("-o").arg(object);
        commands.push(command);
    }
    for batch in commands.chunks_mut(thread::available_parallelism().map_or(1, usize::from)) {
        thread::scope(|scope| {
            let started: Vec<_> = (batch
                .iter_mut()
                .map(|command| scope.spawn(|| call(command))))
            .collect();
            (started.into_iter()).try_for_each(|one| one.join().expect("it does not panic"))
        })?;
    }

    // `-x cu` would make nvcc take the objects for sources.
    let (mut flags, draft) = (request.flags.clone(), scratch.path().join("program"));
    take(&mut flags, &["-x", "--x"]);
    call(nvcc.command(&flags)?.args(&objects).arg("-o").arg(&draft))?;
    fs::rename(draft, program)?;

    let mut files: Vec<PathBuf> = built.into_iter().map(Into::into).collect();
    files.extend(archives(&flags).chain([nvcc.program.with_file_name("../bin/nvcc")]));
    for object in objects {
        let rule = fs::read(object.with_extension("d"))?;
        files.extend(stamp::prerequisites(&String::from_utf8_lossy(&rule)));
    }
    Ok(files)
}

/// The values of a flag such as `-I`, which may also be joined to it.
fn values(flags: &[OsString], name: &str) -> Vec<OsString> {
    let mut rest = flags.to_vec();
    let mut values = take(&mut rest, &[name]);
    let joined = |word: &OsString| Some(word.to_str()?.strip_prefix(name)?.into());
    values.extend(rest.iter().filter_map(joined));
    values
}

/// Where a new header would be found in place of one of `files`.
fn rivals(request: &Request, files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let beside = request
        .sources
        .iter()
        .map(|source| source.with_file_name(""));
    let folders = beside.chain(values(&request.flags, "-I").into_iter().map(PathBuf::from));
    let names = || {
        files
            .iter()
            .filter(|file| file.extension().is_some())
            .filter_map(|file| file.file_name())
    };
    let paths = folders.flat_map(|folder| names().map(move |name| folder.join(name)));
    paths.filter(|path| !path.exists()).collect()
}

/// The static libraries that `-l` finds in the folders that `-L` names.
fn archives(flags: &[OsString]) -> impl Iterator<Item = PathBuf> {
    let mut paths = Vec::new();
    for folder in values(flags, "-L") {
        let path = |name: OsString| Path::new(&folder).join(format!("lib{}.a", name.display()));
        paths.extend(values(flags, "-l").into_iter().map(path));
    }
    paths.into_iter().filter(|path| path.is_file())
}

fn remove_old(programs: &Path) {
    for entry in programs.read_dir().into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|folder| folder.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
