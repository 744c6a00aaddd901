//! Expands the book's includes, and hands each Rust listing to skeptic as a test.

#[path = "book/listings/mod.rs"]
mod listings;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .ok_or(io::ErrorKind::NotFound)
    };
    let (root, out) = (folder("CARGO_MANIFEST_DIR")?, folder("OUT_DIR")?);
    let book = listings::read_book(&root);
    println!("cargo::rerun-if-changed=book/src");
    for file in &book.files {
        println!("cargo::rerun-if-changed={}", file.display());
    }

    // A broken page fails a test, not the build, so that the other listings are still tested.
    fs::write(out.join("problems.txt"), book.problems.join("\n"))?;
    fs::write(out.join("skeptic-tests.rs"), "")?;
    let mut pages = Vec::new();
    for listing in &book.listings {
        let tag = if listing.run { "rust" } else { "rust,no_run" };
        // skeptic takes one "# " off a line, so this brings every line through as it is.
        let code: String = (listing.program.lines())
            .flat_map(|line| ["# ", line, "\n"])
            .collect();
        let page = out.join(format!("{}.md", listing.name));
        fs::write(&page, format!("```{tag}\n{code}```\n"))?;
        // skeptic has cargo watch its pages, and one newer than this run would cause another.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        (fs::File::options().write(true).open(&page)?).set_modified(long_ago)?;
        pages.push(page);
    }
    skeptic::generate_doc_tests(&pages);
    Ok(())
}
