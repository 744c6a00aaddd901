//! Each program in `tests/recorded` prints what it printed on a GPU, and exits as it did there.

use std::fs;

use crate::command::{folder, run};

/// Runs it, with `more` flags after those on its first line.
pub fn compare(name: &str, more: &[&str], findings: &[&str]) {
    let (folder, source) = (folder("recorded"), format!("{name}.cu"));
    let text = fs::read_to_string(folder.join(&source)).unwrap();
    let flags = text.lines().next().unwrap().strip_prefix("// nvcc: ");
    let mut words = Vec::from_iter(flags.unwrap_or_default().split_whitespace());
    words.extend(more.iter().copied().chain([&*source]));
    let ran = run(&folder, &words);
    let got = format!("{}exit code {}\n", ran.out, ran.status.code().unwrap_or(-1));
    let recorded = fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();
    assert_eq!(got, recorded, "{}", ran.err);
    assert_eq!(ran.findings(), findings, "{}", ran.err);
}

macro_rules! programs {
    ($($name:ident $findings:tt)*) => {
        $(#[test]
        #[ignore = "needs nvcc"]
        fn $name() {
            compare(stringify!($name), &[], &$findings);
        })*

        #[test]
        fn every_program_is_compared() {
            let known = [$(stringify!($name),)* "cub", "thrust"];
            for entry in folder("recorded").read_dir().unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                assert!(name.strip_suffix(".cu").is_none_or(|stem| known.contains(&stem)), "{name}");
            }
        }
    };
}

programs! {
    assertion []
    at_exit []
    devices []
    errors []
    graphs []
    groups []
    hopper []
    launches []
    linked []
    memory []
    no_wait ["warning[unfinished-work]"]
    per_thread []
    pipelines []
    sticky ["error[bad-pointer]"]
    streams []
    textures []
}

#[test]
#[ignore = "needs nvcc"]
fn pipelines_unoptimised() {
    compare("pipelines", &["-G"], &[]);
}

/// There a tile of several warps keeps its scratch in shared memory that the card reserves.
#[test]
#[ignore = "needs nvcc"]
fn groups_for_a_newer_card() {
    compare("groups", &["-arch=sm_80"], &[]);
}
