//! Small books with one mistake each: it must be reported, with its page and its anchor.

#[path = "../listings/mod.rs"]
mod listings;

use listings::{read_book, Book};
use std::fs;

const LIBRARY: &str = "mod part;\nfn private() {}\n";
const PART: &str = "\
// ANCHOR: good
fn shown() { crate::private() }
// ANCHOR_END: good
// ANCHOR: hollow

// ANCHOR_END: hollow
// ANCHOR: twice
// ANCHOR: twice
// ANCHOR_END: twice
// ANCHOR_END: backwards
// ANCHOR: backwards
// ANCHOR: open
fn rest() {}
";

/// A book of one page, beside a small crate. `@` in the page stands for that crate's folder.
fn book(name: &str, page: &str) -> Book {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("book/src/SUMMARY.md", &*format!("- [A page]({name})")),
        (
            &format!("book/src/{name}"),
            &page.replace('@', "../../../c"),
        ),
        ("c/src/lib.rs", LIBRARY),
        ("c/src/part.rs", PART),
        ("c/src/main.rs", "fn main() {}"),
        ("c/examples/whole.rs", "fn main() {}"),
        ("c/empty.rs", "\n"),
        ("c/built.cu", "__global__ void k() {}"),
        ("c/built.ptx", ".version 8.0"),
        ("c/unbuilt.cu", "__global__ void k() {}"),
        ("c/nested.md", "```rust\nlet x = 1;\n```"),
    ] {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    read_book(root.path())
}

fn block(tag: &str, body: &str) -> String {
    format!("```{tag}\n{body}\n```\n")
}

fn listing(tag: &str, target: &str) -> String {
    block(tag, &format!("{{{{#include @/{target}}}}}"))
}

#[track_caller]
fn assert_refused(page: &str, words: &str) {
    let problems = book("part/page.md", page).problems;
    let names_it = |p: &String| p.starts_with("book/src/part/page.md:") && p.contains(words);
    assert!(problems.iter().any(names_it), "{page}\n{problems:#?}");
}

#[test]
fn a_missing_empty_or_unclosed_file_or_anchor_is_named() {
    for (target, words) in [
        ("gone.rs", "gone.rs}}: the file cannot be read"),
        ("empty.rs", "empty.rs}}: the file is empty"),
        ("src/part.rs:goo", "anchor `goo` is missing"),
        ("src/part.rs:hollow", "anchor `hollow` is empty"),
        ("src/part.rs:open", "anchor `open` is not closed"),
        ("src/part.rs:backwards", "anchor `backwards` is not closed"),
        ("src/part.rs:twice", "anchor `twice` is used twice"),
        ("src/part.rs", "name an anchor"),
    ] {
        assert_refused(&listing("rust", target), words);
    }
}

#[test]
fn forms_that_drift_or_that_are_not_expanded_are_refused() {
    for directive in [
        "{{#include @/src/part.rs:2}}",
        "{{#include @/src/part.rs:1:3}}",
        "{{#include @/src/part.rs:}}",
        "{{#include @/src/part.rs:good",
        "{{#include}}",
        "{{#playground @/src/main.rs}}",
    ] {
        assert_refused(&block("rust", directive), "not supported");
    }
    assert_refused("{{#include @/nested.md}}", "may not hold");
}

#[test]
fn code_that_would_go_untested_is_refused() {
    for tag in ["rust,ignore", "rust,should_panic", "rs", "cpp"] {
        assert_refused(&listing(tag, "src/main.rs"), "would not be tested");
    }
    assert_refused(&block("", "let x = 1;"), "no language");
    assert_refused("    let x = 1;", "no language");
    assert_refused(&block("rust", "let x = 1;"), "typed in");
    assert_refused("> ```cuda\n> int x;\n> ```", "typed in");
    assert_refused(&block("rust", "{{#include @/src/main.rs}} x"), "typed in");
    assert_refused(&block("rust", ""), "is empty");
    assert_refused(&listing("text", "src/main.rs"), "goes with");
    assert_refused(&listing("cuda", "built.ptx"), "goes with");
    assert_refused(&listing("cuda", "unbuilt.cu"), "cargo xtask kernels");
}

#[test]
fn a_dead_link_or_picture_is_refused() {
    assert_refused("[next](next.md#top)", "next.md");
    assert_refused("![a plot](plot.png)", "plot.png");
}

#[test]
fn a_page_that_the_summary_leaves_out_is_named() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("book/src/part")).unwrap();
    fs::write(root.path().join("book/src/SUMMARY.md"), "# Summary").unwrap();
    fs::write(root.path().join("book/src/part/lost.md"), "# Lost").unwrap();
    let problems = read_book(root.path()).problems;
    assert_eq!(problems.len(), 1, "{problems:#?}");
    assert!(problems[0].ends_with("lost.md: the page is not in SUMMARY.md"));
}

#[test]
fn a_chapter_runs_an_example_and_types_no_output() {
    let page = listing("rust,no_run", "examples/whole.rs") + &block("console", "$ run\n42");
    let problems = book("01-one/page.md", &page).problems;
    assert_eq!(problems.len(), 2, "{problems:#?}");
    assert!(problems[0].starts_with("book/src/01-one/page.md:4: `42` is typed in"));
    assert!(problems[1].starts_with("book/src/01-one: no listing is run"));
}

#[test]
fn an_excerpt_is_compiled_in_its_crate_and_an_example_is_run_once() {
    let page = [
        listing("rust", "src/part.rs:good"),
        listing("rust", "src/main.rs"),
        listing("rust", "examples/whole.rs"),
        listing("rust", "examples/whole.rs"),
        listing("cuda", "built.cu"),
        block("console", "$ run \\\n  --more"),
        block("markdown", "\\{{#include nothing}}"),
    ];
    let book = book("01-one/page.md", &page.concat());
    assert_eq!(book.problems, [""; 0]);
    let runs: Vec<bool> = book.listings.iter().map(|listing| listing.run).collect();
    assert_eq!(runs, [false, false, true, false]);
    let first = &book.listings[0];
    assert_eq!(first.name, "page_01_one_page_at_2_good");
    assert!(first
        .program
        .contains(&format!("mod part {{\n{PART}}}\nfn private")));
    assert!(book.files.iter().any(|file| file.ends_with("c/src/lib.rs")));
}
