//! Runs one kernel, from a description of its grid, its block and its arguments.

mod arguments;
pub mod limits;

use anyhow::{bail, Result};
use book_exercises::{Inputs, Program};
use book_plan::{declaration, Case};
use deviceemu_core::finding::Failure;
use deviceemu_core::limits::DEFAULT_STACK_BYTES;
use deviceemu_core::{Kernel, Launch, Memory, Options, Outcome, Shape};
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::profile;
use arguments::{Array, Placed};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The name that the source was compiled under.
    file: String,
    source: String,
    ptx: String,
    launch: book_plan::Launch,
    /// Without this, an `extern __shared__` array gets all the shared memory that is left.
    shared_bytes: Option<u32>,
    /// For the arguments that are `random`.
    #[serde(default)]
    seed: u64,
}

#[derive(Serialize)]
pub struct Ran {
    /// Whether every thread ran to its end.
    completed: bool,
    /// Why it was stopped, if that was not by a finding.
    failure: Option<String>,
    arrays: Vec<Array>,
    printed: String,
    /// How many more bytes it printed than were kept.
    unprinted_bytes: usize,
    findings: Vec<Finding>,
    profile: Vec<serde_json::Value>,
}

pub fn run(request: Request) -> Result<Ran> {
    let name = request.launch.kernel.clone();
    let case = request.launch.case()?;
    limits::allow(&case)?;
    let declared = declaration::parameters(&request.source, &name).unwrap_or_default();
    let program = Program {
        ptx: request.ptx,
        source: Some((request.file.clone(), request.source)),
    };
    let mut memory = Memory::default();
    let module = program.load(&mut memory, limits::make_room_for_variable)?;
    let kernel = module.kernel(&name)?;
    arguments::check_types(&case, &program.parameter_types(&name))?;
    if let Some((array, parameter)) = declaration::mistyped(&declared, &case) {
        bail!("the argument `{array}` has the wrong type: the kernel takes `{parameter}` there");
    }

    let values = Inputs::new(request.seed).arguments(&case);
    let placed = (case.arguments.iter().zip(values))
        .map(|(argument, values)| Placed::new(argument, &values, &mut memory))
        .collect::<Result<Vec<_>>>()?;
    let shared_bytes = (request.shared_bytes).unwrap_or(program.dynamic_shared(&kernel));
    let mut outcome = launch(&kernel, &case, shared_bytes, &placed, &memory)?;
    let arrays = (placed.iter()).filter_map(|each| each.download(&mut outcome.findings));
    let arrays = arrays.collect();

    let shown = |finding| Finding::new(finding, &request.file);
    Ok(Ran {
        completed: outcome.completed && outcome.failure.is_none(),
        failure: failure(&outcome),
        arrays,
        printed: String::from_utf8_lossy(&outcome.printed).into_owned(),
        unprinted_bytes: outcome.printed_bytes - outcome.printed.len(),
        findings: outcome.findings.iter().map(shown).collect(),
        profile: profile::lines(&outcome.profile),
    })
}

fn launch(
    kernel: &Kernel,
    case: &Case,
    dynamic_shared: u32,
    placed: &[Placed],
    memory: &Memory,
) -> Result<Outcome> {
    let shape = Shape {
        grid: case.grid,
        block: case.block,
        dynamic_shared,
    };
    let arguments = Vec::from_iter(placed.iter().map(|each| each.argument.clone()));
    let stack = DEFAULT_STACK_BYTES.max(kernel.local_bytes().into());
    let launch = Launch::new(kernel, shape, &arguments)?.with_stack_limit(stack);
    let mut options = Options::default();
    (options.budget, options.most_output) = (limits::BUDGET, limits::MOST_PRINTED);
    (options.profile, options.checks_downloads) = (true, true);
    Ok(launch.run(memory, options))
}

/// Why a launch was stopped, if that was not by a finding.
pub fn failure(outcome: &Outcome) -> Option<String> {
    let assertions = String::from_utf8_lossy(&outcome.assertions);
    Some(match outcome.failure.as_ref()? {
        Failure::Assert => assertions.lines().next().unwrap_or_default().to_owned(),
        other => other.to_string(),
    })
}
