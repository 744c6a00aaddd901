//! Tells each page that it is part of the site. `book/theme/scripts/site.js` looks for the mark.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use anyhow::Result;
use book_repo::files;

/// The mark holds a hash of `playground/`. A page adds that to the addresses of those files, so
/// that a browser does not mix them with those that it has from an earlier build.
pub fn mark(site: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for file in files::under(&site.join("playground"))? {
        hasher.write(&fs::read(file)?);
    }
    let hash = hasher.finish();
    let mark = format!("<meta name=\"playground\" content=\"{hash:016x}\">\n</head>");
    for page in files::under(site)? {
        // The whole book in one page is for paper.
        if files::has_extension(&page, "html") && page != site.join("print.html") {
            files::write(&page, files::read(&page)?.replacen("</head>", &mark, 1))?;
        }
    }
    Ok(())
}
