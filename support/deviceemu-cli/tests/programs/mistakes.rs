//! What a program is told of its mistakes, and how it then exits.

use std::os::unix::process::ExitStatusExt;
use std::sync::Mutex;

use crate::command::{deviceemu, folder, marked, run, Ran};

fn case(words: &[&str]) -> Ran {
    // The first builds the program, and the others find it built.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    run(&folder("sources"), &[&["cases.cu", "--"], words].concat())
}

fn line(mark: &str) -> String {
    marked("cases.cu", mark)
}

#[test]
#[ignore = "needs nvcc"]
fn the_host_is_told_that_it_used_a_device_pointer() {
    for name in ["host_reads", "host_writes", "host_memcpy"] {
        let ran = case(&[name]);
        ran.says(&[
            "the host uses a device pointer",
            "`cudaMemcpy`",
            &line(name),
            "(16 bytes)",
        ]);
        assert_eq!(ran.status.signal(), Some(11));
    }
}

#[test]
#[ignore = "needs nvcc"]
fn any_other_crash_has_its_line_and_no_finding() {
    for (name, cause) in [
        ("host_null", "at a bad address"),
        ("no_room", "in `cudaMemcpy`"),
    ] {
        let ran = case(&[name]);
        assert!(ran.says(&[&line(name), cause]).findings().is_empty());
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_failed_launch_is_a_warning_unless_it_was_checked() {
    for name in ["unchecked", "unchecked_template", "unchecked_abort"] {
        let ran = case(&[name]);
        ran.says(&[
            "warning[unchecked-launch]",
            &format!("-->{}", line(name)),
            "cudaGetLastError",
        ]);
    }
    case(&["unchecked"]).exits(0);
    assert!(case(&["checked"]).exits(0).findings().is_empty());
}

#[test]
#[ignore = "needs nvcc"]
fn an_error_is_never_exit_code_0() {
    for (how, code) in [
        ("0", 1),
        ("256", 1),
        ("5", 5),
        ("exit", 1),
        ("_exit", 1),
        ("reset", 1),
        ("no_wait", 1),
    ] {
        let ran = case(&["race", how]);
        ran.exits(code)
            .says(&["error[race]", &line("race"), "in kernel `count<int>`"]);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn advice_is_in_the_runtimes_words() {
    case(&["overrun"])
        .exits(1)
        .says(&["error[out-of-bounds]", &line("overrun")]);
    case(&["unset_total"]).exits(1).says(&["`cudaMemset`"]);
    case(&["host_pointer"])
        .exits(1)
        .says(&["`cudaMalloc` and `cudaMemcpy`"]);
    case(&["swapped"]).says(&[&line("swapped"), "the source is host memory"]);
    case(&["copy_to_variable"]).says(&["`cudaMemcpyToSymbol`"]);
    case(&["result_on_device"]).says(&[&line("result_on_device"), "is device memory"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_finding_in_a_header_is_at_the_readers_line() {
    case(&["in_header"])
        .exits(1)
        .says(&[&line("in_header"), "note: inside the header cuda/std/"]);
}

#[test]
#[ignore = "needs nvcc"]
fn a_missing_call_is_named_and_fails_the_run() {
    case(&["missing_call"]).exits(1).says(&[
        &line("missing_call"),
        "cudaIpcGetMemHandle: the emulator does not",
    ]);
    case(&["interop"])
        .exits(1)
        .says(&["cudaGraphicsMapResources", "OpenGL"]);
}

#[test]
#[ignore = "needs nvcc"]
fn the_host_and_kernels_share_managed_memory() {
    let sources = folder("sources");
    run(&sources, &["managed.cu"]).prints("21 21 112\n");
    run(&sources, &["managed.cu", "--", "on two devices"]).prints("21 21 112\n");
}

#[test]
#[ignore = "needs nvcc"]
fn a_copy_past_the_end_of_the_hosts_buffer_is_refused() {
    for count in ["64", "1000", "4000000"] {
        let ran = case(&["short_buffer", count]);
        ran.exits(1)
            .says(&["past the end of the host's buffer", &line("short_buffer")]);
        assert_eq!(ran.out, "0 0 1\n");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_setting_that_makes_no_sense_fails_the_run() {
    let mut command = deviceemu(&folder("sources"), &["run", "cases.cu", "--", "checked"]);
    let ran = Ran::of(command.env("DEVICEEMU_CHECK", "1"));
    assert_eq!(
        ran.exits(1).err.matches("DEVICEEMU_CHECK").count(),
        1,
        "{}",
        ran.err
    );
}

#[test]
#[ignore = "needs nvcc"]
fn each_thread_has_its_device_and_each_device_its_variables() {
    case(&["two_devices"]).prints("11\n101\n0 1 3\n");
}
