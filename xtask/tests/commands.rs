//! xtask's commands and dist's script, with shell commands and mocks in place of the chapters.
#![cfg(unix)]

mod common;

use common::{fails, passes, Sandbox};
use std::fs;

const MANIFEST: &str = "book/src/01-one/outputs.toml";

fn declaring(manifest: &str) -> Sandbox {
    let sandbox = Sandbox::with(&["xtask/scripts/cargo", "xtask/scripts/run.sh"]);
    sandbox.write(MANIFEST, &format!("format = 1\n{manifest}"));
    sandbox
}

fn output(name: &str) -> String {
    format!("book/src/01-one/outputs/{name}")
}

#[test]
fn outputs_are_written_and_then_held_to() {
    let command = "cat data/in; pwd; echo took $$ ms >&2; cp data/picture a.png";
    let sandbox = declaring(&format!(
        "[[run]]\nname = 'a'\ncommand = '{command}'\nfiles = ['a.png']"
    ));
    sandbox.write("data/in", "sum 41\n");
    sandbox.write("data/picture", "red");
    let check = || sandbox.xtask(&["book", "--check", "01"]);
    fails(
        &mut check(),
        &["a.txt is stale or missing", "cargo xtask book"],
    );
    assert!(!sandbox.path(&output("")).exists());

    passes(&mut sandbox.xtask(&["book", "01"]));
    let expected = format!("$ {command}\nsum 41\n.\ntook … ms\n");
    assert_eq!(sandbox.read(&output("a.txt")), expected);
    passes(&mut check());

    sandbox.write("data/picture", "blue");
    fails(&mut check(), &["a.png is stale"]);
    sandbox.write("data/picture", "red");
    sandbox.replace("data/in", "41", "42");
    fails(&mut check(), &["a.txt is stale", "sum 42"]);
    sandbox.replace("data/in", "42", "41");
    sandbox.write(&output("left-over.txt"), "old");
    fails(&mut check(), &["left-over.txt"]);
}

#[test]
fn mistakes_in_a_manifest_are_named() {
    for (rest, words) in [
        ("command = 'echo oops; false'", "failed:\noops"),
        ("command = 'true'\nfails = true", "should fail"),
        ("command = 'true'\nfiles = ['x.png']", "wrote no x.png"),
        ("command = 'true'\nfiles = ['../x']", "only letters"),
        ("command = 'true'\nfiles = ['a.txt']", "twice"),
        ("comand = 'true'", "unknown field `comand`"),
    ] {
        let sandbox = declaring(&format!("[[run]]\nname = 'a'\n{rest}"));
        fails(&mut sandbox.xtask(&["book", "01"]), &["01-one", words]);
    }
    fails(&mut declaring("").xtask(&["book", "99"]), &["*99*"]);
}

#[test]
fn one_kernel_is_cut_from_its_ptx() {
    let sandbox = declaring("[[ptx]]\nname = 'p'\nfile = 'k.ptx'\nkernel = 'b'");
    sandbox.write(
        "k.ptx",
        ".entry bb()\n{\n}\n.entry b()\n{\n\t.loc 1 2 3\n\n\tret;\n}\n.file",
    );
    passes(&mut sandbox.xtask(&["book", "01"]));
    assert_eq!(sandbox.read(&output("p.ptx")), ".entry b()\n{\n\tret;\n}\n");
}

/// Adds a dist of one chapter, which is a script, and mocks of NVIDIA's tools.
fn with_dist(sandbox: &Sandbox, command: &str) {
    fs::create_dir_all(sandbox.path("dist/scripts")).unwrap();
    for (from, to) in [("run.sh", "run.sh"), ("cargo", "scripts/cargo")] {
        let from = sandbox.path(&format!("xtask/scripts/{from}"));
        fs::copy(from, sandbox.path(&format!("dist/{to}"))).unwrap();
    }
    sandbox.script(
        "dist/bin/chapter-01-one",
        "echo \"$* in 2.5 ms\"; echo dots > a.png",
    );
    sandbox.script(
        "dist/bin/test.chapter-01-one.all",
        "test $BOOK_DEVICE = gpu",
    );
    sandbox.write(
        "dist/sanitize/chapter-01-one",
        "--size 7\nmemcheck: --size 8\nprobing: --size 9\n",
    );
    sandbox.write("dist/record/01-one/a/command", command);
    sandbox.write("dist/record/01-one/a/files", "a.png\n");
    sandbox.script("mocks/nvidia-smi", "echo 'Mock Card, 1.2'");
    sandbox.script("mocks/compute-sanitizer", "echo \"$*\"; test $2 = memcheck");
}

fn run_sh(sandbox: &Sandbox, device: &str, args: &[&str]) -> std::process::Command {
    let mut command = sandbox.command("sh", &["dist/run.sh"]);
    command.args(args).env("BOOK_DEVICE", device);
    command
}

#[test]
fn a_gpu_run_is_recorded_and_imported_with_its_card() {
    let command = "cargo run -p chapter-01-one -- --size 9";
    let sandbox = declaring(&format!(
        "[[run]]\nname = 'a'\ngpu = true\nfiles = ['a.png']\ncommand = '{command}'"
    ));
    with_dist(&sandbox, command);
    let import = || sandbox.xtask(&["book", "--import", "results.tar.gz"]);
    let check = || sandbox.xtask(&["book", "--check", "01"]);
    fails(&mut check(), &["not recorded"]);

    passes(&mut run_sh(&sandbox, "emu", &["record"]));
    fails(&mut import(), &["not recorded on a GPU"]);

    passes(&mut run_sh(&sandbox, "gpu", &["record"]));
    passes(&mut import());
    assert_eq!(
        sandbox.read(&output("a.txt")),
        format!(
            "# Recorded on Mock Card, driver 1.2\n$ {command}\n--device gpu --size 9 in 2.5 ms\n"
        )
    );
    assert_eq!(sandbox.read(&output("a.png")), "dots\n");
    passes(&mut check());

    sandbox.replace(MANIFEST, "--size 9", "--size 10");
    fails(&mut check(), &["not recorded"]);
    fails(&mut import(), &["the record is of"]);
}

