//! A teacher's own exercise: a folder, anywhere, with a description, a starter and a reference kernel.

use std::collections::BTreeMap;
use std::env;
use std::path::{self, Path};

use anyhow::{bail, ensure, Context, Result};
use book_plan::declaration;
use book_plan::{Argument, Fill, Plan, Sides, Tolerance};
use book_repo::files::{self, shown};
use book_repo::Repo;
use book_verdict::{Description, Kind, Limit};
use serde::Deserialize;

use crate::compile::Compilers;
use crate::exercise::{self, Answer, Exercise, DESCRIPTION};
use crate::judge::Judge;
use crate::outcome::Failure;
use crate::text;

const STARTER: &str = "starter.cu";
const REFERENCE: &str = "reference.cu";
/// What students are given in place of [`REFERENCE`].
const COMPILED: &str = "reference.ptx";
/// Unless `--verify` is given a seed.
const SEEDS: [u64; 3] = [1, 2, 3];

/// Its `exercise.toml`: the keys of a [`Description`] and of a [`book_plan::Description`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    title: String,
    kind: Option<Kind>,
    #[serde(default)]
    hints: Vec<String>,
    #[serde(default)]
    limits: Vec<Limit>,
    kernel: String,
    arguments: Vec<Argument>,
    grid: Option<Sides>,
    block: Option<Sides>,
    cases: Vec<BTreeMap<String, Sides>>,
    #[serde(default)]
    tolerance: Tolerance,
}

fn parse(text: &str) -> Result<(Description, Plan)> {
    Description::check_format(text)?;
    let file: File = toml::from_str(text)?;
    let description = Description {
        format: file.format,
        title: file.title,
        kind: file.kind.unwrap_or(Kind::Write),
        hints: file.hints,
        limits: file.limits,
    };
    let launches = book_plan::Description {
        kernel: file.kernel,
        arguments: file.arguments,
        grid: file.grid,
        block: file.block,
        cases: file.cases,
        tolerance: file.tolerance,
    };
    Ok((description.checked()?, launches.plan()?))
}

/// Reads the exercise in `folder`. An error names the file that is wrong or missing.
pub(crate) fn load(folder: &Path) -> Result<Exercise> {
    // `.` and `..` do not say what the folder is called.
    let folder = match folder.file_name() {
        Some(_) => path::absolute(folder)?,
        None => folder.canonicalize()?,
    };
    let (name, path) = (exercise::name_of(&folder)?, folder.join(DESCRIPTION));
    let (description, plan) = parse(&text::read(&path)?).with_context(|| shown(&path))?;
    let has = |file| folder.join(file).is_file();
    let lacks = |file| format!("{} has no {file}", shown(&folder));
    ensure!(has(STARTER), lacks(STARTER));
    ensure!(has(REFERENCE) || has(COMPILED), lacks(REFERENCE));
    ensure!(
        !has("starter.rs"),
        "{} has a starter.rs, and only the book's own exercises can be in Rust",
        shown(&folder)
    );
    Ok(Exercise {
        name,
        chapter: String::new(),
        description,
        page: folder.join(STARTER),
        folder,
        plan: Some(plan),
    })
}

/// Puts the reference kernel and the plan where the cases look for them. Any error is the teacher's.
pub(crate) fn prepare(compilers: &mut Compilers, exercise: &Exercise, plan: &Plan) -> Result<()> {
    let folder = compilers.scratch.path();
    files::write(&folder.join("plan.json"), serde_json::to_string(plan)?)?;
    let Some(source) = reference(exercise)? else {
        return files::copy(&exercise.source(COMPILED), &folder.join(COMPILED));
    };
    // Two numbers of one type could be swapped, and no compiler would notice.
    let names = Vec::from_iter(plan.cases[0].arguments.iter().map(|each| &*each.name));
    let declared = declaration::parameters(&source, &plan.kernel).unwrap_or_default();
    if let Some(name) = declaration::misplaced(&declared, &names) {
        bail!(
            "{}: `{name}` is out of place. List the arguments in the kernel's order: {declared}",
            shown(&exercise.source(DESCRIPTION))
        );
    }
    // Its warnings are no student's concern.
    let mut compilers = Compilers::new(compilers.tools, compilers.scratch);
    let compiled = compilers.planned_kernel(REFERENCE, &source, COMPILED, plan);
    compiled.or_else(|error| bail!("{}: {error:#}", shown(&exercise.source(REFERENCE))))
}

