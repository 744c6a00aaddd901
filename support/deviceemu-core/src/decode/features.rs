//! What a reader wrote, for the names in PTX that the emulator refuses, or that a target lacks.

use crate::ptx::{Error, Function, Module, Result, Statement};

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
pub fn check_target(module: &Module, function: &Function) -> Result<()> {
    let target = format!(
        "{}{}",
        module.target,
        if module.is_specific { "a" } else { "" }
    );
    for statement in &function.body {
        let Statement::Instruction(instruction) = statement else {
            continue;
        };
        let (opcode, oldest) = (instruction.opcode, oldest_target(instruction.opcode));
        if *oldest > *target {
            let message = format!(
                "`{opcode:.80}` is not in sm_{target}: compile with `-arch=compute_{oldest}`"
            );
            return Err(Error::invalid(instruction.line, message));
        }
    }
    Ok(())
}
