//! Compiling an answer. If the fault is the answer's, the error is a [`Failure`].

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{bail, Context, Result};
use book_compiler::{fetch, guard::Scratch, Clang};
use book_plan::declaration;
use book_plan::Plan;
use book_repo::{files, process, Artifact, Repo};

use crate::outcome::Failure;
use crate::supervise::{self, COMPILER_PATIENCE};

/// The package that holds every exercise's cases.
const CASES: &str = "book-exercises";
/// The crates that an answer in Rust can use, and the one with the cases.
const CRATES: [&str; 4] = ["anyhow", "book_lab", "cudarc", "book_exercises"];
const ROOT_FILE: &str = "checker_main.rs";
/// A build that takes longer than this is explained.
const NOTICEABLE: Duration = Duration::from_secs(2);

/// The programs and the libraries that every check uses.
pub struct Tools<'a> {
    repo: &'a Repo,
    built: Vec<Artifact>,
    /// The one that takes NVRTC's place, if any does.
    clang: Option<Clang>,
}

impl<'a> Tools<'a> {
    /// Finds clang or fetches NVRTC, and builds the cases, if need be.
    pub fn new(repo: &'a Repo) -> Result<Self> {
        let clang = Clang::is_chosen().then(Clang::find).transpose()?;
        if clang.is_none() {
            fetch::nvrtc(&repo.tools())?;
        }
        let (_building, finished) = mpsc::channel::<()>();
        thread::spawn(move || {
            let is_slow = finished.recv_timeout(NOTICEABLE) == Err(RecvTimeoutError::Timeout);
            if is_slow && io::stderr().is_terminal() {
                eprintln!("Building the checker and the emulator. Later checks will be quick.");
            }
        });
        // With `--bins`, each library is named by its hash, so no other build puts one in its place.
        let built = book_repo::build(&mut repo.cargo(["build", "--quiet", "--bins", "-p", CASES]))?;
        Ok(Self { repo, built, clang })
    }

    /// The program that tries an answer which is only a kernel.
    pub fn kernel_cases(&self) -> Result<PathBuf> {
        self.artifact(CASES)
    }

    fn artifact(&self, name: &str) -> Result<PathBuf> {
        let found = self.built.iter().rfind(|artifact| artifact.name == name);
        let found = found.with_context(|| format!("cargo built no {name}"))?;
        Ok(found.path.clone())
    }
}

/// The compilers, at work in one check's folder.
pub struct Compilers<'a> {
    pub tools: &'a Tools<'a>,
    pub scratch: &'a Scratch,
    /// What they said of the files that did compile.
    pub warnings: String,
}

impl<'a> Compilers<'a> {
    pub fn new(tools: &'a Tools, scratch: &'a Scratch) -> Self {
        Self {
            tools,
            scratch,
            warnings: String::new(),
        }
    }

    /// Writes `text` as the file `name`, and compiles that into the file `ptx`.
    pub fn kernels(&mut self, name: &str, text: &str, ptx: &str) -> Result<()> {
        let folder = self.scratch.path();
        files::write(&folder.join(name), text)?;
        let mut compiler = Command::new(self.tools.artifact("compile-kernels")?);
        compiler.arg(path::absolute(self.tools.repo.tools())?);
        compiler.args([name, ptx]).current_dir(folder);
        compiler.envs((self.tools.clang.iter()).map(|clang| (Clang::VARIABLE, clang.program())));
        match self.run(name, compiler)? {
            None => Ok(()),
            Some(errors) => bail!(Failure::new("compile", errors)),
        }
    }

