//! What a reader meets on editing a kernel, in a copy of the kernels' package.
#![cfg(unix)]

mod common;

use common::{fails, passes, repository, Sandbox};
use std::fs;
use std::process::Command;

const SOURCE: &str = "kernels/src/histogram.cu";
const PTX: &str = "kernels/src/histogram.ptx";
const ADDED: &str = "extern \"C\" __global__ void added(int *p) { *p = 271828; }\n";

/// The real package and its compiler, with one kernel file and a program that prints that file's PTX.
fn workspace() -> Sandbox {
    let sandbox = Sandbox::with(&[
        "Cargo.lock",
        "kernels/Cargo.toml",
        "kernels/build.rs",
        "kernels/src/lib.rs",
        SOURCE,
        PTX,
    ]);
    fs::create_dir(sandbox.path("support")).unwrap();
    let mut copy = sandbox.command("cp", &["-R"]);
    passes(
        copy.arg(repository().join("support/compiler"))
            .arg("support"),
    );
    let manifest = fs::read_to_string(repository().join("Cargo.toml")).unwrap();
    let shared = &manifest[manifest.find("[workspace.package]").unwrap()..];
    let shared = shared.split("\n[profile").next().unwrap();
    let workspace = "[workspace]\nresolver = '2'\nmembers = ['kernels']\n";
    sandbox.write("Cargo.toml", &format!("{workspace}{shared}"));
    let main = "fn main() { print!(\"{}\", book_kernels::HISTOGRAM) }";
    sandbox.write("kernels/src/main.rs", main);
    sandbox
}

fn cargo_run(sandbox: &Sandbox) -> Command {
    let mut cargo = sandbox.command(env!("CARGO"), &["run", "--quiet", "--offline"]);
    cargo.env("CARGO_TARGET_DIR", sandbox.path("target"));
    cargo
}

fn lend_nvrtc(sandbox: &Sandbox) {
    std::os::unix::fs::symlink(repository().join(".tools"), sandbox.path(".tools")).unwrap();
}

#[test]
fn only_an_edit_needs_a_compiler() {
    let sandbox = workspace();
    let (source, ptx) = (sandbox.read(SOURCE), sandbox.read(PTX));
    sandbox.script("mocks/nvcc", "touch \"$0.called\"; echo 'release 99.9'");
    assert_eq!(passes(&mut cargo_run(&sandbox)), ptx);
    assert!(!sandbox.path("mocks/nvcc.called").exists());

    fs::remove_file(sandbox.path("mocks/nvcc")).unwrap();
    sandbox.replace(SOURCE, "\n", "\r\n");
    sandbox.replace(PTX, "\n", "\r\n");
    assert_eq!(passes(&mut cargo_run(&sandbox)), ptx);

    sandbox.write(SOURCE, &format!("{source}{ADDED}"));
    for _ in 0..2 {
        fails(&mut cargo_run(&sandbox), &[SOURCE, "cargo xtask setup"]);
    }
    sandbox.write(SOURCE, &source);
    assert_eq!(passes(&mut cargo_run(&sandbox)), ptx);
}

#[test]
#[ignore = "needs NVRTC: cargo xtask test-all kernel-edits"]
fn an_edit_is_compiled_and_a_mistake_is_shown_at_its_line() {
    let sandbox = workspace();
    lend_nvrtc(&sandbox);
    let (source, ptx) = (sandbox.read(SOURCE), sandbox.read(PTX));

    // A warning comes only from a compilation, so it tells whether this file was compiled again.
    let warns = "extern \"C\" __global__ void other() { int never_used; }";
    sandbox.write("kernels/src/other.cu", warns);
    let mut build = sandbox.command(env!("CARGO"), &["build", "--offline"]);
    build.env("CARGO_TARGET_DIR", sandbox.path("target"));
    assert!(passes(&mut build).contains("never_used"));
    sandbox.write(SOURCE, &format!("{source}{ADDED}"));
    assert!(!passes(&mut build).contains("never_used"));
    assert!(passes(&mut cargo_run(&sandbox)).contains("271828"));
    assert_eq!(sandbox.read(PTX), ptx, "a build leaves the sources alone");

    sandbox.write(SOURCE, &format!("{source}int broken = nonsense;\n"));
    let place = format!("{SOURCE}({})", source.lines().count() + 1);
    fails(
        &mut cargo_run(&sandbox),
        &[&place, "\"nonsense\" is undefined"],
    );
}

