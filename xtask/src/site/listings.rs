//! Records the chapters' programs, and tells each kernel listing which recordings are its own.

use std::path::Path;

use anyhow::{ensure, Result};
use book_outputs::listings::{self, Listing};
use book_repo::{files, Repo};

/// How mdBook opens a listing of a chapter's kernels.
const OPENING: &str = "class=\"language-cuda file=kernels/src/";

pub fn write(repo: &Repo, site: &Path) -> Result<()> {
    for (page, listings) in listings::write(repo, &site.join("playground/listings"))? {
        let path = site.join(format!("{page}.html"));
        let html = files::read(&path)?;
        let found = html.matches(OPENING).count();
        ensure!(
            found == listings.len(),
            "cannot find the listings of {page}.html"
        );
        files::write(&path, describe(&html, &listings)?)?;
    }
    Ok(())
}

/// Gives each listing's `code` element a `data-listing`, for `book/theme/scripts/listings.js`.
fn describe(html: &str, listings: &[Listing]) -> Result<String> {
    let mut pieces = html.split(OPENING);
    let mut described = pieces.next().unwrap_or_default().to_owned();
    for (listing, rest) in listings.iter().zip(pieces) {
        let json = serde_json::to_string(listing)?;
        let escaped = json.replace('&', "&amp;").replace('\'', "&#39;");
        described += &format!("data-listing='{escaped}' {OPENING}{rest}");
    }
    Ok(described)
}
