//! The emulator's core, used as its driver would use it: one kernel at a time, each waited for.

use std::cell::RefCell;
use std::collections::HashSet;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{bail, Result};
use deviceemu_core::finding::{Finding, HostMistake, Identity, KernelAt, Severity};
use deviceemu_core::limits::DEFAULT_STACK_BYTES;
use deviceemu_core::memory::{Rows, Scalar};
use deviceemu_core::profile::{Profile, Tracer};
use deviceemu_core::{awaited, downloaded, Allocation, Kernel, Launch, Memory, Module, Outcome};

use crate::verdict::{fail, News, Tell};
use crate::{program, refusal, Program};

/// The device's memory. `book-checker` gives the driver the same.
const MEMORY: usize = 4 << 20;
/// The bytes that a driver keeps for what one launch prints.
const PRINTF_BUFFER: usize = 8_650_752;

/// Memory, and the launches that use it. All that the emulator says of those goes to `tell`.
pub struct Device<'a> {
    pub memory: Rc<RefCell<Memory>>,
    pub tell: Tell<'a>,
    /// A warning that every case earns is told once.
    warned: RefCell<HashSet<Identity>>,
}

/// Values in the device's memory, which are freed when this is dropped.
pub struct Array<T> {
    /// An empty array has none, and its address is null.
    allocation: Option<Arc<Allocation>>,
    memory: Rc<RefCell<Memory>>,
    values: PhantomData<T>,
}

impl<T> Array<T> {
    pub fn address(&self) -> u64 {
        self.allocation.as_ref().map_or(0, |found| found.base)
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        self.memory.borrow_mut().free(self.address());
    }
}

/// Copies `values` to the start of an allocation, which remembers that an upload wrote them.
pub fn copy_to<T: Scalar>(allocation: &Arc<Allocation>, values: &[T]) -> Result<()> {
    let on_host = Memory::default().upload(values)?.staged()?;
    let to = Rows {
        width: on_host.len(),
        ..Rows::all(allocation.clone())
    };
    to.copy_from(&Rows::all(on_host));
    Ok(())
}

impl<'a> Device<'a> {
    pub fn new(tell: Tell<'a>) -> Self {
        Self {
            memory: Rc::default(),
            warned: RefCell::default(),
            tell,
        }
    }

    pub fn load(&self, program: &Program) -> Result<Module> {
        let call = "cuModuleLoadData";
        let make_room = |memory: &Memory, bytes| self.make_room(call, memory, bytes);
        let loaded = program.load(&mut self.memory.borrow_mut(), make_room);
        loaded.map_err(|error| match error.downcast_ref() {
            Some(error) => refusal::refused(call, error, self.tell),
            None => error,
        })
    }

    /// Refuses the driver's `call` unless the device has so many `bytes` free.
    fn make_room(&self, call: &str, memory: &Memory, bytes: usize) -> Result<()> {
        let free = MEMORY - memory.iter().map(|used| used.len()).sum::<usize>();
        if bytes > free {
            let reason = format!("{bytes} bytes were asked for, and the device has {free} free");
            refusal::explain(call, reason + "; DEVICEEMU_MEMORY sets its size", self.tell);
            bail!(refusal::OUT_OF_MEMORY);
        }
        Ok(())
    }

    pub fn upload<T: Scalar>(&self, values: &[T]) -> Result<Array<T>> {
        let mut allocation = None;
        if !values.is_empty() {
            let (mut memory, bytes) = (self.memory.borrow_mut(), size_of_val(values));
            self.make_room("cuMemAllocAsync", &memory, bytes)?;
            copy_to(allocation.insert(memory.allocate(bytes)?), values)?;
        }
        Ok(Array {
            allocation,
            memory: self.memory.clone(),
            values: PhantomData,
        })
    }

    /// Fails if any of the values came from one that nothing wrote.
    pub fn download<T: Scalar>(&self, array: &Array<T>) -> Result<Vec<T>> {
        let Some(allocation) = &array.allocation else {
            return Ok(Vec::new());
        };
        self.report(&downloaded(&Rows::all(allocation.clone())))?;
        Ok(allocation.to_vec())
    }

    /// Fails unless every thread runs to its end, and makes no mistake.
    pub fn run(&self, launch: Launch, tracer: Option<&Tracer>) -> Result<Profile> {
        let kernel = launch.kernel().clone();
        let launch = launch.with_stack_limit(DEFAULT_STACK_BYTES.max(kernel.local_bytes().into()));
        let mut options = program::options();
        (options.profile, options.tracer, options.checks_downloads) = (true, tracer, true);
        let outcome = launch.run(&self.memory.borrow(), options);
        self.memory.borrow_mut().reclaim_heap();

        (self.tell)(News::Printed(&outcome.assertions));
        self.report(lost_output(&kernel, &outcome).as_slice())?;
        let stopped =
            (outcome.failure.as_ref()).map(|failure| refusal::stopped(&kernel, failure, self.tell));
        let mut findings = outcome.findings;
        let mut leftovers = outcome.leftovers;
        leftovers.sort_by_key(|allocation| allocation.base);
        findings.extend(leftovers.into_iter().flat_map(awaited));
        let reported = self.report(&findings);
        (self.tell)(News::Printed(&outcome.printed));
        reported?;
        stopped.map_or(Ok(outcome.profile), Err)
    }

    /// Tells the reader of each finding, and fails if any is an error.
    fn report(&self, findings: &[Finding]) -> Result<()> {
        let mut result = Ok(());
        for finding in findings {
            let kind = finding.mistake.kind();
            if kind.severity() == Severity::Error {
                result = result.and(fail(kind.name(), finding.message().title));
            } else if !self.warned.borrow_mut().insert(finding.mistake.identity()) {
                continue;
            }
            let text = format!("{}\n\n", finding.render(kind.severity(), false));
            (self.tell)(News::Printed(text.as_bytes()));
            (self.tell)(News::Finding(finding));
        }
        result
    }
}

/// The warning for a launch that printed more than a GPU would keep.
fn lost_output(kernel: &Kernel, outcome: &Outcome) -> Option<Finding> {
    let mistake = HostMistake::LostOutput {
        kernel: KernelAt {
            name: kernel.name().into(),
            place: kernel.heading(),
        },
        printed: outcome.printed_bytes,
        limit: PRINTF_BUFFER,
        dropped: outcome.printed_bytes - outcome.printed.len(),
    };
    (outcome.printed_bytes > PRINTF_BUFFER && outcome.assertions.is_empty()).then(|| mistake.into())
}
