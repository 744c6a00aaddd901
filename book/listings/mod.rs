//! Reads the book's pages: which Rust programs they show, and what is wrong with them.

mod include;
mod program;

use include::Include;
use program::Program;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Blocks that may be typed into a page. `rust` and `cuda` blocks must be included from a file.
const OTHER_TAGS: [&str; 9] = [
    "console", "text", "ptx", "toml", "json", "yaml", "sh", "python", "markdown",
];

/// A test for skeptic.
pub struct Listing {
    /// Gives the page, the line and the anchor.
    pub name: String,
    pub program: String,
    pub run: bool,
}

#[derive(Default)]
pub struct Book {
    pub listings: Vec<Listing>,
    pub problems: Vec<String>,
    /// Every file that a page includes, or that a listing is compiled with.
    pub files: BTreeSet<PathBuf>,
}

/// Reads the pages that `book/src/SUMMARY.md` lists.
pub fn read_book(root: &Path) -> Book {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let source = root.join("book/src");
    let mut book = Book::default();
    let mut chapters_shown = BTreeSet::new();
    let mut chapters_run = BTreeSet::new();
    let mut pages = vec!["SUMMARY.md".to_owned()];
    let summary = fs::read_to_string(source.join("SUMMARY.md")).unwrap_or_default();
    pages.extend(Parser::new(&summary).filter_map(|event| match event {
        Event::Start(Tag::Link(_, target, _)) if !target.is_empty() => {
            Some(target.trim_start_matches("./").to_owned())
        }
        _ => None,
    }));
    for name in &pages {
        let path = source.join(name);
        let Ok(text) = fs::read_to_string(&path) else {
            book.problems
                .push(format!("book/src/{name}: the page cannot be read"));
            continue;
        };
        let mut page = Page {
            root: &root,
            folder: path.parent().unwrap_or(&source),
            name,
            text: &text,
            runs_an_example: false,
            book: &mut book,
        };
        page.read();
        if let Some(chapter) = chapter_of(name) {
            chapters_shown.insert(chapter);
            chapters_run.extend(page.runs_an_example.then_some(chapter));
        }
    }
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    for file in list(&source).flat_map(|folder| list(&folder.path())) {
        let path = file.path();
        let is_used = book.files.contains(&path) || pages.iter().any(|p| source.join(p) == path);
        if path.extension().is_some_and(|end| end == "md") && !is_used {
            let name = path.strip_prefix(&root).unwrap_or(&path).display();
            book.problems
                .push(format!("{name}: the page is not in SUMMARY.md"));
        }
    }
    for chapter in chapters_shown.difference(&chapters_run) {
        book.problems.push(format!(
            "book/src/{chapter}: no listing is run: include one from the crate's examples/"
        ));
    }
    book
}

/// The folder `NN-name` that a page is in.
fn chapter_of(page: &str) -> Option<&str> {
    let folder = page.split_once('/')?.0;
    (folder.starts_with(|c: char| c.is_ascii_digit())).then_some(folder)
}

struct Page<'a> {
    root: &'a Path,
    folder: &'a Path,
    name: &'a str,
    text: &'a str,
    runs_an_example: bool,
    book: &'a mut Book,
}

/// A block of code, before its includes are expanded.
struct Block {
    span: Range<usize>,
    info: String,
    body: String,
}

impl Block {
    fn language(&self) -> &str {
        self.info.split(',').next().unwrap_or_default()
    }
}

