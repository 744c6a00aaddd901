//! Judges an answer to an exercise. It does for a page what `book-checker` does for the terminal.

use std::cell::RefCell;

use anyhow::{ensure, Context, Result};
use book_exercises::verdict::{found, last_word, News};
use book_exercises::{Exercise, Program};
use book_verdict::{read_line, Failure, Found, Log, Message, Outcome};
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::{catalogue, Event};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    exercise: String,
    source: String,
    ptx: String,
    seed: u64,
    /// The compiler's, which begin what the reader is told.
    #[serde(default)]
    warnings: String,
}

#[derive(Serialize)]
pub struct Verdict {
    /// `None` if the answer passed.
    failure: Option<Failure>,
    /// How many cases began.
    cases: usize,
    /// What the terminal says, but for its last lines, which name files and commands.
    told: String,
    findings: Vec<Finding>,
}

pub fn judge(request: Request, send: &dyn Fn(Event)) -> Result<Verdict> {
    let name = &request.exercise;
    let exercise =
        Exercise::named(name).with_context(|| format!("there is no exercise {name:?}"))?;
    ensure!(
        exercise.starter.is_some(),
        "an answer to `{name}` is in Rust, so it needs the terminal: cargo xtask exercise {name}"
    );
    let (limits, file) = (
        catalogue::description(exercise)?.limits,
        catalogue::file(exercise),
    );
    let answer = Program {
        ptx: request.ptx,
        source: Some((file.clone(), request.source)),
    };

    let heard = RefCell::new(Heard::default());
    let tell = |news: News| heard.borrow_mut().hear(news, &file, send);
    let result = exercise.try_kernel(&answer, &limits, request.seed, &tell);
    tell(News::Message(last_word(result, |error| {
        format!("{error:#}")
    })));

    let heard = heard.into_inner();
    let outcome = Outcome {
        failure: Failure::first_of(heard.found, false).or(heard.failure),
        warnings: request.warnings,
        log: heard.log,
    };
    Ok(Verdict {
        told: outcome.story(name),
        failure: outcome.failure,
        cases: outcome.log.cases,
        findings: heard.findings,
    })
}

/// All that the cases have said.
#[derive(Default)]
struct Heard {
    log: Log,
    /// What has been printed since the last message.
    printed: Vec<u8>,
    /// Each finding, for the verdict and for the editor.
    found: Vec<Found>,
    findings: Vec<Finding>,
    failure: Option<Failure>,
}

impl Heard {
    fn hear(&mut self, news: News, file: &str, send: &dyn Fn(Event)) {
        match news {
            News::Printed(text) => self.printed.extend(text),
            News::Finding(finding) => {
                self.found.push(found(finding));
                self.findings.push(Finding::new(finding, file));
            }
            News::Message(message) => {
                self.log_what_was_printed();
                self.take(message, send);
            }
        }
    }

    fn log_what_was_printed(&mut self) {
        // As in the terminal, a message starts a new line.
        self.printed.push(b'\n');
        let mut rest = &self.printed[..];
        while let Some(line) = read_line(&mut rest) {
            self.log.printed.push(line);
        }
        self.printed.clear();
    }

    fn take(&mut self, message: Message, send: &dyn Fn(Event)) {
        match message {
            Message::Case(title) => {
                self.log.begin(title.clone());
                let number = self.log.cases;
                send(Event::Case { number, title });
            }
            Message::Count(count) => self.log.counts.push(count),
            Message::Passed => {}
            Message::Failed { kind, message } => self.failure = Some(Failure::new(&kind, message)),
        }
    }
}
