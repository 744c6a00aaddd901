//! Launching one kernel in one case, on memory of its own.

use std::sync::Mutex;

use anyhow::Result;
use book_plan::{Case, Fill};
use deviceemu_core::finding::{Failure, Finding, Severity};
use deviceemu_core::{Argument, Error, Launch, Memory, Module, Options, Outcome, Shape};

use crate::verdict::fail;
use crate::workload::Workload;

/// The same as the checker gives the driver for the book's exercises.
const BUDGET: u64 = 64 << 20;
const MOST_OUTPUT: usize = 1 << 20;

/// A compiled file of kernels.
pub struct Program {
    pub ptx: String,
    /// The file's name and its text, for a finding to show.
    pub source: Option<(String, String)>,
}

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
    pub fn run(&self, trial: &Trial, purpose: Purpose) -> Result<Run> {
        self.launch(trial, purpose).or_else(|error| match error {
            Error::NoKernel { .. } | Error::ArgumentCount { .. } | Error::ArgumentSize { .. } => {
                fail("signature", error.to_string())
            }
            _ => fail("error", format!("It cannot be launched: {error}")),
        })
    }

    fn launch(&self, trial: &Trial, purpose: Purpose) -> Result<Run, Error> {
        let (mut memory, case) = (Memory::default(), trial.case);
        let sources = Vec::from_iter(self.source.iter().map(|(name, text)| (&**name, &**text)));
        let kernel = Module::load(&mut memory, &self.ptx, &sources)?.kernel(trial.kernel)?;
        let (mut arguments, mut arrays) = (Vec::new(), Vec::new());
        for (argument, values) in case.arguments.iter().zip(&trial.inputs) {
            let size = argument.number.bytes();
            let bytes = (values.iter()).flat_map(|bits| bits.to_le_bytes().into_iter().take(size));
            let bytes = Vec::from_iter(bytes);
            let array = match (argument.length, &argument.fill, purpose) {
                (None, ..) => None,
                (_, Fill::Poison, Purpose::Blank) => Some(memory.allocate(bytes.len())?),
                _ => Some(memory.upload(&bytes)?),
            };
            arguments.push((array.as_ref()).map_or(Argument(bytes), |array| array.base.into()));
            arrays.push((array, size));
        }

        // An `extern __shared__` array gets all the shared memory that is left.
        let is_dynamic = self.ptx.contains(".extern .shared");
        let shape = Shape {
            grid: case.grid,
            block: case.block,
            dynamic_shared: u32::from(is_dynamic) * kernel.dynamic_shared_limit() as u32,
        };
        let workload = Mutex::new(Workload::default());
        let tracer = |event| workload.lock().unwrap().add(&event);
        let mut options = Options::default();
        (options.budget, options.most_output) = (BUDGET, MOST_OUTPUT);
        options.profile = purpose == Purpose::Results;
        options.tracer = (purpose == Purpose::Workload).then_some(&tracer);
        let outcome = Launch::new(&kernel, shape, &arguments)?.run(&memory, options);

        let values = arrays.into_iter().map(|(array, size)| {
            let bytes = array.map_or(Vec::new(), |array| array.to_vec::<u8>());
            let bits = |bytes: &[u8]| (bytes.iter()).rfold(0, |all, &b| all << 8 | u64::from(b));
            bytes.chunks(size).map(bits).collect()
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
