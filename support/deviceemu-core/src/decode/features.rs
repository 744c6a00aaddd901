//! What a reader wrote, for the names in PTX that the emulator refuses, or that a target lacks.

use crate::ptx::{Error, Function, Instruction, Module, Result};

/// Each feature, and how the registers, functions and opcodes that belong to it begin.
const FEATURES: &[(&str, &[&str])] = &[
    ("a group of several grids", &["cudaCG"]),
    (
        "thread block clusters",
        &[
            "%cluster",
            "%nclusterid",
            "mapa.",
            "getctarank.",
            "st.async",
            "red.async",
        ],
    ),
    (
        "this type or shape for tensor cores",
        &[
            "wmma.",
            "mma.",
            "wgmma.",
            "tcgen05.",
            "ldmatrix.",
            "stmatrix.",
            "movmatrix.",
        ],
    ),
    (
        "this kind of asynchronous copy",
        &["cp.async", "cp.reduce.async"],
    ),
    ("changing a tensor map in a kernel", &["tensormap."]),
    ("mipmaps", &["tex.level.", "tex.grad."]),
    (
        "a surface's reductions, queries or formatted stores",
        &["sured.", "suq.", "sust.p."],
    ),
    ("`alloca`", &["alloca.", "stacksave.", "stackrestore."]),
];

/// The feature that an opcode, a special register or an undefined function is part of.
pub fn feature_of(name: &str) -> Option<&'static str> {
    if name.contains(".cluster") || name.contains(".multicast") {
        return Some("thread block clusters");
    }
    let begins = |start: &&str| name.starts_with(start);
    let found = FEATURES
        .iter()
        .find(|(_, starts)| starts.iter().any(begins));
    found.map(|&(feature, _)| feature)
}

/// The oldest target that has an instruction for tensor cores or asynchronous copies.
fn oldest_target(opcode: &str) -> &'static str {
    let has = |parts: &[&str]| opcode.split('.').any(|part| parts.contains(&part));
    match opcode.split('.').next().unwrap_or_default() {
        "wgmma" | "setmaxnreg" => "90a",
        "stmatrix" | "elect" => "90",
        "cp" | "mbarrier" | "fence" if has(&["bulk", "try_wait", "expect_tx", "complete_tx"]) => {
            "90"
        }
        "fence" if has(&["async"]) => "90",
        "cp" | "mbarrier" => "80",
        "mma" | "wmma" if has(&["bf16", "tf32"]) => "80",
        "mma" if has(&["m16n8k16"]) => "80",
        "mma" if has(&["m16n8k8"]) => "75",
        "ldmatrix" | "movmatrix" => "75",
        _ => "",
    }
}

/// Whether it is one of those, which a reader writes as inline PTX in a small function of its own.
pub fn is_inline_only(opcode: &str) -> bool {
    !oldest_target(opcode).is_empty()
}

/// The compiler passes inline PTX on unread, so it is a driver that refuses what the target lacks.
/// The error names the instruction that needs the most, so that its advice is enough.
pub fn check_target(module: &Module) -> Result<()> {
    let suffix = if module.is_specific { "a" } else { "" };
    let target = format!("{}{suffix}", module.target);
    let instructions = module.functions.iter().flat_map(Function::instructions);
    let newest = (instructions.rev()).max_by_key(|instruction| oldest_target(instruction.opcode));
    let Some(&Instruction { opcode, line, .. }) = newest else {
        return Ok(());
    };
    let oldest = oldest_target(opcode);
    if *oldest <= *target {
        return Ok(());
    }
    let message =
        format!("`{opcode:.80}` is not in sm_{target}: compile with `-arch=compute_{oldest}`");
    Err(Error::invalid(line, message))
}

/// Refuses a kernel that has `__cluster_dims__`, at the line where its code begins.
pub fn check_attributes(function: &Function) -> Result<()> {
    if !function.needs_cluster {
        return Ok(());
    }
    let first = function.instructions().find(|it| it.location.is_some());
    let line = first.map_or(function.line, |instruction| instruction.line);
    Err(Error::unsupported(line, "thread block clusters"))
}
