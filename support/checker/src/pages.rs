//! What the book shows of each description: the title on the page and in `SUMMARY.md`, and the
//! hints and the limits in files that the page includes. `cargo xtask book` writes them all.

use anyhow::{ensure, Context, Result};
use book_repo::files::{self, shown};
use book_repo::{Mode, Repo};

use crate::exercise::{Exercise, GIVEN};
use crate::Limit;

/// Starts the name of an exercise's page, and of no other page in a chapter.
pub(crate) const PREFIX: &str = "exercise-";

/// The files that an exercise adds to its chapter's `outputs/`: the name and the text of each.
pub fn outputs(exercise: &Exercise) -> Vec<(String, String)> {
    let description = &exercise.description;
    let parts = [
        ("hints", folded_hints(&description.hints)),
        ("limits", table_of_limits(&description.limits)),
    ];
    (parts.into_iter().filter(|(_, text)| !text.is_empty()))
        .map(|(part, text)| (format!("{PREFIX}{}-{part}.md", exercise.name), text))
        .collect()
}

/// Writes, or compares, an exercise's [`outputs`] and the heading of its page.
pub fn store(repo: &Repo, exercise: &Exercise, mode: Mode) -> Result<()> {
    let page = files::read(&exercise.page)?;
    let (_, body) = (page.strip_prefix("# "))
        .and_then(|rest| rest.split_once('\n'))
        .with_context(|| format!("{} must start with a heading", shown(&exercise.page)))?;
    let page = format!("# {}\n{body}", heading(exercise));
    repo.store(&exercise.page, page, mode)?;
    let folder = exercise.page.with_file_name("outputs");
    (outputs(exercise).iter())
        .try_for_each(|(name, text)| repo.store(&folder.join(name), text, mode))
}

/// Writes, or compares, the lines of `SUMMARY.md` that list exercises. `all` is the catalogue.
pub fn store_summary(repo: &Repo, all: &[Exercise], mode: Mode) -> Result<()> {
    let path = repo.path("book/src/SUMMARY.md");
    let mut lines: Vec<String> = files::read(&path)?.lines().map(String::from).collect();
    let has_exercises = |chapter: &str| all.iter().any(|exercise| exercise.chapter == chapter);
    lines.retain(|line| lists_exercise_of(line).is_none_or(has_exercises));
    for exercises in all.chunk_by(|a, b| a.chapter == b.chapter) {
        list_in_summary(&mut lines, exercises)?;
    }
    repo.store(&path, lines.join("\n") + "\n", mode)
}

/// Puts one chapter's exercises where its old ones were, or else after its last lesson.
fn list_in_summary(lines: &mut Vec<String>, exercises: &[Exercise]) -> Result<()> {
    let chapter = exercises[0].chapter.as_str();
    let is_old = |line: &String| lists_exercise_of(line) == Some(chapter);
    let is_lesson = |line: &String| {
        linked_page(line)
            .is_some_and(|(folder, page)| folder == chapter && !page.starts_with("remember."))
    };
    let place = (lines.iter().position(is_old))
        .or_else(|| Some(lines.iter().rposition(is_lesson)? + 1))
        .with_context(|| format!("{chapter} has exercises, and no page in SUMMARY.md"))?;
    lines.retain(|line| !is_old(line));
    let line = |exercise: &Exercise| {
        let page = files::name(&exercise.page);
        format!("  - [{}]({chapter}/{page})", heading(exercise))
    };
    lines.splice(place..place, exercises.iter().map(line));
    Ok(())
}

/// The folder and the file that a line of `SUMMARY.md` links to.
fn linked_page(line: &str) -> Option<(&str, &str)> {
    line.rsplit_once("](")?.1.split_once('/')
}

/// The chapter, if the line links to an exercise's page.
fn lists_exercise_of(line: &str) -> Option<&str> {
    linked_page(line).and_then(|(chapter, file)| file.starts_with(PREFIX).then_some(chapter))
}

/// Fails unless the page shows all that it should, as the description now has it.
pub(crate) fn check(repo: &Repo, exercise: &Exercise) -> Result<()> {
    store(repo, exercise, Mode::Check)?;
    let name = &exercise.name;
    let mut wanted = vec![format!("$ cargo xtask exercise {name}\n")];
    if exercise.source(GIVEN).exists() {
        wanted.push(format!("/{name}/{GIVEN}"));
    }
    for ending in exercise.endings() {
        wanted.extend(["starter", "solution"].map(|stem| format!("/{name}/{stem}.{ending}")));
    }
    for (file, _) in outputs(exercise) {
        wanted.push(format!("{{{{#include outputs/{file}}}}}"));
    }
    let page = files::read(&exercise.page)?;
    for text in wanted {
        ensure!(page.contains(&text), "its page lacks `{}`", text.trim());
    }
    Ok(())
}

fn heading(exercise: &Exercise) -> String {
    format!("Exercise: {}", exercise.description.title)
}

fn folded_hints(hints: &[String]) -> String {
    let fold = |(number, hint): (usize, &String)| {
        format!("<details>\n<summary>Hint {number}</summary>\n\n{hint}\n\n</details>\n")
    };
    Vec::from_iter((1..).zip(hints).map(fold)).join("\n")
}

/// Its words and numbers are those that a check prints.
fn table_of_limits(limits: &[Limit]) -> String {
    if limits.is_empty() {
        return String::new();
    }
    let mut table = "| count | limit |\n|---|--:|\n".to_owned();
    for limit in limits {
        let mut most = limit.at_most.to_string();
        if let Some(per) = limit.per {
            most += &format!(" × {}", per.definition().words.to_lowercase());
        }
        table += &format!("| {} | {most} |\n", limit.count.definition().words);
    }
    table
}