#[test]
#[ignore = "needs NVRTC: cargo xtask test-all kernel-edits"]
fn committed_ptx_is_compared_and_refreshed() {
    let sandbox = workspace();
    lend_nvrtc(&sandbox);
    let check = || sandbox.xtask(&["kernels", "--check"]);
    passes(&mut check());

    let ptx = sandbox.read(PTX);
    sandbox.replace(PTX, "ret;", "trap;");
    fails(&mut check(), &["stale", "cargo xtask kernels"]);
    passes(&mut sandbox.xtask(&["kernels"]));
    assert_eq!(sandbox.read(PTX), ptx, "the same bytes in any folder");

    let options = "// nvrtc: -DVALUE=271828 -arch=compute_80\n";
    sandbox.write(
        "kernels/src/a.cu",
        &(options.to_owned() + &ADDED.replace("271828", "VALUE")),
    );
    sandbox.write("kernels/src/b.cu", "#include \"a.cu\"\n");
    passes(&mut sandbox.xtask(&["kernels", "kernels/src/a.cu"]));
    let made = sandbox.read("kernels/src/a.ptx");
    for text in ["271828", ".target sm_80", "\"kernels/src/a.cu\""] {
        assert!(made.contains(text), "{text}\n{made}");
    }
    fails(&mut check(), &["kernels/src/b.cu(1)", "1 of 3"]);
    fails(&mut sandbox.xtask(&["kernels", "gone.cu"]), &["gone.cu"]);
}

#[test]
#[ignore = "needs NVRTC: cargo xtask test-all kernel-edits"]
fn ptx_does_not_depend_on_what_was_compiled_before() {
    let sandbox = workspace();
    lend_nvrtc(&sandbox);
    let calls = r#"__global__ void calls(int (*f)(int)) { printf("%d", f(1)); }"#;
    sandbox.write("kernels/src/a.cu", calls);
    sandbox.write("kernels/src/b.cu", calls);
    passes(&mut sandbox.xtask(&["kernels"]));
    assert!(sandbox.read("kernels/src/b.ptx").contains("prototype_0"));
    passes(&mut sandbox.xtask(&["kernels", "--check", "kernels/src/b.cu"]));
}

mod with_clang {
    use super::*;
    use book_compiler::Clang;

    #[test]
    #[ignore = "needs clang: cargo xtask test-all clang"]
    fn an_edit_is_compiled_and_a_mistake_is_shown_at_its_line() {
        let (sandbox, clang) = (workspace(), Clang::find().unwrap());
        let (source, ptx) = (sandbox.read(SOURCE), sandbox.read(PTX));
        let mut run = cargo_run(&sandbox);
        run.env(Clang::VARIABLE, clang.program());
        assert_eq!(passes(&mut run), ptx, "what is not edited is not compiled");

        let options = "// nvrtc: -DVALUE=271828 -arch=compute_80\n";
        let added = ADDED.replace("271828", "VALUE");
        sandbox.write(SOURCE, &format!("{source}{options}{added}"));
        let made = passes(&mut run);
        for text in ["271828", ".target sm_80", &format!("1 \"{SOURCE}\"")] {
            assert!(made.contains(text), "{text}\n{made}");
        }
        assert_eq!(sandbox.read(PTX), ptx, "a build leaves the sources alone");
        // Without the variable, clang's PTX is not used again.
        if !Clang::is_chosen() {
            fails(&mut cargo_run(&sandbox), &["cargo xtask setup"]);
        }

        sandbox.write(SOURCE, &format!("{source}int broken = nonsense;\n"));
        let place = format!("{SOURCE}:{}:", source.lines().count() + 1);
        fails(&mut run, &[&place, "undeclared identifier 'nonsense'"]);
        sandbox.write(SOURCE, &format!("{source}// nvrtc: -rdc=true\n"));
        fails(&mut run, &["-rdc=true needs NVRTC"]);
    }

    #[test]
    fn one_that_will_not_do_is_refused_with_advice() {
        let sandbox = Sandbox::with(&[]);
        sandbox.script("mocks/apples", "echo arm64");
        sandbox.script(
            "mocks/old",
            "[ \"$1\" = -dumpversion ] && echo 14.0.6 || echo nvptx64",
        );
        for (program, fault) in [
            ("apples", "cannot write PTX"),
            ("old", "is release 14.0.6"),
            ("./absent", "does not run"),
        ] {
            let mut setup = sandbox.xtask(&["setup"]);
            fails(
                setup.env(Clang::VARIABLE, program),
                &[fault, "NVPTX", " install "],
            );
        }
    }
}
