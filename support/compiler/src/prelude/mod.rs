//! What clang needs to compile a kernel with no CUDA toolkit: a header, and its arguments.
//!
//! A native clang gets these from `Clang`. The one that is built for WebAssembly gets the same from
//! `book/playground/compile.js`, so this module also builds for WebAssembly.

/// A header that declares what NVRTC gives every kernel. Pass it with `-include`.
pub const PRELUDE: &str = concat!(
    include_str!("basics.h"),
    include_str!("vectors.h"),
    include_str!("threads.h"),
    include_str!("memory.h"),
    include_str!("textures.h"),
    include_str!("integers.h"),
    include_str!("floats.h"),
    include_str!("pairs.h"),
    include_str!("maths.h"),
    include_str!("overloads.h"),
);

/// The arguments of `clang`, from `-cc1` on. The files, and what to write, are still to be added.
#[rustfmt::skip]
pub const CLANG_ARGS: &[&str] = &[
    "-cc1", "-triple", "nvptx64-nvidia-cuda", "-fcuda-is-device", "-x", "cuda", "-std=c++17",
    // A later `-target-cpu` takes this one's place.
    "-target-cpu", "sm_70", "-target-feature", "+ptx80",
    "-nostdsysteminc", "-nobuiltininc", "-fno-threadsafe-statics", "-fno-rtti",
    "-debug-info-kind=line-directives-only", "-dwarf-version=2",
    // NVRTC inlines and unrolls far more than clang would, which keeps small arrays in registers.
    "-O2", "-ffp-contract=fast", "-disable-llvm-verifier",
    "-mllvm", "-inline-threshold=200000",
    "-mllvm", "-unroll-threshold=1200",
    // A mistake must reach the emulator. So the optimiser may not assume that values are written,
    // that pointers are not null, that loops end, or that a function returns its result.
    "-no-enable-noundef-analysis", "-fno-delete-null-pointer-checks", "-fno-finite-loops",
    "-fno-strict-return",
    // Kernels often read floats as `float4`.
    "-relaxed-aliasing",
    // What two branches both do stays in each, with its own line. It may be a barrier.
    "-mllvm", "-simplifycfg-hoist-common=false", "-mllvm", "-simplifycfg-sink-common=false",
    // Threads that skip a barrier go on to the next test, and not straight out as if they returned.
    "-mllvm", "-jump-threading-threshold=0",
    // A loop stays a loop. It would become a `memcpy` of bytes, or a formula of 65 bits.
    "-mllvm", "-disable-loop-idiom-all", "-mllvm", "-replexitval=never",
    // A `switch` would become a table, whose loads a profile would count.
    "-fno-jump-tables",
    // NVRTC allows these.
    "-Wno-c++11-narrowing", "-Wno-register", "-Wno-pass-failed", "-Wno-ignored-attributes",
];
