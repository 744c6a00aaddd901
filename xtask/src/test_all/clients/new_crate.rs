//! Part of the step `own-crate`: a crate that `new` made, edited as a reader would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{ensure, Result};
use book_compiler::committed;
use book_repo::{files, process, Repo};

const TEMPLATE_PTX: &str = "support/deviceemu-cli/new/template/kernels/saxpy.ptx";
const PTX: &str = "kernels/saxpy.ptx";
const KERNEL: &str = "kernels/saxpy.cu";
const MAIN: &str = "src/main.rs";

/// `target` is the folder for cargo, which keeps the emulator built from one run to the next.
pub fn check(repo: &Repo, target: &Path) -> Result<()> {
    let parent = tempfile::tempdir()?;
    let folder = parent.path().join("1 书 fn");
    let args = deviceemu_new::command().get_matches_from(["new".as_ref(), folder.as_os_str()]);
    deviceemu_new::run(&args, Some(repo.root()))?;
    let made = Made {
        repo,
        folder,
        target,
    };
    // A crate's build is kept under a name that does not depend on its folder.
    expect(
        &mut made.cargo(&["clean", "--package", "my-1-fn"]),
        true,
        &[],
    )?;

    made.has_current_ptx()?;
    expect(
        &mut made.cargo(&["run"]),
        true,
        &["Device: deviceemu", "[12.0, 24.0, 36.0]"],
    )?;
    expect(
        &mut made.cargo(&["test"]),
        true,
        &["Device: deviceemu", "1 passed"],
    )?;
    made.shows_mistakes()?;
    made.follows_headers()?;
    // cudarc does not compile with both `f16` and the NCCL that the chapters ask for.
    let tree = process::read(&mut made.cargo(&["tree", "--edges=features", "--invert=cudarc"]))?;
    ensure!(
        !tree.contains("nccl"),
        "a new crate cannot use halves\n{tree}"
    );
    files::copy(&repo.path("support/deviceemu-launch/trial"), &made.folder)?;
    expect(
        &mut made.cargo(&["test", "--test", "launches"]),
        true,
        &["8 passed"],
    )
}

struct Made<'a> {
    repo: &'a Repo,
    folder: PathBuf,
    target: &'a Path,
}

impl Made<'_> {
    /// The template's PTX is what its sources give, and so a new crate needs no compiler.
    fn has_current_ptx(&self) -> Result<()> {
        let path = self.folder.join(PTX);
        let shipped = files::read(&path)?;
        let saved = || {
            let mut build = self.cargo(&["build"]);
            expect(build.env("DEVICEEMU_SAVE_PTX", "1"), true, &[])?;
            files::read(&path)
        };
        fs::remove_file(&path)?;
        let (fresh, copy) = (saved()?, self.target.join("saxpy.ptx"));
        files::write(&copy, &fresh)?;
        ensure!(
            fresh == shipped || !(committed::is_reproducible_here() && cfg!(unix)),
            "{TEMPLATE_PTX} is stale: copy {} over it",
            copy.display()
        );
        let marked = shipped + "// No compiler writes this.\n";
        files::write(&path, &marked)?;
        ensure!(saved()? == marked, "the unedited kernel was compiled");
        Ok(())
    }

    fn shows_mistakes(&self) -> Result<()> {
        let page = |name| files::read(&self.repo.path("book/src/own-code/project").join(name));
        let (refused, broken) = (page("refused.txt")?, page("broken.txt")?);
        for (file, old, new, words) in [
            (MAIN, "arg(&a)", "arg(&2.0)", &[refused.trim()][..]),
            (KERNEL, "= a *", "= b *", &[broken.trim()]),
            (KERNEL, "int n", "size_t n", &["`i32`, for `size_t n`"]),
            (
                KERNEL,
                "i < n",
                "i <= n",
                &["error[out-of-bounds]", "kernels/saxpy.cu:7", "a * x[i]"],
            ),
            (
                KERNEL,
                "grid.cuh",
                "stdio.h",
                &["kernels/saxpy.cu(1)", "not those of C"],
            ),
            ("kernels/grid.cuh", ".x;", ".w;", &["kernels/grid.cuh(5)"]),
        ] {
            let path = self.folder.join(file);
            let text = files::read(&path)?;
            files::write(&path, text.replace(old, new))?;
            expect(&mut self.cargo(&["run"]), false, words)?;
            files::write(&path, text)?;
        }
        Ok(())
    }

    /// Even a header's header that is outside `kernels/`, and named by a macro.
    fn follows_headers(&self) -> Result<()> {
        let edit = |file: &str, change: &dyn Fn(String) -> String| {
            let path = self.folder.join(file);
            files::write(&path, change(files::read(&path)?))
        };
        edit("kernels/grid.cuh", &|text| {
            text + "#define FAR \"../far/away.h\"\n#include FAR\n"
        })?;
        edit(KERNEL, &|text| text.replace("+ y[i]", "+ EXTRA"))?;
        for (extra, printed) in [(100, "[102.0,"), (200, "[202.0,")] {
            files::write(
                &self.folder.join("far/away.h"),
                format!("#define EXTRA {extra}\n"),
            )?;
            expect(&mut self.cargo(&["run"]), true, &[printed])?;
        }
        Ok(())
    }

    fn cargo(&self, args: &[&str]) -> Command {
        let mut cargo = self.repo.cargo(args.iter().copied());
        process::forget_this_package(&mut cargo);
        cargo.current_dir(&self.folder).env("RUN_ON", "emu");
        cargo.env("CARGO_TARGET_DIR", self.target);
        cargo.env("DEVICEEMU_CACHE", self.repo.tools());
        cargo
    }
}

/// Fails unless the command succeeds or not, as given, and says all of `words`.
fn expect(command: &mut Command, succeeds: bool, words: &[&str]) -> Result<()> {
    let output = command.output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_slow = log.contains(super::CORE_PROFILE);
    ensure!(!is_slow, "the core is unoptimised\n{log}");
    ensure!(
        output.status.success() == succeeds && words.iter().all(|word| log.contains(word)),
        "in a new crate, cargo should {} and say {words:?}\n{log}",
        if succeeds { "succeed" } else { "fail" }
    );
    Ok(())
}
