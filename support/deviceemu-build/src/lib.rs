//! The build script of a crate that `new` made. Its `build.rs` only calls [`kernels`].
//!
//! Each `kernels/NAME.cu` becomes a constant `NAME` in `$OUT_DIR/kernels.rs`, for the package
//! `deviceemu-launch`. The constant holds the PTX, and what is needed to check a launch: each
//! kernel's parameters, and the fields of the crate's own structs.

#![warn(missing_docs)]

mod compile;
mod dwarf;
mod headers;
mod signature;
mod structs;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use anyhow::{ensure, Context, Result};
use book_compiler::{build_script, Source};

const FOLDER: &str = "kernels";
/// Set to 1, it has the PTX written beside each source, for machines that have no compiler.
const SAVE: &str = "DEVICEEMU_SAVE_PTX";

/// Compiles each kernel file that was edited, or whose headers were. An error fails the build.
///
/// NVRTC and CUDA's headers are downloaded when they are first needed.
pub fn kernels() {
    println!("cargo::rerun-if-env-changed={SAVE}");
    watch(FOLDER.as_ref());
    if let Err(error) = generate() {
        build_script::fail(format!("{error:#}"));
        // This has cargo show all that was printed, and so what pip said.
        if error.is::<compile::NotFetched>() {
            process::exit(1);
        }
    }
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Cargo starts a build script in its package's folder, so paths here are from that.
fn generate() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("call this from build.rs")?);
    let sources = book_compiler::sources_in(FOLDER.as_ref())
        .with_context(|| format!("cannot list the folder {FOLDER}/"))?;
    let mut code = structs::table();
    for path in sources {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{FOLDER}/{stem}.cu");
        let constant = stem.to_ascii_uppercase().replace(['-', ' ', '.'], "_");
        ensure!(
            constant.starts_with(char::is_alphabetic)
                && constant.chars().all(|c| c.is_alphanumeric() || c == '_'),
            "{name}: start the name with a letter, and use only letters, digits and _"
        );
        let (saved, built) = (path.with_extension("ptx"), out.join(format!("{stem}.ptx")));
        let ptx = ptx_of(&Source::read(&path, &name)?, [&saved, &built])?;
        write_if_changed(&built, &ptx)?;
        if env::var_os(SAVE).is_some_and(|value| value == "1") {
            write_if_changed(&saved, &ptx)?;
        }
        code += &format!(
            "/// The kernels of `{name}`.\n\
             #[allow(dead_code)]\n\
             pub const {constant}: ::deviceemu_launch::Kernels =\n    \
             ::deviceemu_launch::Kernels::new(include_str!(\"{stem}.ptx\"), own_structs());\n"
        );
    }
    write_if_changed(&out.join("kernels.rs"), &code)
}

/// The PTX in one of `earlier`, if that was made from this source and these headers, or else new.
fn ptx_of(source: &Source, earlier: [&Path; 2]) -> Result<String> {
    let headers = headers::of(source);
    headers.iter().for_each(|header| watch(&header.path));
    let stamp = format!(
        "//! Made from {}. It is used only until that file, or a header of it, is edited.\n\
         //! format 1, sources {:016x}\n",
        source.name,
        headers::hash(source, &headers),
    );
    let current = (earlier.iter())
        .filter_map(|path| Some(fs::read_to_string(path).ok()?.replace("\r\n", "\n")))
        .find(|ptx| ptx.starts_with(&stamp));
    current.map_or_else(|| Ok(stamp + &compile::with_signatures(source)?), Ok)
}

/// A file that is cut short would still start with its stamp, so it is written aside first.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    let aside = path.with_extension("part");
    (fs::write(&aside, text).and_then(|()| fs::rename(&aside, path)))
        .with_context(|| format!("cannot write {}", path.display()))
}