#[test]
fn the_script_goes_on_after_a_failure_and_reports_it() {
    let sandbox = declaring("");
    with_dist(&sandbox, "touch a.png");
    let words = [
        "ok     test.chapter-01-one.all",
        "ok     chapter-01-one.memcheck.1",
        "FAILED chapter-01-one.racecheck.1",
        "--device gpu --size 7",
        "ok     record 01-one/a",
        "ok     chapter-01-one.memcheck.2",
        "--error-exitcode 1 --report-api-errors=no",
        "2 of 7 failed",
    ];
    fails(&mut run_sh(&sandbox, "gpu", &["01"]), &words);
    fails(&mut run_sh(&sandbox, "gpu", &["tset"]), &["tset", "Usage"]);
}

#[test]
fn the_script_gives_the_benchmark_the_jobs_that_are_listed() {
    let sandbox = declaring("");
    with_dist(&sandbox, "");
    sandbox.script("dist/bin/book-bench", "shift 2; echo \"$# jobs: $*\"");
    passes(run_sh(&sandbox, "gpu", &["bench"]).env("BOOK_JOBS", "dot add"));
    assert_eq!(sandbox.read("results/logs/bench.txt"), "2 jobs: dot add\n");
}

#[test]
fn a_skipped_step_is_named_and_fails_only_in_ci() {
    let sandbox = declaring("");
    sandbox.script("mocks/node", "exit 1");
    sandbox.script("mocks/npm", "exit 1");
    let mut test_all = sandbox.xtask(&["test-all", "scripts"]);
    assert!(passes(test_all.env_remove("CI")).contains("SKIPPED: no TypeScript"));
    fails(test_all.env("CI", "true"), &["SKIPPED", "CI=true"]);

    sandbox.script(
        "mocks/mdbook",
        "echo mdbook v0.5.9; echo 'ERROR no such file' >&2",
    );
    let words = ["FAILED: mdBook", "no such file", "SKIPPED", "== summary"];
    fails(
        sandbox
            .xtask(&["test-all", "mdbook", "scripts"])
            .env_remove("CI"),
        &words,
    );
}

#[test]
#[cfg(target_os = "linux")]
fn emulate_gives_a_command_the_driver_and_keeps_its_folder_and_exit_code() {
    let sandbox = declaring("");
    let manifest = "[workspace]\n[package]\nname = 'deviceemu-runtime'\nedition = '2021'\n\
                    [lib]\ncrate-type = ['cdylib']";
    sandbox.write("Cargo.toml", manifest);
    sandbox.write("src/lib.rs", "");
    for pip in ["python3", "python", "py", "uv"] {
        sandbox.script(&format!("mocks/{pip}"), "exit 1");
    }
    let script = "test -f outputs.toml && cd \"${LD_LIBRARY_PATH%%:*}\" && \
                  test libcuda.so -ef libcuda.so.1 && exit 7";
    let mut emulate = sandbox.xtask(&["emulate", "--", "sh", "-c", script]);
    emulate.current_dir(sandbox.path("book/src/01-one"));
    let output = emulate
        .env("CARGO_TARGET_DIR", sandbox.path("target"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(7), "{output:?}");
    fails(&mut sandbox.xtask(&["emulate", "--"]), &["name a command"]);
}

#[test]
fn help_is_given_however_it_is_asked_for() {
    let sandbox = declaring("");
    for (args, words) in [
        (&["help"][..], "test-all"),
        (&["-h"], "test-all"),
        (&["--help", "book"], "test-all"),
        (&["help", "nothing"], "test-all"),
        (&["help", "book"], "--import"),
        (&["exercise", "--hnit", "--help"], "--seed"),
    ] {
        assert!(passes(&mut sandbox.xtask(args)).contains(words), "{args:?}");
    }
}

#[test]
fn a_mistaken_command_line_exits_with_1() {
    let sandbox = declaring("");
    for (args, words) in [
        (&[][..], "name a command"),
        (&["bok"], "there is no command `bok`"),
        (&["book", "--chek"], "there is no flag `--chek`"),
        (&["book", "--import"], "--import"),
        (&["book", "--import", "a", "--check"], "not both"),
        (&["test-all", "tset"], "there is no step `tset`"),
        (&["setup", "nvrct"], "there is no tool `nvrct`"),
    ] {
        fails(&mut sandbox.xtask(args), &[words]);
        assert_eq!(sandbox.xtask(args).output().unwrap().status.code(), Some(1));
    }
}

#[test]
fn the_benchmark_gets_every_word_but_import() {
    let sandbox = declaring("");
    sandbox.script("mocks/cargo", "echo \"$*\"; exit 1");
    for words in [&["--help"][..], &["dot", "--rounds", "3", "-x"]] {
        let mut bench = sandbox.xtask(&["bench"]);
        bench.args(words).env("CARGO", sandbox.path("mocks/cargo"));
        fails(
            &mut bench,
            &[&format!("measurements {}\n", words.join(" "))],
        );
    }
    let mut import = sandbox.xtask(&["bench", "--import", "book"]);
    fails(&mut import, &["there is no record in book"]);
}
