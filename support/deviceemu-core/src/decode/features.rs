//! What a reader wrote, for the names in PTX that the emulator refuses.

/// Each feature, and how the registers, functions and opcodes that belong to it begin.
const FEATURES: &[(&str, &[&str])] = &[
    ("a group of several grids", &["cudaCG"]),
    (
        "`new`, `delete`, `malloc` or `free` in a kernel",
        &["malloc", "free", "__nv_aligned_device_malloc"],
    ),
    (
        "launching a kernel from a kernel (dynamic parallelism)",
        &["cudaLaunchDevice", "cudaGetParameterBuffer", "__cudaCDP"],
    ),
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
    let begins = |start: &&str| match *start {
        // A reader's own function may begin with these words.
        "malloc" | "free" => name == *start,
        _ => name.starts_with(start),
    };
    let found = FEATURES
        .iter()
        .find(|(_, starts)| starts.iter().any(begins));
    found.map(|&(feature, _)| feature)
}

/// Whether the driver or the device runtime defines the function, so that no module need.
pub fn is_supplied(name: &str) -> bool {
    let in_runtime = name.trim_start_matches("__").strip_prefix("cuda");
    in_runtime.is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || [
            "vprintf",
            "__assertfail",
            "malloc",
            "free",
            "__nv_aligned_device_malloc",
            "__cxa_pure_virtual",
        ]
        .contains(&name)
}
