//! The new crate's `Cargo.toml`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::origin::Origin;
use crate::template;

/// Cargo heeds these only in a workspace's root.
pub const PROFILES: &str = template!("profiles.toml");

/// Rust's keywords and libraries, cargo's own folders, Windows's devices, and our dependencies.
const TAKEN: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield alloc core proc-macro std test build deps examples incremental \
    aux con nul prn anyhow cudarc half";

/// A name that cargo takes without complaint, as near to the folder's as can be.
pub fn package_name(folder: &str) -> String {
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let joint = if folder.contains('_') { "_" } else { "-" };
    let name = words.join(joint).to_ascii_lowercase();
    let stem = name
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .replace('_', "-");
    if name.is_empty() {
        "my-kernels".into()
    } else if name.starts_with(|c: char| c.is_ascii_digit())
        || TAKEN
            .split(' ')
            .any(|taken| taken == name.replace('_', "-"))
        || ["com", "lpt"].contains(&stem.as_str())
        || ["deviceemu", "book-"]
            .iter()
            .any(|ours| stem.starts_with(ours))
    {
        format!("my{joint}{name}")
    } else {
        name
    }
}

/// The manifest of a workspace's member.
pub fn package(name: &str, origin: &Origin) -> String {
    let fill = |line: &str| match line.split('@').collect::<Vec<_>>()[..] {
        [before, "NAME", after] => format!("{before}{name}{after}\n"),
        [before, package, after] => format!("{before}{}{after}\n", origin.source_of(package)),
        _ => format!("{line}\n"),
    };
    template!("Cargo.toml.in").lines().map(fill).collect()
}

/// The same manifest, for a crate that is its own workspace.
pub fn standing_alone(package: &str) -> String {
    [package, template!("root.toml"), PROFILES]
        .concat()
        .replace("\r\n", "\n")
}

/// The manifest of a workspace whose `members` take in the crate in `folder`, as `crates/*` may.
/// A crate that stood alone there would break that workspace.
pub fn workspace_that_lists(folder: &Path) -> Option<PathBuf> {
    let own = folder.join("Cargo.toml").canonicalize().ok()?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["locate-project", "--workspace", "--message-format=plain"]);
    let said = cargo.current_dir(folder).output().ok()?;
    let root = PathBuf::from(String::from_utf8(said.stdout).ok()?.trim_end());
    (said.status.success() && root.canonicalize().ok()? != own).then_some(root)
}
