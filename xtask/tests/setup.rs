//! `cargo xtask setup`, with scripts in place of pip and npm.
#![cfg(target_os = "linux")]

#[allow(dead_code)]
mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use book_compiler::{nvrtc, Nvrtc};
use common::{fails, passes, Sandbox};

const TOOL: &str = ".tools/nvcc-13.0.88";
const NVCC: &str = ".tools/nvcc-13.0.88/nvidia/cu13/bin/nvcc";
const RECORD: &str = ".tools/nvcc-13.0.88/nvidia_nvvm-13.0.88.dist-info/RECORD";

/// Every wheel has the same files. Each holds `pip`, and has the line that a real pip gives that.
/// It stops half way for as long as there is a file `hold`.
const PIP: &str = r#"
here=${0%/mocks/*}
test "$3" = --help && exit
for target; do :; done
echo Downloading; cat; echo fetch >> "$here/fetches"
mkdir -p "$TMPDIR/pip-unpack" "$target" && cd "$target"
echo $$ > "$here/pid" && mv "$here/pid" "$here/started"
while test -e "$here/hold"; do sleep 0.05; done
for pin; do case $pin in *==*)
    info=$(echo "${pin%==*}" | tr - _)-${pin#*==}.dist-info
    mkdir "$info"
    for file in cu13/bin/nvcc cu13/nvvm/bin/cicc cuda_nvrtc/lib/libnvrtc.so.12; do
        mkdir -p "nvidia/${file%/*}" && echo pip > "nvidia/$file"
        echo "nvidia/$file,sha256=zuuue4knoyJ-UwPPXg8fezS7VCrXJQrAP7zeNuwvFQg,4"
    done > "$info/RECORD"
    echo "$info/RECORD,," >> "$info/RECORD"
esac; done"#;

fn with_pip() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.script("mocks/python3", PIP);
    fs::create_dir(sandbox.path("tmp")).unwrap();
    sandbox
}

fn setup(sandbox: &Sandbox, tool: &str) -> Command {
    let mut command = sandbox.xtask(&["setup", tool]);
    command.env("TMPDIR", sandbox.path("tmp"));
    command
}

fn fetches(sandbox: &Sandbox) -> usize {
    sandbox.read("fetches").lines().count()
}

/// The names in a folder, hidden ones too.
fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    (entries.map(|entry| entry.unwrap().file_name().into_string().unwrap())).collect()
}

fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A `setup` whose pip is half way.
fn half_way(sandbox: &Sandbox) -> Child {
    sandbox.write("hold", "");
    let mut command = setup(sandbox, "nvcc");
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    wait_until(|| sandbox.path("started").exists());
    child.unwrap()
}

#[test]
fn pip_shows_progress_and_leaves_input_and_output_alone() {
    let sandbox = with_pip();
    sandbox.write("input", "the reader's");
    let mut command = setup(&sandbox, "nvcc");
    command.stdin(fs::File::open(sandbox.path("input")).unwrap());
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(out, format!("nvcc is ready: {NVCC}\n"), "{err}");
    assert!(err.contains("Downloading") && !err.contains("reader's"));
    assert_eq!(names(&sandbox, ".tools"), ["nvcc-13.0.88"]);

    let mode = || sandbox.path(NVCC).metadata().unwrap().permissions().mode();
    assert_eq!(mode() & 0o100, 0o100);
    fs::set_permissions(sandbox.path(NVCC), fs::Permissions::from_mode(0o644)).unwrap();
    passes(&mut setup(&sandbox, "nvcc"));
    assert_eq!((mode() & 0o777, fetches(&sandbox)), (0o755, 1));
}

#[test]
fn each_kind_of_damage_is_named_and_repaired() {
    let sandbox = with_pip();
    passes(&mut setup(&sandbox, "nvcc"));
    for (file, contents, words) in [
        (NVCC, Some("pi"), "nvcc has 2 bytes, not 4"),
        (NVCC, Some("pop\n"), "nvcc has changed"),
        (NVCC, None, "nvcc is missing"),
        (RECORD, Some("nvidia/cu13/bi"), "RECORD is missing or cut"),
        (RECORD, None, "RECORD is missing or cut"),
    ] {
        match contents {
            Some(contents) => sandbox.write(file, contents),
            None => fs::remove_file(sandbox.path(file)).unwrap(),
        }
        let said = passes(&mut setup(&sandbox, "nvcc"));
        assert!(said.contains(words), "{said}");
        assert_eq!(sandbox.read(NVCC), "pip\n");
    }
    assert_eq!(fetches(&sandbox), 6);
}

#[test]
fn a_library_that_was_cut_short_is_not_loaded() {
    let sandbox = with_pip();
    fails(&mut setup(&sandbox, "nvrtc"), &["lacks a library"]);
    let tools = sandbox.path(".tools");
    fs::write(nvrtc::library_folder(&tools).join("libnvrtc.so.12"), "p").unwrap();
    let error = Nvrtc::load(&tools).err().unwrap().to_string();
    assert!(error.contains("has 1 bytes, not 4") && error.contains("cargo xtask setup"));
}

#[test]
fn two_at_once_fetch_once() {
    let sandbox = with_pip();
    let mut first = half_way(&sandbox);
    let log = fs::File::create(sandbox.path("log")).unwrap();
    let mut second = setup(&sandbox, "nvcc").stderr(log).spawn().unwrap();
    wait_until(|| sandbox.read("log").contains("waiting"));
    fs::remove_file(sandbox.path("hold")).unwrap();
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
    assert_eq!(fetches(&sandbox), 1);
}

#[test]
fn a_signal_stops_pip_and_leaves_nothing() {
    for signal in [2, 15] {
        let sandbox = with_pip();
        let mut child = half_way(&sandbox);
        let kill = format!("kill -{signal} {}", child.id());
        passes(&mut sandbox.command("sh", &["-c", &kill]));
        // A shell starts a background job with Ctrl-C ignored, and `setup` keeps to that.
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let ignored = status.lines().find_map(|l| l.strip_prefix("SigIgn:\t"));
        if u64::from_str_radix(ignored.unwrap(), 16).unwrap() >> (signal - 1) & 1 == 1 {
            fs::remove_file(sandbox.path("hold")).unwrap();
            assert!(child.wait().unwrap().success());
            continue;
        }
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(names(&sandbox, ".tools"), [""; 0]);
        assert_eq!(names(&sandbox, "tmp"), [""; 0]);
        assert!(!fs::exists(format!("/proc/{}", sandbox.read("started").trim())).unwrap());
    }
}

#[test]
fn what_a_killed_process_left_is_swept() {
    let sandbox = with_pip();
    let mut child = half_way(&sandbox);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!sandbox.path(TOOL).exists() && names(&sandbox, ".tools").len() == 1);
    fs::remove_file(sandbox.path("hold")).unwrap();
    for left in [".tools/.tmpAb12Cd/wheel/a", ".tools/.fetching-1/tool/a"] {
        sandbox.write(left, "");
        passes(&mut setup(&sandbox, "nvcc"));
        assert_eq!(names(&sandbox, ".tools"), ["nvcc-13.0.88"]);
    }
}

#[test]
fn no_pip_and_no_network_are_each_named() {
    let sandbox = with_pip();
    let mut alone = setup(&sandbox, "nvcc");
    fails(alone.env("PATH", sandbox.path("tmp")), &["there is no pip"]);
    let offline = "test $3 = --help && exit; echo Connection refused; exit 1";
    sandbox.script("mocks/python3", offline);
    let words = ["Connection refused", "cannot download nvcc", "network"];
    fails(&mut setup(&sandbox, "nvcc"), &words);
    assert_eq!(names(&sandbox, ".tools"), [""; 0]);
}

#[test]
fn tools_that_are_no_wheels_are_checked_by_a_receipt() {
    let sandbox = with_pip();
    sandbox.script("mocks/node", "");
    sandbox.script("mocks/mdbook", "exit 1");
    let install = r#"test $1 = --version && exit
        while test "$1" != --prefix; do shift; done
        echo fetch >> fetches; mkdir -p "$2/bin"; echo sound > "$2/a,b"
        printf '#!/bin/sh\necho mdbook v0.5.2' > "$2/bin/mdbook"; chmod +x "$2/bin/mdbook""#;
    sandbox.script("mocks/npm", install);
    sandbox.script("mocks/micromamba", install);
    for (tool, folder) in [
        ("tsc", "typescript"),
        ("playwright", "playwright"),
        ("mdbook", "mdbook"),
    ] {
        let file = format!(".tools/{folder}/a,b");
        passes(&mut setup(&sandbox, tool));
        passes(&mut setup(&sandbox, tool));
        sandbox.write(&file, "wrong\n");
        assert!(passes(&mut setup(&sandbox, tool)).contains("a,b has changed"));
        assert_eq!(sandbox.read(&file), "sound\n");
    }
    assert_eq!(fetches(&sandbox), 6);
}
