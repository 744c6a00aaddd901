//! A folder that stands in for the CUDA toolkit.
//!
//! ```text
//! bin/nvcc    a script that calls this program, which calls the real nvcc
//! include     a link to the real toolkit's headers
//! more/       a header that NVIDIA's wheels leave out
//! lib64/      the emulator, under the names of the driver and the runtime
//! programs/   what `run` has built
//! ```

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::files::{link, replace};
use crate::nvcc;

/// The variable that says where the loader looks first.
pub const LOADER_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// All lead to one file, or a process that opened two would get two emulators.
const LIBRARY_NAMES: &[&str] = if cfg!(windows) {
    // Windows looks among its own libraries before `PATH`, and a card's driver is one of those.
    // cudarc asks for the first name first, and so gets the emulator all the same.
    &["cuda.dll", "nvcuda.dll"]
} else if cfg!(target_os = "macos") {
    &["libcuda.dylib"]
} else {
    &["libcuda.so", "libcuda.so.1", "libcudart.so"]
};

/// Only a stand-in toolkit has this file.
const PROFILER_HEADER: &str = "more/cuda_profiler_api.h";
const PROFILER_CALLS: &str = "#pragma once
#include <driver_types.h>
#ifdef __cplusplus
extern \"C\" {
#endif
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
#ifdef __cplusplus
}
#endif
";

/// A stand-in toolkit, and where its real compilers are fetched to.
pub struct Toolkit {
    pub(crate) folder: PathBuf,
    pub(crate) tools: PathBuf,
}

impl Toolkit {
    /// Makes one in the folder `toolkit` beside `library`, which is `deviceemu-runtime`'s.
    pub fn new(library: &Path, tools: &Path) -> Result<Self> {
        let toolkit = Self {
            folder: library.with_file_name("toolkit"),
            tools: tools.into(),
        };
        for name in LIBRARY_NAMES {
            link(&toolkit.libraries().join(name), library)?;
        }
        Ok(toolkit)
    }

    /// The folder in which the loader finds the emulator as the driver.
    pub fn libraries(&self) -> PathBuf {
        self.folder.join("lib64")
    }

    pub(crate) fn archive(&self, name: &str) -> PathBuf {
        self.libraries().join(format!("lib{name}.a"))
    }

    pub(crate) fn more_headers(&self) -> PathBuf {
        self.folder.join(PROFILER_HEADER).with_file_name("")
    }

    /// Whether `nvcc` is the script of this or another stand-in toolkit.
    pub(crate) fn owns(nvcc: &Path) -> bool {
        nvcc.with_file_name("..").join(PROFILER_HEADER).exists()
    }

    /// Adds what building a program needs.
    pub(crate) fn add_compiler(&self) -> Result<()> {
        replace(&self.folder.join(PROFILER_HEADER), PROFILER_CALLS.as_ref())?;
        // A linker reads a library that is text as a script. A program that is linked through this
        // one holds the emulator's whole path, and so runs outside `emulate` too.
        let script = format!(
            "INPUT(\"{}\")\n",
            self.libraries().join("libcuda.so.1").display()
        );
        replace(&self.archive("cudart_static"), script.as_ref())?;
        link(&self.folder.join("lib"), "lib64".as_ref())?;

        let this = env::current_exe().context("cannot tell where this program is")?;
        let words = [
            this.as_os_str(),
            nvcc::COMMAND.as_ref(),
            self.folder.as_ref(),
            self.tools.as_ref(),
        ];
        let line = words.map(quoted).join(&b' ');
        let script = [b"#!/bin/sh\nexec ", &line[..], b" \"$@\"\n"].concat();
        replace(&self.folder.join("bin/nvcc"), &script)
    }

    /// Makes the build tools that `command` starts find this toolkit, and no other.
    pub(crate) fn offer_compiler(&self, command: &mut Command) -> Result<()> {
        self.add_compiler()?;
        prepend(command, "PATH", &[self.folder.join("bin")])?;
        for variable in ["LIBRARY_PATH", "CMAKE_LIBRARY_PATH", "LD_RUN_PATH"] {
            prepend(command, variable, &[self.libraries()])?;
        }
        for variable in ["CUDA_PATH", "CUDA_HOME"] {
            command.env(variable, &self.folder);
        }
        command.env("CUDACXX", self.folder.join("bin/nvcc"));
        Ok(())
    }
}

/// Puts `folders` at the front of the list in one of the command's variables.
pub fn prepend(command: &mut Command, variable: &str, folders: &[PathBuf]) -> Result<()> {
    let inherited = env::var_os(variable).filter(|paths| !paths.is_empty());
    let paths = (folders.iter().cloned()).chain(inherited.iter().flat_map(env::split_paths));
    let paths = env::join_paths(paths).with_context(|| format!("cannot set {variable}"))?;
    command.env(variable, paths);
    Ok(())
}

/// One word for `sh`, whatever it holds.
fn quoted(word: &OsStr) -> Vec<u8> {
    let pieces: Vec<_> = word
        .as_encoded_bytes()
        .split(|&byte| byte == b'\'')
        .collect();
    [b"'", &pieces.join(&b"'\\''"[..])[..], b"'"].concat()
}
