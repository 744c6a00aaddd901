//! Compiles the stand-in for `libcuda` that `install` embeds.

use std::{env, fs, path::Path, process::Command};

fn main() {
    println!("cargo:rerun-if-changed=shim");
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let output = Path::new(&variable("OUT_DIR")).join("stand-in.bin");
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
    let built = rustc.output().expect("rustc starts");
    let said = String::from_utf8_lossy(&built.stderr);
    if !built.status.success() {
        // `cargo check` for another system should need no linker for it, so `install` fails instead.
        let only_linking = said.contains("error: linker") || said.contains("error: linking with");
        assert!(
            only_linking && variable("HOST") != variable("TARGET"),
            "could not compile shim/stand_in.rs:\n{said}"
        );
        println!(
            "cargo:warning=no linker for this target works, so `install` will return an error"
        );
        fs::write(&output, "").expect("OUT_DIR can be written");
    }
    println!("cargo:shim={}/shim", variable("CARGO_MANIFEST_DIR"));
    println!("cargo:rustc-env=DEVICEEMU_STAND_IN={}", output.display());
}
