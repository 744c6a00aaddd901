//! The `clang` step: kernels that clang compiles give the results that they give through NVRTC.
//!
//! Nothing is built again for it. The emulator loads clang's PTX in place of what a test carries.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{ensure, Context, Result};
use book_compiler::{Clang, Source};
use book_repo::{files, process, Repo};

use super::steps::Skipped;
use crate::setup;

const BOOK_FOLDER: &str = "kernels/src";
/// The kernels of chapters 1 to 12. A test fails if it loads one that is not here.
const BOOK_KERNELS: &str = "hello vector_add julia dot cooperation sum_mistakes ray_trace heat \
    histogram atomics streams partial_dot scan keep sort matmul matmul_tuned";
/// It launches a kernel from a kernel, which clang cannot compile.
const CHILD: &str = "child_launch.ptx";
const CHAPTER_TESTS: &str =
    "hello vector_add julia dot ray_trace heat histogram streams zero_copy \
    multi_gpu scan matmul";

const CONFORMANCE_FOLDER: &str = "support/deviceemu/tests/kernels";
const CONFORMANCE_KERNELS: &str = "language cooperation maths textures surfaces calls sleepy";
/// The tests that run those, but for two that edit or link NVRTC's own text.
const CONFORMANCE_TESTS: &str = "textures:: volumes:: calls:: --skip launches --skip queries";

/// Kernels with planted mistakes, which an optimiser could hide, and the tests that look for them.
const MISTAKEN_KERNELS: &str = "bad_addresses bad_meetings bad_races bad_values";
const MISTAKE_TESTS: &str =
    "mistakes::addresses mistakes::meetings mistakes::races mistakes::values";

/// It uses the rest of the prelude, and has no committed PTX.
const MORE: (&str, &str) = ("support/deviceemu/tests/conformance/variants", "prelude");

/// Their wrong answers have races, unwritten values, wrong results and counts that are too high.
const EXERCISES: [&str; 2] = ["largest", "reverse"];

pub fn check(repo: &Repo) -> Result<()> {
    let wasm = setup::wasm_clang(repo).context(Skipped("no clang for WebAssembly"))?;
    let native = Clang::find().context(Skipped("no native clang"))?;
    let nvrtc = setup::nvrtc(repo).context(Skipped("no NVRTC"))?;
    let scratch = tempfile::tempdir()?;
    let folder = |name| scratch.path().join(name);

    translate(repo, &wasm, BOOK_FOLDER, BOOK_KERNELS, &folder("book"))?;
    files::copy(
        &repo.path(BOOK_FOLDER).join(CHILD),
        &folder("book").join(CHILD),
    )?;
    substitutes_are_loaded(repo, scratch.path())?;
    let mut chapters = tests(repo, CHAPTER_TESTS);
    process::run(chapters.env("DEVICEEMU_SUBSTITUTES", folder("book")))?;
    skipped_barrier_is_found(repo, &folder("book"))?;

    translate(
        repo,
        &wasm,
        CONFORMANCE_FOLDER,
        MISTAKEN_KERNELS,
        &folder("mistakes"),
    )?;
    let mut mistakes = tests(repo, "findings");
    mistakes.args(MISTAKE_TESTS.split(' '));
    process::run(mistakes.env("DEVICEEMU_SUBSTITUTES", folder("mistakes")))?;

    for (from, stems) in [(CONFORMANCE_FOLDER, CONFORMANCE_KERNELS), MORE] {
        translate(repo, &wasm, from, stems, &folder("wasm"))?;
        for (name, stem) in sources(from, stems) {
            let source = Source::read(&repo.path(&name), &name)?;
            let ptx = source.compile_with_clang(&native)?.ptx;
            files::write(&folder("native").join(stem).with_extension("ptx"), ptx)?;
        }
    }
    let more = format!("{}/{}.cu", MORE.0, MORE.1);
    let more = Source::read(&repo.path(&more), &more)?.compile(&nvrtc)?;
    for route in ["wasm", "native"].map(folder) {
        files::write(&route.join("prelude.nvrtc.ptx"), &more.ptx)?;
        conformance(repo, &route)?;
    }
    all_compile_natively(repo, &native)?;
    as_a_reader(repo, &native)
}

