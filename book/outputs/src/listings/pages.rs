//! Finds the listings of the chapters' kernels in the pages.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use book_repo::{files, Repo};

/// Where the chapters' kernels are.
const KERNELS: &str = "kernels/src/";

/// The part of a file that a page shows.
pub struct Excerpt {
    /// From the repository's root.
    pub file: String,
    /// As `FILE.cu:ANCHOR`.
    pub name: String,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// Whether a profile must count some of its lines. It counts none for types and constants,
    /// and may charge a function that wraps inline PTX to the line that calls it.
    pub runs_lines: bool,
}

/// Those of one page, in its order.
pub fn excerpts(repo: &Repo, page: &Path) -> Result<Vec<Excerpt>> {
    let text = files::read(page)?;
    let fence = format!("```cuda file={KERNELS}");
    let listings = text.split(&fence).skip(1).map(|rest| {
        let name = (rest.lines().nth(1)).and_then(|line| line.split_once(KERNELS));
        let name = name.and_then(|(_, name)| name.strip_suffix("}}"));
        let name = name.context("a kernel's listing must be one `#include`")?;
        let (file, anchor) = name.split_once(':').context("it needs an anchor")?;
        let file = format!("{KERNELS}{file}");
        let source = files::read(&repo.path(&file))?;
        let lines = between_anchors(&source, anchor);
        let lines = lines.with_context(|| format!("there is no `{name}`"))?;
        let shown = source.lines().take(*lines.end()).skip(lines.start() - 1);
        let has = |text| shown.clone().any(|line| line.contains(text));
        let is_wrapper = has("asm volatile") && !has("__global__");
        Ok(Excerpt {
            runs_lines: has(") {") && !is_wrapper,
            lines,
            name: name.to_owned(),
            file,
        })
    });
    listings.collect()
}

/// A source for the editor. Its anchors' lines are left empty, so that the rest keep their numbers.
pub fn without_anchors(source: &str) -> String {
    let kept = |line| match str::trim(line).starts_with("// ANCHOR") {
        true => "",
        false => line,
    };
    source.lines().flat_map(|line| [kept(line), "\n"]).collect()
}

fn between_anchors(source: &str, anchor: &str) -> Option<RangeInclusive<usize>> {
    let index_of = |mark: &str| {
        let comment = format!("// {mark}: {anchor}");
        source.lines().position(|line| line.trim() == comment)
    };
    Some(index_of("ANCHOR")? + 2..=index_of("ANCHOR_END")?)
}

#[test]
fn an_excerpt_lies_between_its_anchors() {
    let source = "// ANCHOR: ab\n// ANCHOR: a\nthree\nfour\n  // ANCHOR_END: a\n";
    assert_eq!(between_anchors(source, "a"), Some(3..=4));
    assert_eq!(between_anchors(source, "ab"), None);
    assert_eq!(without_anchors(source), "\n\nthree\nfour\n\n");
}
