//! `answers.toml`: right and wrong answers to an exercise, which prove its check.

use anyhow::{ensure, Context, Result};
use serde::Deserialize;

use crate::exercise::{Answer, Exercise};
use crate::outcome::Outcome;
use crate::text;

const FILE: &str = "answers.toml";
const FEWEST_WRONG: usize = 2;

/// An exercise's `answers.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answers {
    starter: Variation,
    #[serde(default)]
    right: Vec<Variation>,
    wrong: Vec<Variation>,
}

/// An answer, as changes to the solution, and what must become of it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variation {
    pub name: String,
    /// Changes the starter, and not the solution.
    from_starter: bool,
    /// Each is a text that occurs once, and what replaces it.
    edits: Vec<[String; 2]>,
    /// The kind of failure.
    pub fails: Option<String>,
    /// Part of a line of the kernel, which the emulator's finding must name.
    at: Option<String>,
    /// Part of what the reader must be told.
    says: Option<String>,
}

/// The solution, the starter, and the other answers that the exercise lists.
pub fn variations(exercise: &Exercise) -> Result<Vec<Variation>> {
    let answers: Answers = toml::from_str(&text::read(&exercise.source(FILE))?).context(FILE)?;
    let Answers { right, wrong, .. } = &answers;
    ensure!(wrong.len() >= FEWEST_WRONG, "it has too few wrong answers");
    let has_reason =
        |each: &Variation| each.fails.is_some() && each.at.is_some() | each.says.is_some();
    ensure!(
        wrong.iter().chain([&answers.starter]).all(has_reason),
        "the starter and each wrong answer need `fails`, and `at` or `says`"
    );
    ensure!(
        right.iter().all(|each| each.fails.is_none()),
        "a right answer cannot have `fails`"
    );
    let solution = Variation {
        name: "the solution".into(),
        ..Variation::default()
    };
    let starter = Variation {
        name: "the starter".into(),
        from_starter: true,
        ..answers.starter
    };
    let others = answers.right.into_iter().chain(answers.wrong);
    Ok([solution, starter].into_iter().chain(others).collect())
}

impl Variation {
    /// Its texts, with the edits made.
    pub fn answer(&self, exercise: &Exercise) -> Result<Answer> {
        let mut answer = exercise.answer(if self.from_starter {
            "starter"
        } else {
            "solution"
        })?;
        for [old, new] in &self.edits {
            let times: usize = answer.values().map(|text| text.matches(old).count()).sum();
            ensure!(times == 1, "`{old}` occurs {times} times, and not once");
            for text in answer.values_mut() {
                *text = text.replace(old, new);
            }
        }
        Ok(answer)
    }

    /// What should have happened, if the outcome or what the reader was `told` is not that.
    pub fn objection(&self, outcome: &Outcome, told: &str, kernels: &str) -> Option<String> {
        let failure = outcome.failure.as_ref();
        if failure.map(|failure| &failure.kind) != self.fails.as_ref() {
            let fail = self.fails.as_ref().map(|kind| format!("fail ({kind})"));
            return Some(format!("it should {}", fail.as_deref().unwrap_or("pass")));
        }
        if self.edits.is_empty() && !outcome.warnings.is_empty() {
            return Some("it should compile with no warning".into());
        }
        let named = |number| failure.is_some_and(|failure| failure.lines.contains(&number));
        let is_at = |code: &str| {
            ((1..).zip(kernels.lines())).any(|(number, line)| named(number) && line.contains(code))
        };
        if let Some(code) = self.at.as_deref().filter(|code| !is_at(code)) {
            return Some(format!("the finding should be at `{code}`"));
        }
        let unwrapped = told.replace('\n', " ");
        let unsaid = self
            .says
            .as_deref()
            .filter(|text| !unwrapped.contains(text));
        unsaid.map(|text| format!("it should say `{text}`"))
    }
}