    /// The same, for a file that must have the kernel that `plan` describes. PTX does not say what a
    /// pointer points to, so the compiler is asked.
    pub fn planned_kernel(&mut self, name: &str, text: &str, ptx: &str, plan: &Plan) -> Result<()> {
        let Plan {
            kernel, parameters, ..
        } = plan;
        let asserted = format!(
            "{text}\n\n\
             template <class A, class B> struct checker_same {{ enum {{ value = 0 }}; }};\n\
             template <class A> struct checker_same<A, A> {{ enum {{ value = 1 }}; }};\n\
             static_assert(checker_same<decltype({kernel}), void({parameters})>::value, \"\");\n"
        );
        if self.kernels(name, &asserted, ptx).is_ok() {
            return Ok(());
        }
        self.kernels(name, text, ptx)?;
        let wanted = format!("extern \"C\" __global__ void {kernel}({parameters})");
        let found = match declaration::parameters(text, kernel) {
            Some(declared) => format!("has `{kernel}({declared})`"),
            None => format!("has no kernel called `{kernel}`"),
        };
        let message =
            format!("The description of the exercise asks for `{wanted}`, and {name} {found}.");
        bail!(Failure::new("signature", message))
    }

    /// Links an answer with the library of cases, as cargo built it, and gives the program.
    pub fn rust(&mut self, name: &str, text: &str) -> Result<PathBuf> {
        let (folder, function) = (self.scratch.path(), name.replace('-', "_"));
        let file = format!("{name}.rs");
        let main = format!(
            "#[path = \"{file}\"]\nmod answer;\n\
             use book_exercises::checks::{function}::{{check, Answer}};\n\
             const ANSWER: Answer = answer::{function};\n\
             fn main() -> std::process::ExitCode {{\n\
             book_exercises::main(|lab| check(lab, ANSWER))\n}}\n"
        );
        files::write(&folder.join(&file), text)?;
        files::write(&folder.join(ROOT_FILE), main)?;
        let program = folder.join(format!("answer{EXE_SUFFIX}"));
        let Some(errors) = self.run(&file, self.rustc(&program)?)? else {
            return Ok(program);
        };
        bail!(if errors.contains(&format!("--> {ROOT_FILE}")) {
            let advice = "with the parameters and the result that the starter gave it";
            let message = format!("{errors}\n\nThe checker calls `pub fn {function}`, {advice}.");
            Failure::new("signature", message)
        } else {
            Failure::new("compile", format!("{file} does not compile:\n{errors}"))
        })
    }

    fn rustc(&self, program: &Path) -> Result<Command> {
        let (folder, mut rustc) = (self.scratch.path(), process::rustc());
        rustc.args(["--edition=2021", "-Cstrip=debuginfo", "-Adead_code", "-o"]);
        rustc.arg(program).arg(folder.join(ROOT_FILE));
        rustc.arg(joined("--remap-path-prefix=", folder, "="));
        for name in CRATES {
            let library = self.tools.artifact(name)?;
            rustc.arg(joined(&format!("--extern={name}="), &library, ""));
        }
        let dependencies = self.tools.artifact("cudarc")?.with_file_name("");
        rustc.arg(joined("-Ldependency=", &dependencies, ""));
        // rustup chooses the toolchain by the folder, and it must be the one that cargo used.
        rustc.current_dir(self.tools.repo.root());
        Ok(rustc)
    }

    /// Runs a compiler on `file`, and gives its errors if it has any.
    fn run(&mut self, file: &str, compiler: Command) -> Result<Option<String>> {
        let (status, said) = supervise::compiler(self.scratch, compiler)?;
        let seconds = COMPILER_PATIENCE.as_secs();
        let trouble = match status {
            Some(status) if status.success() => {
                self.warnings += said.trim_start();
                return Ok(None);
            }
            Some(status) if status.code() == Some(1) => return Ok(Some(said.trim_end().into())),
            Some(status) => format!("crashed on {file} ({status})"),
            None => format!("was stopped after {seconds} seconds on {file}"),
        };
        let message = format!("The compiler {trouble}.\n{said}");
        bail!(Failure::new("compile", message))
    }
}

fn joined(before: &str, path: &Path, after: &str) -> OsString {
    [before.as_ref(), path.as_os_str(), after.as_ref()]
        .into_iter()
        .collect()
}
