//! What the Run and Edit buttons of the chapters' kernel listings need.
//!
//! Each `[[replay]]` of a chapter's manifest is run on the emulator, and recorded. A listing is
//! then tied to the recordings that run its lines.

mod choose;
mod pages;
mod parameters;
mod record;
mod steps;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{bail, ensure, Context, Result};
use book_recording::Standing;
use book_repo::{files, Repo};
use serde::Serialize;
use serde_json::json;

use crate::Manifest;
use choose::Candidate;
use pages::Excerpt;

/// One listing of a page. `listing-types.d.ts` describes it for the scripts.
#[derive(Serialize)]
pub struct Listing {
    name: String,
    file: String,
    first: usize,
    last: usize,
    recordings: Vec<String>,
    kernels: BTreeSet<String>,
    terminal_only: Option<String>,
}

/// Writes the recordings and their kernels into `folder`, with `index.json`, which is what this
/// returns: each page's listings, by the page's path from `book/src`, without its extension.
pub fn write(repo: &Repo, folder: &Path) -> Result<BTreeMap<String, Vec<Listing>>> {
    let bin = tempfile::tempdir()?;
    let mut index = BTreeMap::new();
    for manifest in Manifest::all(repo)? {
        let candidates = record_all(repo, &manifest, folder, bin.path())?;
        let pages = files::entries(&manifest.folder)?;
        let mut unused = Vec::from_iter(&candidates);
        for page in pages.iter().filter(|path| files::has_extension(path, "md")) {
            let listings = pages::excerpts(repo, page)
                .and_then(|excerpts| tie(&excerpts, &manifest, &candidates))
                .with_context(|| repo.display(page))?;
            unused.retain(|one| {
                !listings
                    .iter()
                    .any(|each| each.recordings.contains(&one.name))
            });
            if !listings.is_empty() {
                let name = files::name(&page.with_extension(""));
                index.insert(format!("{}/{name}", manifest.name()), listings);
            }
        }
        if let Some(Candidate { command, .. }) = unused.first() {
            bail!("no listing needs `{command}`: remove that `[[replay]]`");
        }
    }
    files::write(&folder.join("index.json"), serde_json::to_vec(&index)?)?;
    Ok(index)
}

fn record_all(repo: &Repo, manifest: &Manifest, to: &Path, bin: &Path) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for (replay, number) in manifest.replays.iter().zip(1..) {
        let (recording, lines) = record::record(repo, replay, bin)
            .with_context(|| format!("cannot record `{}`", replay.command))?;
        let name = format!("{}-{number}", manifest.name());
        files::write(
            &to.join(format!("{name}.json")),
            serde_json::to_vec(&recording)?,
        )?;
        for file in &recording.files {
            let path = repo.path(file);
            let (source, ptx) = (
                files::read(&path)?,
                files::read(&path.with_extension("ptx"))?,
            );
            let kernels =
                json!({ "file": file, "source": pages::without_anchors(&source), "ptx": ptx });
            files::write(&to.join(files::name(&path) + ".json"), kernels.to_string())?;
        }
        candidates.push(Candidate {
            name,
            command: replay.command.clone(),
            kernels: record::launches(&recording.steps)
                .map(|each| each.kernel.clone())
                .collect(),
            is_mistake: recording.standing == Standing::Mistake,
            lines,
        });
    }
    Ok(candidates)
}

/// Gives each listing of a page its recordings, or its reason for having none.
fn tie(excerpts: &[Excerpt], manifest: &Manifest, all: &[Candidate]) -> Result<Vec<Listing>> {
    let listings = excerpts.iter().enumerate().map(|(place, excerpt)| {
        let terminal_only = manifest.terminal_only.get(&excerpt.name).cloned();
        let mut recordings = choose::covering(excerpt, all);
        if recordings.is_empty() && !excerpt.runs_lines {
            // The code that the page shows next uses it.
            let (earlier, later) = excerpts.split_at(place);
            let others = later.iter().chain(earlier.iter().rev());
            let mut theirs = (others.filter(|other| other.file == excerpt.file))
                .map(|other| choose::covering(other, all));
            recordings = theirs.find(|found| !found.is_empty()).unwrap_or_default();
        }
        ensure!(
            recordings.is_empty() == terminal_only.is_some(),
            "`{}` needs either a `[[replay]]` that runs it, or a reason under `[terminal_only]`, \
             in its chapter's outputs.toml",
            excerpt.name
        );
        let chosen = all.iter().filter(|each| recordings.contains(&each.name));
        Ok(Listing {
            kernels: chosen.flat_map(|each| each.kernels.clone()).collect(),
            name: excerpt.name.clone(),
            file: excerpt.file.clone(),
            first: *excerpt.lines.start(),
            last: *excerpt.lines.end(),
            recordings,
            terminal_only,
        })
    });
    listings.collect()
}
