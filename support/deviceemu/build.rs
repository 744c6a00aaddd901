//! Compiles the stand-in for `libcuda` that `install` embeds.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo:rerun-if-changed=shim");
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let output = Path::new(&variable("OUT_DIR")).join("stand-in");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([
        "shim/stand_in.rs",
        "--edition=2021",
        "--crate-type=cdylib",
        "--crate-name=cuda",
        "--target",
        &variable("TARGET"),
    ]);
    rustc
        .args([
            "-Cpanic=abort",
            "-Copt-level=1",
            "-Cstrip=symbols",
            "-Dwarnings",
            "-o",
        ])
        .arg(&output);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => None,
        "macos" => Some("-Clink-arg=-Wl,-install_name,libcuda.dylib"),
        _ => Some("-Clink-arg=-Wl,-soname,libcuda.so"),
    });
    assert!(
        rustc.status().is_ok_and(|status| status.success()),
        "could not compile shim/stand_in.rs"
    );
    println!("cargo:shim={}/shim", variable("CARGO_MANIFEST_DIR"));
    println!("cargo:rustc-env=DEVICEEMU_STAND_IN={}", output.display());
}
