//! `translate CLANG OUT FILE.cu…` compiles kernels by way of clang for WebAssembly, under Node.js.
//!
//! `CLANG` is the folder that `cargo xtask setup playground` prints. Each file's IR and PTX go into
//! the folder `OUT`, as `FILE.ll` and `FILE.ptx`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{bail, ensure, Context, Result};
use book_translator::{translate, CLANG_ARGS, PRELUDE};
use serde_json::{json, Value};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [clang, out, files @ ..] = &arguments[..] else {
        bail!("usage: translate CLANG OUT FILE.cu…");
    };
    fs::create_dir_all(out)?;
    let mut failures = 0;
    for (file, compiled) in files.iter().zip(run_clang(clang, files)?) {
        let name = Path::new(file).file_name().context("a file has no name")?;
        if let Err(error) = write_ptx(&compiled, &Path::new(out).join(name)) {
            eprintln!("{error}");
            failures += 1;
        }
    }
    ensure!(failures == 0, "{failures} of the files did not compile");
    Ok(())
}

/// What `compileToIr` gives for each file.
fn run_clang(clang: &str, files: &[String]) -> Result<Vec<Value>> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/translate.mjs");
    let mut node = Command::new("node");
    node.arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut node = node.spawn().context("cannot run Node.js")?;
    let compiler = json!({ "args": CLANG_ARGS, "prelude": PRELUDE });
    let request = json!({ "clang": clang, "compiler": compiler, "files": files });
    write!(
        node.stdin.take().context("Node.js has no input")?,
        "{request}"
    )?;
    let output = node.wait_with_output()?;
    ensure!(output.status.success(), "Node.js failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn write_ptx(compiled: &Value, path: &Path) -> Result<()> {
    let text = |field: &str| compiled[field].as_str();
    let ir = text("ir").with_context(|| text("error").unwrap_or_default().to_owned())?;
    if let Some(log) = text("log").filter(|log| !log.is_empty()) {
        eprintln!("{log}");
    }
    fs::write(path.with_extension("ll"), ir)?;
    Ok(fs::write(path.with_extension("ptx"), translate(ir)?)?)
}
