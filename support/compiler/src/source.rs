//! A `.cu` file, and the PTX that is made from it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::clang::Clang;
use crate::error::Result;
use crate::nvrtc::{Compiled, Nvrtc};
use crate::reproducible;

/// Starts a line of a `.cu` file that lists more options for NVRTC.
const OPTIONS_MARKER: &str = "// nvrtc:";
/// PTX for this architecture loads on Volta and on everything since.
const DEFAULT_ARCH: &str = "-arch=compute_70";
/// Headers are off because the hash covers one file: an edited header would go unnoticed.
const FIXED_OPTIONS: [&str; 2] = ["-lineinfo", "--no-source-include"];

/// The `.cu` files directly inside `folder`, in order. Editors' hidden files are left out.
pub fn sources_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".cu") && !name.starts_with('.') {
            sources.push(entry.path());
        }
    }
    sources.sort();
    Ok(sources)
}

/// One file of CUDA C.
pub struct Source {
    /// Its path from the repository's root, as messages and the PTX give it.
    pub name: String,
    text: String,
}

impl Source {
    /// Reads the file at `path`, which messages and the PTX will call `name`.
    pub fn read(path: &Path, name: &str) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            text: read_text(path).map_err(|error| format!("cannot read {name}: {error}"))?,
        })
    }

    /// The PTX in `path`, if there is one and it was made from exactly this source.
    pub fn current_ptx(&self, path: &Path) -> Option<String> {
        read_text(path)
            .ok()
            .filter(|ptx| ptx.starts_with(&self.header()))
    }

    /// Makes PTX that starts with a hash of this source. An error holds the compiler's messages.
    pub fn compile(&self, nvrtc: &Nvrtc) -> Result<Compiled> {
        let Compiled { ptx, warnings } = nvrtc.compile(&self.name, &self.text, &self.options())?;
        let ptx = self.header() + &reproducible::ptx(&ptx, &self.name);
        Ok(Compiled { ptx, warnings })
    }

    /// Makes PTX with clang. It has no hash, so it is never taken for current committed PTX.
    pub fn compile_with_clang(&self, clang: &Clang) -> Result<Compiled> {
        clang.compile(&self.name, &self.text, &self.chosen_options())
    }

    /// Makes PTX with clang if [that is chosen](Clang::is_chosen), or else with the NVRTC in
    /// `tools`. The outer error is the lack of a compiler.
    pub fn compile_with_either(&self, tools: &Path) -> Result<Result<Compiled>> {
        Ok(match Clang::is_chosen() {
            true => self.compile_with_clang(&Clang::find()?),
            false => self.compile(&Nvrtc::load(tools)?),
        })
    }

    /// What the file holds.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The options on its `// nvrtc:` lines, and the default architecture if they name none.
    pub fn chosen_options(&self) -> Vec<&str> {
        let mut options: Vec<&str> = (self.text.lines())
            .filter_map(|line| line.strip_prefix(OPTIONS_MARKER))
            .flat_map(str::split_whitespace)
            .collect();
        let is_arch = |o: &&str| o.starts_with("-arch") || o.starts_with("--gpu-architecture");
        if !options.iter().any(is_arch) {
            options.push(DEFAULT_ARCH);
        }
        options
    }

    fn options(&self) -> Vec<&str> {
        [&self.chosen_options()[..], &FIXED_OPTIONS].concat()
    }

    /// The first lines of the PTX, which say all that it was made from.
    fn header(&self) -> String {
        let hash = (self.text.bytes()).fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        format!(
            "// Made from {} by `cargo xtask kernels`. Do not edit.\n\
             // source: fnv1a64 {hash:016x}\n\
             // options: {}\n",
            self.name,
            self.options().join(" "),
        )
    }
}

/// Reads a file the same way whichever line ends the checkout or the editor gave it.
fn read_text(path: &Path) -> io::Result<String> {
    let text = fs::read_to_string(path)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