/// A reader with no NVRTC may edit the kernels of any chapter.
fn all_compile_natively(repo: &Repo, clang: &Clang) -> Result<()> {
    for ptx in files::entries(&repo.path(BOOK_FOLDER))? {
        let name = files::name(&ptx);
        if let Some(stem) = name.strip_suffix(".ptx").filter(|_| name != CHILD) {
            let name = format!("{BOOK_FOLDER}/{stem}.cu");
            Source::read(&repo.path(&name), &name)?.compile_with_clang(clang)?;
        }
    }
    Ok(())
}

/// Each source's path from the root, and its name without an ending.
fn sources<'a>(folder: &'a str, stems: &'a str) -> impl Iterator<Item = (String, PathBuf)> + 'a {
    (stems.split(' ')).map(move |stem| (format!("{folder}/{stem}.cu"), stem.into()))
}

/// Compiles with clang for WebAssembly and the translator, into the folder `out`.
fn translate(repo: &Repo, clang: &Path, folder: &str, stems: &str, out: &Path) -> Result<()> {
    let mut command = example(repo, "translate")?;
    command.arg(clang).arg(out).current_dir(repo.root());
    process::run(command.args(sources(folder, stems).map(|(name, _)| name)))
}

fn example(repo: &Repo, name: &str) -> Result<Command> {
    let built = book_repo::build(&mut repo.cargo(["build", "--workspace", "--example", name]))?;
    let program = built.iter().find(|it| it.name == name);
    Ok(Command::new(
        &program
            .with_context(|| format!("cargo built no {name}"))?
            .path,
    ))
}

/// Chapter 4's example that fails on purpose.
fn skipped_barrier_is_found(repo: &Repo, folder: &Path) -> Result<()> {
    let mut example = example(repo, "barrier_in_branch")?;
    example.env("CUDA_VISIBLE_DEVICES", "");
    fails(
        example.env("DEVICEEMU_SUBSTITUTES", folder),
        "error[divergent-barrier]",
    )
}

fn tests(repo: &Repo, names: &str) -> Command {
    let mut cargo = repo.cargo(["test", "--workspace", "--no-fail-fast"]);
    cargo.args(names.split(' ').flat_map(|name| ["--test", name]));
    cargo.env("BOOK_DEVICE", "emu").args(["--", "--quiet"]);
    cargo
}

/// If they were ignored, the rest would only try NVRTC's PTX again. `empty` is a folder with none.
fn substitutes_are_loaded(repo: &Repo, empty: &Path) -> Result<()> {
    fails(
        tests(repo, "hello").env("DEVICEEMU_SUBSTITUTES", empty),
        "hello.ptx",
    )
}

fn fails(command: &mut Command, words: &str) -> Result<()> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(
        !output.status.success() && said.contains(words),
        "{command:?} should fail and say {words:?}:\n{said}"
    );
    Ok(())
}

fn conformance(repo: &Repo, folder: &Path) -> Result<()> {
    let mut beside_nvrtc = tests(repo, "conformance");
    process::run(
        beside_nvrtc
            .args(["--ignored", "clang::"])
            .env("CONFORMANCE_CLANG", folder),
    )?;
    let mut beside_a_gpu = tests(repo, "conformance");
    beside_a_gpu.args(CONFORMANCE_TESTS.split(' '));
    process::run(beside_a_gpu.env("DEVICEEMU_SUBSTITUTES", folder))
}

/// Edits a kernel and answers exercises, with the native clang in NVRTC's place.
fn as_a_reader(repo: &Repo, clang: &Clang) -> Result<()> {
    process::run(tests(repo, "kernel_edits").args(["--ignored", "with_clang::"]))?;
    for name in EXERCISES {
        let mut xtask = Command::new(super::xtask()?);
        xtask.args(["exercise", name, "--verify"]);
        process::run(xtask.env(Clang::VARIABLE, clang.program()))?;
    }
    Ok(())
}
