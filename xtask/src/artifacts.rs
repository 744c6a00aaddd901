//! Builds with cargo, and asks it where the results are.

use crate::shell;
use anyhow::{Context, Result};
use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;

/// A program or a library that cargo built.
pub struct Artifact {
    /// The folder of its package.
    pub package: PathBuf,
    pub name: String,
    pub path: PathBuf,
    pub is_program: bool,
    pub is_test: bool,
}

/// Runs a cargo command that builds, with the compiler's messages in view.
pub fn build(cargo: &mut Command) -> Result<Vec<Artifact>> {
    let messages = shell::read(cargo.arg("--message-format=json-render-diagnostics"))?;
    let artifact = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        let program = message["executable"].as_str();
        let manifest = PathBuf::from(message["manifest_path"].as_str()?);
        Some(Artifact {
            package: manifest.parent()?.to_owned(),
            name: message["target"]["name"].as_str()?.to_owned(),
            path: program.or(message["filenames"][0].as_str())?.into(),
            is_program: program.is_some(),
            is_test: message["profile"]["test"] == true,
        })
    };
    Ok(messages.lines().filter_map(artifact).collect())
}

/// Builds a package's binary, or one of its examples.
pub fn build_one(package: &str, example: Option<&str>) -> Result<PathBuf> {
    let name = example.unwrap_or(package);
    let kind = example.map_or("--bin", |_| "--example");
    let args = ["build", "--quiet", "-p", package, kind, name];
    let built = build(&mut shell::cargo(args))?;
    let artifact = built.into_iter().rfind(|artifact| artifact.name == name);
    Ok(artifact
        .with_context(|| format!("cargo built no {name}"))?
        .path)
}
