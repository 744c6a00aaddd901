//! Launching one kernel in one case, on memory of its own.

use std::sync::Mutex;

use anyhow::Result;
use book_plan::{Case, Fill};
use deviceemu_core::finding::{Failure, Finding, Severity};
use deviceemu_core::{Argument, Error, Launch, Memory, Outcome, Shape};

use crate::program::{self, Program};
use crate::verdict::fail;
use crate::workload::Workload;

const MOST_OUTPUT: usize = 1 << 20;

/// A case, with the bits of each argument's values.
pub struct Trial<'a> {
    pub kernel: &'a str,
    pub case: &'a Case,
    pub inputs: Vec<Vec<u64>>,
}

/// What a launch is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Its results, its mistakes and its profile.
    Results,
    /// Its mistakes, with outputs that are not even poisoned, so that reading one is a mistake.
    Blank,
    /// What each thread did. This is slow, so it is for a kernel that is known to end.
    Workload,
}

/// What came of a launch.
pub struct Run {
    pub outcome: Outcome,
    /// The bits of each argument's values, afterwards.
    pub values: Vec<Vec<u64>>,
    pub workload: Workload,
}

impl Program {
    pub(super) fn run(&self, trial: &Trial, purpose: Purpose) -> Result<Run> {
        self.launch(trial, purpose).or_else(|error| match error {
            Error::NoKernel { .. } | Error::ArgumentCount { .. } | Error::ArgumentSize { .. } => {
                fail("signature", error.to_string())
            }
            _ => fail("error", format!("It cannot be launched: {error}")),
        })
    }

    fn launch(&self, trial: &Trial, purpose: Purpose) -> Result<Run, Error> {
        let (mut memory, case) = (Memory::default(), trial.case);
        let module = self.load::<Error>(&mut memory, |_, _| Ok(()))?;
        let kernel = module.kernel(trial.kernel)?;
        let (mut arguments, mut arrays) = (Vec::new(), Vec::new());
        for (argument, values) in case.arguments.iter().zip(&trial.inputs) {
            let bytes = argument.number.pack(values);
            let array = match (argument.length, &argument.fill, purpose) {
                (None, ..) => None,
                (_, Fill::Poison, Purpose::Blank) => Some(memory.allocate(bytes.len())?),
                _ => Some(memory.upload(&bytes)?),
            };
            arguments.push((array.as_ref()).map_or(Argument(bytes), |array| array.base.into()));
            arrays.push((array, argument.number));
        }

        let shape = Shape {
            grid: case.grid,
            block: case.block,
            dynamic_shared: self.dynamic_shared(&kernel),
        };
        let workload = Mutex::new(Workload::default());
        let tracer = |event| workload.lock().unwrap().add(&event);
        let mut options = program::options();
        options.most_output = MOST_OUTPUT;
        options.profile = purpose == Purpose::Results;
        options.tracer = (purpose == Purpose::Workload).then_some(&tracer);
        let outcome = Launch::new(&kernel, shape, &arguments)?.run(&memory, options);

        let values = (arrays.into_iter()).map(|(array, number)| {
            array.map_or(Vec::new(), |array| number.unpack(&array.to_vec()))
        });
        Ok(Run {
            outcome,
            values: values.collect(),
            workload: workload.into_inner().unwrap(),
        })
    }
}

impl Run {
    /// Fails unless every thread ran to its end, and made no mistake.
    pub fn is_clean(&self) -> Result<()> {
        let is_error = |finding: &&Finding| finding.mistake.kind().severity() == Severity::Error;
        if let Some(finding) = self.outcome.findings.iter().find(is_error) {
            let words = finding.render(Severity::Error, false);
            return fail(finding.mistake.kind().name(), words);
        }
        let assertions = String::from_utf8_lossy(&self.outcome.assertions);
        let cause = match &self.outcome.failure {
            None => return Ok(()),
            Some(Failure::Assert) => assertions.lines().next().unwrap_or_default().to_owned(),
            Some(Failure::Unsupported(error)) => error.to_string(),
            Some(Failure::OutOfMemory) => "this machine has no room for its threads".to_owned(),
            Some(_) => "a thread trapped".to_owned(),
        };
        fail("error", format!("The kernel was stopped: {cause}"))
    }
}