impl Page<'_> {
    fn read(&mut self) {
        let mut blocks: Vec<Block> = Vec::new();
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        for (event, span) in Parser::new_ext(self.text, options).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => blocks.push(Block {
                    span,
                    info: match kind {
                        // `cargo xtask book` writes and checks the file's name.
                        CodeBlockKind::Fenced(info) => (info.split(' '))
                            .filter(|word| !word.starts_with("file="))
                            .collect(),
                        CodeBlockKind::Indented => String::new(),
                    },
                    body: String::new(),
                }),
                Event::Text(text) => {
                    if let Some(block) = blocks.last_mut().filter(|b| b.span.contains(&span.start))
                    {
                        block.body += &text;
                    }
                }
                Event::Start(Tag::Link(_, target, _) | Tag::Image(_, target, _)) => {
                    if let Err(problem) = self.check_link(&target) {
                        self.report(span.start, &problem);
                    }
                }
                _ => {}
            }
        }
        for block in &blocks {
            if let Err(problem) = self.check_block(block) {
                self.report(block.span.start, &problem);
            }
        }
        for span in include::directives(self.text) {
            let block = blocks.iter().find(|block| block.span.contains(&span.start));
            let directive = &self.text[span.clone()];
            if let Err(problem) = self.expand(directive, span.start, block) {
                self.report(span.start, &format!("{directive}: {problem}"));
            }
        }
    }

    fn check_link(&self, target: &str) -> Result<(), String> {
        let file = target.split('#').next().unwrap_or_default();
        if file.contains(':') || self.folder.join(file).exists() {
            return Ok(());
        }
        Err(format!("the link to {target} leads nowhere"))
    }

    fn check_block(&self, block: &Block) -> Result<(), String> {
        let mut typed = (block.body.lines().map(str::trim)).filter(|line| {
            let is_directive = include::directives(line).first() == Some(&(0..line.len()));
            !line.is_empty() && !is_directive
        });
        match block.info.as_str() {
            "" => Err("the block has no language: tag it, as `text` if it is none".into()),
            "rust" | "rust,no_run" | "cuda" => match typed.next() {
                Some(line) => Err(format!("`{line}` is typed in: include it from a real file")),
                None if block.body.trim().is_empty() => Err("the block is empty".into()),
                None => Ok(()),
            },
            "console" if chapter_of(self.name).is_some() => {
                let mut continued = false;
                let output = typed.find(|line| {
                    let is_command = continued || line.starts_with("$ ");
                    continued = line.ends_with('\\');
                    !is_command
                });
                output.map_or(Ok(()), |line| {
                    Err(format!(
                        "`{line}` is typed in: declare the command in outputs.toml"
                    ))
                })
            }
            tag if OTHER_TAGS.contains(&tag) => Ok(()),
            tag => Err(format!(
                "`{tag}` would not be tested: use rust, rust,no_run, cuda, {}",
                OTHER_TAGS.join(", ")
            )),
        }
    }

    fn expand(&mut self, directive: &str, at: usize, block: Option<&Block>) -> Result<(), String> {
        let include = Include::parse(directive, self.folder)?;
        self.book.files.insert(include.file.clone());
        let excerpt = include.excerpt()?;
        if !include::directives(&excerpt).is_empty() || block.is_none() && excerpt.contains("```") {
            return Err("an included file may not hold includes or code blocks".into());
        }
        let extension = include.file.extension().and_then(|e| e.to_str());
        match (extension, block.map(Block::language)) {
            // It needs its own build script, so the step `own-crate` builds and runs it.
            (Some("rs"), Some("rust")) if include.file.iter().any(|part| part == "template") => {
                Ok(())
            }
            (Some("rs"), Some("rust")) => {
                let no_run = block.is_some_and(|block| block.info.contains("no_run"));
                self.add_listing(&include, &excerpt, at, no_run)
            }
            (Some("cu"), Some("cuda")) if self.is_compiled(&include.file) => Ok(()),
            (Some("cu"), Some("cuda")) => {
                Err("the file has no PTX beside it: run `cargo xtask kernels`".into())
            }
            (Some("rs" | "cu"), _) | (_, Some("rust" | "cuda")) => {
                Err("a `rust` block goes with a .rs file, and a `cuda` block with a .cu".into())
            }
            _ => Ok(()),
        }
    }

    /// `cargo xtask exercise --verify` compiles an exercise's kernels, and keeps no PTX.
    fn is_compiled(&self, kernels: &Path) -> bool {
        kernels.with_extension("ptx").exists()
            || kernels.with_file_name("exercise.toml").exists()
            || self.is_run(kernels)
    }

    /// Whether one of the folder's commands builds and runs this whole program.
    fn is_run(&self, program: &Path) -> bool {
        let commands = std::fs::read_to_string(self.folder.join("outputs.toml"));
        let name = program.strip_prefix(self.root).unwrap_or(program);
        let name = name.to_string_lossy().replace('\\', "/");
        commands.is_ok_and(|commands| commands.contains(&format!("cargo xtask run {name}")))
    }

    fn add_listing(
        &mut self,
        include: &Include,
        excerpt: &str,
        at: usize,
        no_run: bool,
    ) -> Result<(), String> {
        let mut program = Program::around(&include.file, self.root)?;
        if excerpt.contains("#[test]") {
            // Otherwise the compiler would leave out the very lines that the page shows.
            program.text = (program.text.replace("#[test]", "")).replace("#[cfg(test)]", "");
        }
        let runs = program.is_example && !no_run;
        self.runs_an_example |= runs;
        let has_run = |listing: &Listing| listing.run && listing.program == program.text;
        let name = format!(
            "page_{}_at_{}_{}",
            self.name.trim_end_matches(".md"),
            self.line(at),
            include.anchor.as_deref().unwrap_or("whole"),
        );
        self.book.listings.push(Listing {
            name: name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
            run: runs && !self.book.listings.iter().any(has_run),
            program: program.text,
        });
        self.book.files.extend(program.files);
        Ok(())
    }

    fn line(&self, at: usize) -> usize {
        self.text[..at].matches('\n').count() + 1
    }

    fn report(&mut self, at: usize, problem: &str) {
        let place = format!("book/src/{}:{}", self.name, self.line(at));
        self.book.problems.push(format!("{place}: {problem}"));
    }
}
