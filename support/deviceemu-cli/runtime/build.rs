//! Says where the driver's list of calls is, and keeps the library loaded.

use std::env;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let shim = env::var("DEP_DEVICEEMU_SHIM").expect("deviceemu's build script sets it");
    println!("cargo:rustc-env=DEVICEEMU_SHIM={shim}");
    // Its handler for the end of the process must still be there after a `dlclose`.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo:rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
