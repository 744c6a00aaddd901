//! Where the new crate takes the emulator from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{ensure, Context, Result};
use percent_encoding::percent_decode_str;
use serde_json::Value;

/// A file that any checkout which can serve has.
const LANDMARK: &str = "support/deviceemu-launch/Cargo.toml";

#[derive(Debug, PartialEq)]
pub enum Origin {
    /// A checkout's root, as an absolute path.
    Folder(String),
    Git {
        url: String,
        commit: Option<String>,
    },
}

impl Origin {
    /// What was given for `--from`.
    pub fn typed(text: &str) -> Result<Self> {
        if text.contains("://") {
            return Self::git(text, None);
        }
        // git's short form, `user@host:path`, which cargo does not take.
        let short =
            (text.split_once(':')).filter(|(host, _)| host.contains('@') && !host.contains('/'));
        match short {
            Some((host, path)) if !Path::new(text).exists() => {
                Self::git(&format!("ssh://{host}/{path}"), None)
            }
            _ => Self::checkout(text.as_ref()),
        }
    }

    /// The checkout that is `folder`, or that holds it.
    pub fn checkout(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        let real = folder.canonicalize().with_context(|| {
            format!("cannot take the emulator from {shown}, which is no folder and no URL")
        })?;
        let root =
            (real.ancestors().find(|root| root.join(LANDMARK).is_file())).with_context(|| {
                format!("{shown} is no checkout of the emulator: it lacks {LANDMARK}")
            })?;
        let root = (root.to_str())
            .with_context(|| format!("Cargo.toml cannot name {shown}, whose path is not UTF-8"))?;
        Ok(Self::Folder(match cfg!(windows) {
            // Cargo cannot join paths to the long form that Windows gives.
            true => root
                .replace(r"\\?\UNC\", "//")
                .replace(r"\\?\", "")
                .replace('\\', "/"),
            false => root.into(),
        }))
    }

    fn git(url: &str, commit: Option<&str>) -> Result<Self> {
        let exists = local_path(url).is_none_or(|folder| folder.is_dir());
        ensure!(exists, "there is no repository at {url}");
        Ok(Self::Git {
            url: url.into(),
            commit: commit.map(String::from),
        })
    }

    /// What `cargo install` recorded above `program`'s folder, unless that is a folder that has gone.
    pub fn of_installed(program: &Path) -> Option<Self> {
        let record = program.parent()?.parent()?.join(".crates2.json");
        let record: Value = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
        let name = Value::from(program.file_name()?.to_str()?);
        let has_it = |about: &Value| {
            about["bins"]
                .as_array()
                .is_some_and(|bins| bins.contains(&name))
        };
        let (package, _) =
            (record["installs"].as_object()?.iter()).find(|(_, about)| has_it(about))?;
        // `NAME VERSION (git+URL?branch=B#COMMIT)`, or `NAME VERSION (path+URL)`.
        match package
            .split_once(" (")?
            .1
            .strip_suffix(')')?
            .split_once('+')?
        {
            ("path", url) => Self::checkout(&local_path(url)?).ok(),
            ("git", source) => {
                let commit = source.rsplit_once('#').map(|(_, commit)| commit);
                Self::git(source.split(['?', '#']).next()?, commit).ok()
            }
            _ => None,
        }
    }

    /// What goes between the braces of a dependency on `package`.
    pub fn source_of(&self, package: &str) -> String {
        // A string of JSON is one of TOML too, but for this one character.
        let quoted = |text: &str| Value::from(text).to_string().replace('\x7f', "\\u007f");
        match self {
            Self::Folder(root) => {
                format!("path = {}", quoted(&format!("{root}/support/{package}")))
            }
            Self::Git { url, commit: None } => format!("git = {}", quoted(url)),
            Self::Git {
                url,
                commit: Some(commit),
            } => {
                format!("git = {}, rev = {}", quoted(url), quoted(commit))
            }
        }
    }

    /// The folder that it is in, if it is on this machine.
    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Folder(root) => Some(root.into()),
            Self::Git { url, .. } => local_path(url),
        }
    }
}

fn local_path(url: &str) -> Option<PathBuf> {
    let path = percent_decode_str(url.strip_prefix("file://")?).decode_utf8_lossy();
    // Windows has `file:///C:/folder`.
    let path = path
        .strip_prefix('/')
        .filter(|_| cfg!(windows))
        .unwrap_or(&path);
    Some(path.into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_installed_command_knows_its_origin_while_that_exists() -> Result<()> {
        let home = tempfile::tempdir()?;
        let root = home.path().canonicalize()?.display().to_string();
        let origin = |source: &str| {
            let record = serde_json::json!({ "installs": {
                "another 1.0.0 (git+https://example.org/another#1)": { "bins": ["another"] },
                format!("deviceemu-cli 0.1.0 ({source})"): { "bins": ["deviceemu"] },
            }});
            fs::write(home.path().join(".crates2.json"), record.to_string()).unwrap();
            Origin::of_installed(&home.path().join("bin/deviceemu")).map(|o| o.source_of("p"))
        };
        let remote = origin("git+https://example.org/book?branch=next#abc");
        assert_eq!(
            remote.unwrap(),
            r#"git = "https://example.org/book", rev = "abc""#
        );
        assert_eq!(origin("registry+https://example.org/index"), None);

        let path = format!("path+file://{root}/a%20%E4%B9%A6/support/deviceemu-launch");
        let git = format!("git+file://{root}/a%20%E4%B9%A6#abc");
        assert_eq!((origin(&path), origin(&git)), (None, None));
        let landmark = home.path().join("a 书").join(LANDMARK);
        fs::create_dir_all(landmark.parent().unwrap())?;
        fs::write(landmark, "")?;
        assert_eq!(
            origin(&path),
            Some(format!("path = \"{root}/a 书/support/p\""))
        );
        assert!(origin(&git).unwrap().starts_with("git = \"file://"));
        Ok(())
    }
}
