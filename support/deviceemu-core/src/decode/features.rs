//! What a reader wrote, for the names in PTX that the emulator refuses.

/// Each feature, and how the registers, functions and opcodes that belong to it begin.
const FEATURES: &[(&str, &[&str])] = &[
    ("a group of several grids", &["cudaCG"]),
    (
        "tensor cores",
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
        "asynchronous copies to shared memory",
        &["cp.async", "cp.reduce.async"],
    ),
    ("`cuda::barrier`", &["mbarrier."]),
    (
        "thread block clusters",
        &[
            "%cluster",
            "%nclusterid",
            "barrier.cluster",
            "mapa.",
            "getctarank.",
        ],
    ),
    ("mipmaps", &["tex.level.", "tex.grad."]),
    (
        "a surface's reductions, queries or formatted stores",
        &["sured.", "suq.", "sust.p."],
    ),
    ("`alloca`", &["alloca.", "stacksave.", "stackrestore."]),
];

/// The feature that an opcode, a special register or an undefined function is part of.
pub fn feature_of(name: &str) -> Option<&'static str> {
    let begins = |start: &&str| name.starts_with(start);
    let found = FEATURES
        .iter()
        .find(|(_, starts)| starts.iter().any(begins));
    found.map(|&(feature, _)| feature)
}
