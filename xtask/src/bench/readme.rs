//! The generated parts of the README. Each stands between a pair of comments.

use crate::shell::root;
use anyhow::{Context, Result};
use std::fs;

const FINDING: &str = "book/src/07-histogram/outputs/racy.txt";

pub fn store(headline: &str, check: bool) -> Result<()> {
    let read =
        |name| fs::read_to_string(root().join(name)).with_context(|| format!("cannot read {name}"));
    let finding = format!("```console\n{}```\n", read(FINDING)?);
    let readme = replace(&read("README.md")?, "headline", headline)?;
    let readme = replace(&readme, "finding", &finding)?;
    crate::book::store(&root().join("README.md"), readme.as_bytes(), check)
}

fn replace(readme: &str, part: &str, text: &str) -> Result<String> {
    let (open, close) = (format!("<!-- {part} -->\n"), format!("<!-- /{part} -->"));
    let (before, rest) = readme
        .split_once(&open)
        .with_context(|| format!("README.md has no {part}"))?;
    let (_, after) = rest
        .split_once(&close)
        .with_context(|| format!("README.md's {part} is not closed"))?;
    Ok(format!("{before}{open}{text}{close}{after}"))
}

#[test]
fn only_the_named_part_is_replaced() {
    let readme = |a| format!("x\n<!-- a -->\n{a}<!-- /a -->\n<!-- b -->\ny");
    let replaced = replace(&readme("old\n"), "a", "new\n");
    assert_eq!(replaced.unwrap(), readme("new\n"));
    let error = |part| replace(&readme(""), part, "").unwrap_err().to_string();
    assert_eq!(error("b"), "README.md's b is not closed");
    assert_eq!(error("c"), "README.md has no c");
}
