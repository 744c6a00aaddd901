//! Writes each listing's file on the line that opens its block, as in `cuda file=kernels/src/dot.cu`.
//!
//! mdBook forgets where an include came from, but it keeps those words, and the page's script
//! shows them above the listing.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use book_repo::{files, Mode, Repo};

/// Writes, or checks, the pages that are directly in `folder`.
pub fn store(repo: &Repo, folder: &Path, mode: Mode) -> Result<()> {
    for page in files::entries(folder)? {
        if files::has_extension(&page, "md") {
            let named = with_names(&files::read(&page)?, folder.strip_prefix(repo.root())?);
            repo.store(&page, named, mode)?;
        }
    }
    Ok(())
}

/// The text of a page that is in `folder`, from the repository's top.
fn with_names(page: &str, folder: &Path) -> String {
    let mut lines = page.split_inclusive('\n').peekable();
    let mut named = String::new();
    while let Some(line) = lines.next() {
        let language = (line.trim_start().strip_prefix("```"))
            .and_then(|words| words.split_whitespace().next());
        match language.zip(lines.peek().and_then(|next| source_of(next, folder))) {
            Some((language, file)) => {
                let indent = &line[..line.len() - line.trim_start().len()];
                named += &format!("{indent}```{language} file={file}\n");
            }
            None => named += line,
        }
    }
    named
}

/// The file that a line includes, unless it is something that a command printed.
fn source_of(line: &str, folder: &Path) -> Option<String> {
    let directive = line.trim().strip_prefix("{{#")?.strip_suffix("}}")?;
    let file = directive.split_whitespace().nth(1)?.split(':').next()?;
    let mut path = PathBuf::new();
    for part in folder.join(file).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
    }
    let is_printed = path.parent()?.ends_with("outputs");
    (!is_printed).then(|| path.to_string_lossy().replace('\\', "/"))
}

#[test]
fn a_listing_is_named_for_its_source_and_nothing_else_changes() {
    let named = |page: &str| with_names(page, Path::new("book/src/04-dot"));
    let block = |words: &str, file: &str| format!("a\n```{words}\n{{{{#include {file}}}}}\n```\n");
    for (before, file, after) in [
        ("cuda", "../../../k/dot.cu:tree", "cuda file=k/dot.cu"),
        ("cuda file=old.cu", "../../x.cu", "cuda file=book/x.cu"),
        (
            "rust,no_run",
            "./a.rs",
            "rust,no_run file=book/src/04-dot/a.rs",
        ),
        ("console", "../01-hello/outputs/run.txt", "console"),
    ] {
        assert_eq!(named(&block(before, file)), block(after, file));
    }
    let others = "```rust\n\\{{#include a.rs}}\n```\n{{#include b.md}}\n```text\nx\n```";
    assert_eq!(named(others), others);
}
