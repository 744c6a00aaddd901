//! Builds `deviceemu-runtime`'s shared library, for the command to carry inside it.
//!
//! `cargo install` installs only programs, and a package cannot depend on a shared library as a
//! file. So this starts a second cargo.

use std::env::{self, consts};
use std::path::PathBuf;
use std::process::Command;

fn main() {
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let out = PathBuf::from(variable("OUT_DIR"));
    println!("cargo:rerun-if-changed=build.rs");
    // Other systems are only type-checked from here, and so is everything under clippy.
    if variable("HOST") != variable("TARGET") || env::var_os("CLIPPY_ARGS").is_some() {
        std::fs::write(out.join("nothing"), "").expect("OUT_DIR can be written");
        return println!(
            "cargo:rustc-env=DEVICEEMU_LIBRARY={}",
            out.join("nothing").display()
        );
    }
    for source in [
        "runtime",
        "../deviceemu/src",
        "../deviceemu/shim",
        "../deviceemu-core/src",
    ] {
        println!("cargo:rerun-if-changed={source}");
    }

    // Beside `build/`, so that every build of this profile shares it.
    let target = out.ancestors().nth(3).unwrap_or(&out).join("embedded");
    let profile = variable("PROFILE");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--locked", "--package", "deviceemu-runtime"]);
    cargo.args((profile == "release").then_some("--release"));
    cargo.arg("--target-dir").arg(&target);
    // The first cargo holds the lock on any folder that the user has chosen for building in.
    cargo
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .env_remove("CARGO_BUILD_TARGET");
    let status = cargo.status().expect("cargo can be started");
    assert!(status.success(), "the emulator's library did not build");

    let name = format!(
        "{}deviceemu_runtime{}",
        consts::DLL_PREFIX,
        consts::DLL_SUFFIX
    );
    println!(
        "cargo:rustc-env=DEVICEEMU_LIBRARY={}",
        target.join(profile).join(name).display()
    );
}
