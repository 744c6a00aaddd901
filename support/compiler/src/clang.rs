//! Finds and drives a native clang, for machines that have no NVRTC.

use std::env;
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::Result;
use crate::nvrtc::Compiled;
use crate::prelude::{CLANG_ARGS, PRELUDE};

/// The oldest release that has been tried.
const OLDEST: u32 = 19;

/// Where to look: Homebrew's on Apple silicon and on Intel, which are not on `PATH`, and then others.
const USUAL: [&str; 7] = [
    "/opt/homebrew/opt/llvm/bin/clang",
    "/usr/local/opt/llvm/bin/clang",
    "clang",
    "clang-22",
    "clang-21",
    "clang-20",
    "clang-19",
];

const ADVICE: &str = if cfg!(target_os = "macos") {
    "Apple's own will not do. Install Homebrew's: brew install llvm"
} else {
    "Install one, such as Debian's: apt install clang-19"
};

/// A clang that can write PTX. It needs no CUDA toolkit and no GPU.
pub struct Clang(PathBuf);

impl Clang {
    /// The variable that names a clang, and makes it take NVRTC's place.
    pub const VARIABLE: &str = "BOOK_CLANG";

    /// Whether kernels are to be compiled by clang: one is named, or NVIDIA makes no NVRTC here.
    pub fn is_chosen() -> bool {
        named().is_some() || !cfg!(any(target_os = "linux", windows))
    }

    /// The one that is named, or else the first that suits of those in the usual places.
    pub fn find() -> Result<Self> {
        let variable = Self::VARIABLE;
        let wanted = format!("Kernels need clang {OLDEST} or later, with its NVPTX back end.");
        let Some(program) = named() else {
            let found = USUAL.iter().find_map(|it| Self::at(it.as_ref()).ok());
            let advice = format!("{ADVICE}\nIf you have one elsewhere, name it in {variable}.");
            return found
                .ok_or_else(|| format!("no clang that suits is here.\n{wanted}\n{advice}").into());
        };
        Self::at(&program).map_err(|fault| {
            format!(
                "{variable} is {}, which {fault}.\n{wanted}\n{ADVICE}",
                program.display()
            )
            .into()
        })
    }

    /// The error ends the sentence "this clang…".
    fn at(program: &Path) -> Result<Self> {
        let ask = |question| {
            let output = Command::new(program).arg(question).output();
            let output = output.map_err(|error| format!("does not run ({error})"))?;
            Result::Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        if !ask("--print-targets")?.contains("nvptx64") {
            return Err("cannot write PTX".into());
        }
        let version = ask("-dumpversion")?;
        match version.split('.').next().map(str::parse) {
            // A path must still lead to it from another folder.
            Some(Ok(OLDEST..)) if program.components().count() > 1 => {
                Ok(Self(path::absolute(program).unwrap_or(program.into())))
            }
            Some(Ok(OLDEST..)) => Ok(Self(program.into())),
            _ => Err(format!("is release {version}").into()),
        }
    }

    /// What to put in [`Self::VARIABLE`] to choose this one.
    pub fn program(&self) -> &Path {
        &self.0
    }

    /// Compiles `text`, with `options` for NVRTC. The error holds clang's own messages, which call
    /// the file `name`.
    pub fn compile(&self, name: &str, text: &str, options: &[&str]) -> Result<Compiled> {
        let mut clang = Command::new(&self.0);
        clang.args(CLANG_ARGS);
        for option in options {
            let refusal = || format!("{name} does not compile: the option {option} needs NVRTC");
            clang.args(for_clang(option).ok_or_else(refusal)?);
        }
        clang.args(["-fdebug-compilation-dir=.", "-S", "-o", "-", "-"]);
        clang.stdin(Stdio::piped()).stdout(Stdio::piped());
        let cannot_run = |error| format!("cannot run {}: {error}", self.0.display());
        let mut clang = clang.stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        // The 3 makes the prelude a system header. The emulator knows from its name that it is not
        // the reader's. If clang stops reading, its messages say why.
        let _ = clang.stdin.take().map(|mut input| {
            let prelude = format!("# 1 \"__clang_cuda_prelude.h\" 3\n{PRELUDE}");
            input.write_all(format!("{prelude}\n# 1 {name:?}\n{text}\n").as_bytes())
        });
        let output = clang.wait_with_output().map_err(cannot_run)?;
        let [ptx, log] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        if !output.status.success() {
            return Err(format!("{name} does not compile:\n{}", log.trim()).into());
        }
        // NVRTC's PTX names a file with no folder before it.
        let ptx = ptx.replace(" \".\" \"", " \"");
        let warnings = log.trim().into();
        Ok(Compiled { ptx, warnings })
    }
}

fn named() -> Option<PathBuf> {
    let value = env::var_os(Clang::VARIABLE);
    value.filter(|it| !it.is_empty()).map(PathBuf::from)
}

/// clang's form of one of NVRTC's options. `book/playground/compile.js` takes the same ones.
fn for_clang(option: &str) -> Option<Vec<String>> {
    if let Some(("-arch" | "--gpu-architecture", target)) = option.split_once('=') {
        let (_, number) = target.split_once('_')?;
        return Some(vec!["-target-cpu".into(), format!("sm_{number}")]);
    }
    let is_shared = |start| option.strip_prefix(start).is_some_and(|it| !it.is_empty());
    (["-D", "-U", "-std="].into_iter().any(is_shared)).then(|| vec![option.into()])
}
