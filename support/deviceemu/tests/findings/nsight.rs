//! The profile beside a GPU's own counters. It needs a GPU and `ncu`, so it runs only when named:
//! `cargo test -p deviceemu --test findings nsight -- --ignored --nocapture`.

use std::process::Command;
use std::{env, thread};

use serde_json::Value;

use crate::common::PART;
use crate::profile::{each, launches, run_every_pattern};

/// A space, an action and a key of the profile, and the counters whose sum should equal it.
const COUNTERPARTS: [(&str, &[&str]); 10] = [
    ("global load requests", &["l1tex__t_requests_pipe_lsu_mem_global_op_ld"]),
    ("global load sectors", &["l1tex__t_sectors_pipe_lsu_mem_global_op_ld"]),
    ("global store requests", &["l1tex__t_requests_pipe_lsu_mem_global_op_st"]),
    ("global store sectors", &["l1tex__t_sectors_pipe_lsu_mem_global_op_st"]),
    (
        "global atomic requests",
        &["l1tex__t_requests_pipe_lsu_mem_global_op_atom", "l1tex__t_requests_pipe_lsu_mem_global_op_red"],
    ),
    ("shared load passes", &["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld"]),
    ("shared load conflicts", &["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld"]),
    ("shared store passes", &["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st"]),
    ("shared store conflicts", &["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st"]),
    ("shared atomic passes", &["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom"]),
];

/// Runs this test again under `ncu`, as the part `gpu`, and returns the rows of its CSV.
fn counters() -> Vec<Vec<String>> {
    let metrics: Vec<_> = COUNTERPARTS.iter().flat_map(|(_, names)| *names).map(|name| format!("{name}.sum")).collect();
    let output = Command::new("ncu")
        .args(["--csv", "--clock-control", "none", "--print-units", "base", "--metrics", &metrics.join(",")])
        .arg(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--ignored"])
        .env(PART, "gpu")
        .output()
        .expect("cannot start ncu");
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    let rows = text.lines().filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
    rows.map(|row| row.split("\",\"").map(String::from).collect()).collect()
}

fn measured(rows: &[Vec<String>], kernel: &str, metric: &str) -> u64 {
    let [name, counter, value] = ["Kernel Name", "Metric Name", "Metric Value"]
        .map(|title| rows[0].iter().position(|cell| cell == title).unwrap());
    let row = rows.iter().find(|row| row[name] == kernel && row[counter] == format!("{metric}.sum"));
    row.and_then(|row| row[value].replace(',', "").parse().ok()).unwrap_or_else(|| panic!("no {metric} for {kernel}"))
}

fn counted(launch: &Value, what: &str) -> u64 {
    let words: Vec<_> = what.split(' ').collect();
    let accesses = each(launch, "lines").flat_map(|line| each(line, "accesses"));
    let wanted = accesses.filter(|access| access["space"] == words[0] && access["action"] == words[1]);
    wanted.map(|access| access[words[2]].as_u64().unwrap()).sum()
}

#[test]
#[ignore = "needs a GPU and Nsight Compute"]
fn the_profile_agrees_with_nsight_compute() {
    if env::var(PART).is_ok_and(|part| part == "gpu") {
        return run_every_pattern();
    }
    let (launches, rows, mut differences) = (launches("on").unwrap(), counters(), 0);
    println!("{:<18}{:<24}{:>9}{:>9}", "kernel", "count", "emulator", "ncu");
    for launch in &launches {
        let kernel = launch["kernel"].as_str().unwrap();
        for (what, metrics) in COUNTERPARTS {
            let (ours, theirs) =
                (counted(launch, what), metrics.iter().map(|name| measured(&rows, kernel, name)).sum());
            if (ours, theirs) != (0, 0) {
                println!("{kernel:<18}{what:<24}{ours:>9}{theirs:>9}{}", if ours == theirs { "" } else { "  differs" });
            }
            differences += u32::from(ours != theirs);
        }
    }
    assert_eq!(differences, 0, "counts that differ");
}
