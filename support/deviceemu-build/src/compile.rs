//! Has NVRTC compile a reader's source, fetching what that takes.

use std::path::Path;
use std::{env, fmt};

use anyhow::{bail, Context, Result};
use book_compiler::{fetch, Compiled, Nvrtc, Source};

use crate::{dwarf, signature};

/// NVRTC's words for a header that it does not find.
const NO_HEADER: &str = "open source file";
const ABOUT_HEADERS: &str = "\
    note: a kernel can include your own headers and CUDA's, but not those of C or C++.\n\
    `printf`, `assert` and the maths functions need none, and <cuda/std/cstdint> has `uint32_t`.";

/// Marks an error as a download's. It holds why the download was needed.
#[derive(Debug)]
pub struct NotFetched(String);

impl fmt::Display for NotFetched {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The PTX of `source`, after lines that describe its kernels.
pub fn with_signatures(source: &Source) -> Result<String> {
    let nvrtc =
        find_nvrtc().with_context(|| NotFetched(format!("{} is new or edited", source.name)))?;
    let compile = |options: &[String], more: &[&str]| {
        let options: Vec<&str> = (options.iter().map(String::as_str))
            .chain(more.iter().copied())
            .collect();
        nvrtc.compile(&source.name, source.text(), &options)
    };
    let lacks_header = |result: &book_compiler::Result<Compiled>| {
        (result.as_ref().err().map(ToString::to_string)).filter(|log| log.contains(NO_HEADER))
    };

    let mut options: Vec<String> = source
        .chosen_options()
        .into_iter()
        .map(Into::into)
        .collect();
    let mut result = compile(&options, &["-lineinfo"]);
    if let Some(log) = lacks_header(&result) {
        let folders = (fetch::cache().and_then(|cache| fetch::headers(&cache)))
            .with_context(|| NotFetched(format!("{log}\nCUDA's headers may have it")))?;
        options.extend((folders.iter()).map(|folder| format!("-I{}", folder.display())));
        result = compile(&options, &["-lineinfo"]);
    }
    if let Some(log) = lacks_header(&result) {
        bail!("{log}\n{ABOUT_HEADERS}");
    }
    let Compiled { ptx, warnings } = result?;
    for line in warnings.lines() {
        println!("cargo::warning={line}");
    }

    // Only a debug build says what the parameters are. Some inline assembly needs the optimiser.
    options.retain(|option| option != "-G" && option != "--device-debug");
    let debug = compile(&options, &["-G"]).or_else(|_| compile(&options, &["-G", "--dopt=on"]))?;
    let entries = dwarf::read(&debug.ptx)
        .with_context(|| format!("cannot read the parameters in {}", source.name))?;
    let here = env::current_dir()?;
    Ok(signature::lines(&entries, &ptx) + &with_relative_paths(&ptx, &here))
}

/// A reader of the book has NVRTC in the checkout already.
fn find_nvrtc() -> book_compiler::Result<Nvrtc> {
    let checkouts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools");
    Nvrtc::load(&checkouts).or_else(|_| fetch::nvrtc(&fetch::cache()?))
}

/// NVRTC puts the current folder before each source's name. Without it, the crate can move.
fn with_relative_paths(ptx: &str, folder: &Path) -> String {
    let escape = |byte: u8| match byte {
        b'\\' => "/".into(),
        b'"' => "\\\"".into(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let folder: String = folder.to_string_lossy().bytes().map(escape).collect();
    let line = |line: &str| match line.trim_start().starts_with(".file") {
        true => (line.replace("\\\\", "/")).replacen(&format!("\"{folder}/"), "\"", 1) + "\n",
        false => format!("{line}\n"),
    };
    ptx.trim_end().lines().map(line).collect()
}