/// `None` for the book's exercises, and for one that was handed out.
fn reference(exercise: &Exercise) -> Result<Option<String>> {
    let path = exercise.source(REFERENCE);
    (path.exists().then(|| text::read(&path))).transpose()
}

/// Fails unless the reference kernel, if its source is here, would pass as an answer.
pub(crate) fn reference_passes(judge: &Judge, exercise: &Exercise, seed: u64) -> Result<()> {
    let Some(source) = reference(exercise)? else {
        return Ok(());
    };
    match failure(judge, exercise, REFERENCE, source, seed)? {
        Some((_, told)) => bail!("the reference kernel must pass as an answer, but:\n\n{told}"),
        None => Ok(()),
    }
}

/// How one of the exercise's own files fails as an answer, and the story of it.
fn failure(
    judge: &Judge,
    exercise: &Exercise,
    file: &str,
    source: String,
    seed: u64,
) -> Result<Option<(Failure, String)>> {
    let outcome = judge.check(exercise, &Answer::from([("cu", source)]), seed)?;
    let copy = format!("{}.cu", exercise.name);
    let told = outcome
        .story(&exercise.name)
        .replace(&copy, &shown(&exercise.source(file)));
    Ok(outcome.failure.map(|failure| (failure, told)))
}

/// Proves that the reference kernel passes, and that the starter can be launched and fails.
pub fn verify(repo: &Repo, exercise: &Exercise, seed: Option<u64>) -> Result<()> {
    let (name, folder) = (&exercise.name, shown(&exercise.folder));
    let Some(plan) = &exercise.plan else {
        bail!("`{name}` is one of the book's exercises, and not a folder of your own");
    };
    ensure!(
        reference(exercise)?.is_some(),
        "{folder} has no {REFERENCE}"
    );
    let (judge, seeds) = (
        Judge::new(repo)?,
        seed.as_ref().map_or(&SEEDS[..], std::slice::from_ref),
    );
    for &seed in seeds {
        reference_passes(&judge, exercise, seed)?;
    }
    let starter = text::read(&exercise.source(STARTER))?;
    let (Failure { kind, .. }, told) = failure(&judge, exercise, STARTER, starter, seeds[0])?
        .with_context(|| {
            format!(
                "{folder}: {STARTER} passes already, so no case asks for anything that it lacks"
            )
        })?;
    ensure!(
        !["compile", "signature"].contains(&kind.as_str()),
        "the starter must compile, and declare the kernel, but:\n\n{told}"
    );
    let cases = plan.cases.len();
    println!("{name}: the reference passes all {cases} cases, and the starter fails ({kind})");
    let is_small = |sides: [u32; 3], least| sides.map(u64::from).iter().product::<u64>() < least;
    if (plan.cases.last()).is_some_and(|last| is_small(last.grid, 8) || is_small(last.block, 8)) {
        eprintln!(
            "warning: the last case has fewer than 8 blocks, or than 8 threads in each, so an \
             answer that leaves the work to one of them may pass"
        );
    }
    let mut arguments = plan.cases.iter().flat_map(|case| &case.arguments);
    let has_fractions = arguments.any(|each| {
        each.number.is_float() && matches!(each.fill, Fill::Random { whole: false, .. })
    });
    if has_fractions && plan.tolerance.absolute == 0.0 && plan.tolerance.relative == 0.0 {
        eprintln!(
            "warning: there are random floats and no `tolerance`, so a right answer that rounds \
             in another way will fail"
        );
    }
    Ok(())
}

/// Verifies the exercise, and makes a folder for students in `parent`, with no reference source.
pub fn hand_out(repo: &Repo, exercise: &Exercise, parent: &Path, seed: Option<u64>) -> Result<()> {
    let to = parent.join(&exercise.name);
    ensure!(
        !to.exists(),
        "{} is there already, and was left alone",
        shown(&to)
    );
    verify(repo, exercise, seed)?;
    let judge = Judge::new(repo)?;
    let scratch = files::scratch_in(&env::temp_dir())?;
    let source = text::read(&exercise.source(REFERENCE))?;
    Compilers::new(&judge.tools, &scratch).kernels(REFERENCE, &source, COMPILED)?;
    files::copy(&scratch.path().join(COMPILED), &to.join(COMPILED))?;
    for file in [DESCRIPTION, STARTER] {
        files::copy(&exercise.source(file), &to.join(file))?;
    }
    drop(scratch);
    println!(
        "Made {}, with {COMPILED} in place of {REFERENCE}",
        shown(&to)
    );
    Ok(())
}
