//! A command that is stopped leaves no folder and no process behind.

use crate::common::{repository, Sandbox};
use crate::{exercise, five_steps_after};
use book_compiler::fetch;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const ENDLESS: &str = "loop { std::thread::park() }";

/// The names of the processes whose temporary files go under the sandbox's `tmp`.
fn helpers(sandbox: &Sandbox) -> Vec<String> {
    let setting = format!("TMPDIR={}/", sandbox.path("tmp").display());
    let helper = |entry: fs::DirEntry| {
        let read = |file| fs::read_to_string(entry.path().join(file)).ok();
        read("environ").filter(|variables| variables.contains(&setting))?;
        read("comm")
    };
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes.filter_map(helper).collect()
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    for _ in 0..30_000 {
        if is_so() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("it never came about");
}

/// Sends a signal to the command, or to its `group`, once `helper` is running.
fn stop(sandbox: &Sandbox, command: &mut Command, helper: &str, signal: i32, group: bool) {
    fs::create_dir_all(sandbox.path("tmp")).unwrap();
    command.env("TMPDIR", sandbox.path("tmp")).process_group(0);
    // A test that runs in the background ignores Ctrl-C, and so would the command.
    // SAFETY: this is a bare system call, which is allowed between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| {
        assert_eq!(child.try_wait().unwrap(), None, "{command:?}");
        helpers(sandbox).iter().any(|name| name.starts_with(helper))
    });
    let id = child.id() as i32;
    // SAFETY: it takes no pointer, and the child has not been waited for.
    unsafe { libc::kill(if group { -id } else { id }, signal) };
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
    wait_until(|| helpers(sandbox).is_empty());
    if signal != libc::SIGKILL {
        assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn while_an_answer_runs() {
    let work = Sandbox::with(&[]);
    work.write("five-steps.rs", &five_steps_after(ENDLESS));
    for (args, signal, group) in [
        (&["five-steps"][..], libc::SIGTERM, false),
        (&["five-steps", "--watch"], libc::SIGINT, true),
        (&["--all"], libc::SIGHUP, false),
        (&["five-steps"], libc::SIGKILL, false),
    ] {
        stop(&work, &mut exercise(&work, args), "answer", signal, group);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn while_an_answer_is_compiled() {
    let work = Sandbox::with(&[]);
    let endless = "#[allow(long_running_const_eval)] const _: () = loop {};";
    work.write("five-steps.rs", &five_steps_after(endless));
    let mut check = exercise(&work, &["five-steps"]);
    stop(&work, &mut check, "rustc", libc::SIGTERM, true);

    // NVRTC waits for ever to open a pipe that nothing writes to.
    let pipe = work.path("pipe");
    assert!(Command::new("mkfifo")
        .arg(&pipe)
        .status()
        .unwrap()
        .success());
    work.write("pairs.cu", &format!("#include \"{}\"", pipe.display()));
    let mut check = exercise(&work, &["pairs"]);
    stop(&work, &mut check, "compile-kernels", libc::SIGINT, false);
}

#[test]
#[ignore = "needs nvcc"]
fn while_a_program_is_built() {
    let repo = book_repo::Repo::new(repository());
    if !deviceemu_commands::run::has_host_compiler() || fetch::nvcc(&repo.tools()).is_err() {
        return eprintln!("skipped: there is no g++, or no nvcc");
    }
    let sandbox = Sandbox::with(&[]);
    let program = "#include <thrust/sort.h>\nint main() {}";
    sandbox.write("stopped-build.cu", program);
    let mut run = sandbox.command(env!("CARGO_BIN_EXE_xtask"), &["run", "stopped-build.cu"]);
    stop(&sandbox, &mut run, "cicc", libc::SIGINT, true);

    // The objects were being made beside the program.
    let toolkit = book_repo::driver::toolkit(&repo).unwrap().libraries();
    let programs = toolkit
        .with_file_name("programs")
        .read_dir()
        .unwrap()
        .flatten();
    let newest = programs.max_by_key(|folder| folder.metadata().unwrap().modified().unwrap());
    assert_eq!(newest.unwrap().path().read_dir().unwrap().count(), 0);
}
