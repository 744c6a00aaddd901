//! Goes through all that is generated. One failure does not hide the next.

use std::path::Path;
use std::process::Command;

use anyhow::{ensure, Result};
use book_checker::{catalogue, pages, Exercise};
use book_repo::{files, Mode, Repo};

use crate::manifest::Manifest;
use crate::{file_names, measurements, ptx, records, run};

/// Writes, or checks, the outputs of each folder whose name holds one of `wanted`. With none
/// wanted, it does every folder, and the measurements' tables and the README too.
pub fn refresh(repo: &Repo, wanted: &[String], mode: Mode) -> Result<()> {
    let mut manifests = Manifest::all(repo)?;
    for part in wanted {
        ensure!(
            manifests
                .iter()
                .any(|manifest| manifest.name().contains(part)),
            "no folder of book/src named *{part}* has an outputs.toml"
        );
    }
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|part| name.contains(part));
    manifests.retain(|manifest| is_wanted(&manifest.name()));
    let exercises = catalogue::all(repo)?;

    let mut refresh = Refresh {
        repo,
        mode,
        failed: 0,
    };
    if !exercises.is_empty() {
        refresh.note(
            "the exercises",
            pages::store_summary(repo, &exercises, mode),
        );
    }
    for exercise in exercises.iter().filter(|each| is_wanted(&each.chapter)) {
        let what = format!("the exercise `{}`", exercise.name);
        refresh.note(&what, pages::store(repo, exercise, mode));
    }
    for manifest in &manifests {
        refresh.runs(manifest)?;
        refresh.ptx(manifest);
        refresh.figures(manifest)?;
        let folder = repo.display(&manifest.folder);
        refresh.note(&folder, file_names::store(repo, &manifest.folder, mode));
        refresh.note(&folder, nothing_undeclared(manifest, &exercises));
    }
    if wanted.is_empty() {
        refresh.note("the measurements", measurements::tables(repo, mode));
    }
    let failed = refresh.failed;
    ensure!(failed == 0, "{failed} of the book's outputs failed");
    println!("the book's outputs are up to date");
    Ok(())
}

struct Refresh<'a> {
    repo: &'a Repo,
    mode: Mode,
    failed: usize,
}

impl Refresh<'_> {
    fn runs(&mut self, manifest: &Manifest) -> Result<()> {
        let bin = tempfile::tempdir()?;
        for run in &manifest.runs {
            let result = match run.gpu {
                true => records::check(manifest, run),
                false => run::store(self.repo, run, &manifest.outputs(), bin.path(), self.mode),
            };
            self.note_in(manifest, &format!("`{}`", run.name), result);
        }
        Ok(())
    }

    fn ptx(&mut self, manifest: &Manifest) {
        for ptx in &manifest.ptx {
            let path = manifest.outputs().join(format!("{}.ptx", ptx.name));
            let text = ptx::of_kernel(self.repo, ptx);
            let result = text.and_then(|text| self.repo.store(&path, text, self.mode));
            self.note_in(manifest, &format!("`{}`", ptx.name), result);
        }
    }

    fn figures(&mut self, manifest: &Manifest) -> Result<()> {
        if manifest.figures.is_empty() {
            return Ok(());
        }
        let drawer = self.repo.build_one("book-figures", None)?;
        for name in &manifest.figures {
            let path = manifest.outputs().join(format!("{name}.figure"));
            let html = figure(self.repo, &drawer, name);
            let result = html.and_then(|html| self.repo.store(&path, html, self.mode));
            self.note_in(manifest, &format!("the figure `{name}`"), result);
        }
        Ok(())
    }

    fn note_in(&mut self, manifest: &Manifest, what: &str, result: Result<()>) {
        let folder = self.repo.display(&manifest.folder);
        self.note(&format!("{folder}, {what}"), result);
    }

    /// Tells of a failure, and counts it.
    fn note(&mut self, what: &str, result: Result<()>) {
        if let Err(error) = result {
            eprintln!("error: {what}: {error:#}");
            self.failed += 1;
        }
    }
}

/// A figure's HTML, drawn with none of the emulator's settings from our environment.
fn figure(repo: &Repo, drawer: &Path, name: &str) -> Result<Vec<u8>> {
    let mut command = Command::new(drawer);
    command.arg(name).current_dir(repo.root()).env_clear();
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", said.trim());
    Ok(output.stdout)
}

/// A file that nothing makes would go stale unseen.
fn nothing_undeclared(manifest: &Manifest, exercises: &[Exercise]) -> Result<()> {
    let mut declared = manifest.declared();
    for exercise in exercises.iter().filter(|e| e.chapter == manifest.name()) {
        declared.extend(pages::outputs(exercise).into_iter().map(|(name, _)| name));
    }
    for path in files::entries(&manifest.outputs()).unwrap_or_default() {
        let name = files::name(&path);
        ensure!(
            declared.contains(&name),
            "outputs.toml does not declare outputs/{name}: declare it or delete it"
        );
    }
    Ok(())
}
