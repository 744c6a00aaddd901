//! Checks that what the built book and the README refer to is there, and that the book loads
//! nothing from the network. Links to other sites are not followed.

// For a `println!` that does not panic on a closed pipe.
#[macro_use]
extern crate book_repo;

mod html;
#[cfg(test)]
mod tests;

use anyhow::{ensure, Result};
use book_repo::files::{self, read};
use html::{Document, Use};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Checks the README in `root`, and the book that was built into `built`.
pub fn check(root: &Path, built: &Path) -> Result<()> {
    let book = Site::read(built)?;
    let mut problems = book.problems();
    problems.extend(readme_problems(root, &book)?);
    let list = Vec::from_iter(problems);
    ensure!(
        list.is_empty(),
        "{} broken reference(s)\n{}",
        list.len(),
        list.join("\n")
    );
    let count = book.documents.values().map(|page| page.references.len());
    println!(
        "{} references in {} pages and stylesheets, and the README's",
        count.sum::<usize>(),
        book.documents.len()
    );
    Ok(())
}

/// The built book. Files are named from its top, with forward slashes.
struct Site {
    folder: PathBuf,
    documents: BTreeMap<String, Document>,
}

impl Site {
    fn read(folder: &Path) -> Result<Site> {
        let mut documents = BTreeMap::new();
        for path in files::under(folder)? {
            let parse = match path.extension().and_then(|end| end.to_str()) {
                Some("html") => Document::from_html,
                Some("css") => Document::from_css,
                _ => continue,
            };
            let name = path.strip_prefix(folder)?.to_string_lossy();
            let name = name.replace(std::path::MAIN_SEPARATOR, "/");
            documents.insert(name, parse(&read(&path)?));
        }
        let folder = folder.to_owned();
        ensure!(
            documents.contains_key("index.html"),
            "there is no book in {}",
            files::shown(&folder)
        );
        Ok(Site { folder, documents })
    }

    fn problems(&self) -> BTreeSet<String> {
        let mut problems = BTreeSet::new();
        for (name, document) in &self.documents {
            for (usage, target) in &document.references {
                if let Err(why) = self.follow(name, *usage, target) {
                    problems.insert(format!("{name}: `{target}` {why}"));
                }
            }
        }
        problems
    }

    fn follow(&self, from: &str, usage: Use, target: &str) -> Result<(), &'static str> {
        let Some(mut place) = Place::of(from, usage, target)? else {
            return Ok(());
        };
        if self.folder.join(&place.file).is_dir() {
            place.file = format!("{}/index.html", place.file);
            place.file = place.file.trim_start_matches('/').to_owned();
        }
        if !self.folder.join(&place.file).is_file() {
            return Err(NO_FILE);
        }
        (self.documents.get(&place.file)).map_or(Ok(()), |page| place.find_in(page))
    }
}

const NO_FILE: &str = "leads to no file";

/// Where a reference leads.
struct Place {
    file: String,
    anchor: String,
}

impl Place {
    /// `None` if there is nothing to look up: a link to another site, or data given in place.
    fn of(from: &str, usage: Use, target: &str) -> Result<Option<Place>, &'static str> {
        let (address, anchor) = target.split_once('#').unwrap_or((target, ""));
        let path = address.split('?').next().unwrap_or_default();
        let has_scheme = path.split('/').next().is_some_and(|s| s.contains(':'));
        if has_scheme || path.starts_with("//") {
            let is_fetched = usage == Use::Load && !path.starts_with("data:");
            return (!is_fetched)
                .then_some(None)
                .ok_or("loads from the network");
        }
        if target.is_empty() && usage == Use::Load {
            return Err(NO_FILE);
        }
        if path.starts_with('/') {
            return Err("starts at the server's top, where the book may not be");
        }
        let mut parts: Vec<&str> = from.split('/').collect();
        if !path.is_empty() {
            parts.pop();
        }
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop().ok_or("climbs out of the top folder")?),
                _ => parts.push(part),
            }
        }
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Ok(Some(Place {
            file: decode(&parts.join("/")),
            anchor: decode(anchor),
        }))
    }

    fn find_in(&self, page: &Document) -> Result<(), &'static str> {
        let found = self.anchor.is_empty() || page.anchors.contains(&self.anchor);
        found.then_some(()).ok_or("leads to no such anchor")
    }
}

/// The README is read in the repository, so its links lead to sources. The anchors of a page of
/// the book are taken from the built one.
fn readme_problems(root: &Path, book: &Site) -> Result<Vec<String>> {
    const README: &str = "README.md";
    let readme = from_markdown(&read(&root.join(README))?);
    let follow = |usage, target| {
        let Some(place) = Place::of(README, usage, target)? else {
            return Ok(());
        };
        if !root.join(&place.file).exists() {
            return Err(NO_FILE);
        }
        if place.file == README {
            return place.find_in(&readme);
        }
        let page = (place.file.strip_prefix("book/src/"))
            .and_then(|name| name.strip_suffix(".md"))
            .and_then(|name| book.documents.get(&format!("{name}.html")));
        page.map_or(Ok(()), |page| place.find_in(page))
    };
    let problems = readme.references.iter().filter_map(|(usage, target)| {
        let why = follow(*usage, target).err()?;
        Some(format!("{README}: `{target}` {why}"))
    });
    Ok(problems.collect())
}

/// A heading's anchor is its words in lower case, joined by hyphens.
fn from_markdown(markdown: &str) -> Document {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new(markdown));
    let mut document = Document::from_html(&html);
    let mut words = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading(..)) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text.to_lowercase(),
            Event::End(Tag::Heading(..)) => {
                words.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                document.anchors.insert(words.replace(' ', "-"));
            }
            _ => {}
        }
    }
    document
}
