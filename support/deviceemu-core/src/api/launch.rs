//! A kernel with its shape and its arguments, ready to run.

use super::children::Children;
use super::error::Error;
use super::kernel::Kernel;
use crate::exec::{Grid, Options, Outcome};
use crate::launch_info::{LaunchInfo, Lineage};
use crate::limits::{DEFAULT_STACK_BYTES, STACK_BYTES};
use crate::memory::{Allocation, Memory, Scalar};
use crate::shape::Shape;
use std::sync::Arc;

/// The bytes of one argument. Make one from a number, an allocation's `base` or a struct's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument(pub Vec<u8>);

impl<T: Scalar> From<T> for Argument {
    fn from(value: T) -> Self {
        Self(value.to_bits().to_le_bytes()[..size_of::<T>()].into())
    }
}

/// A launch that a GPU would accept. It can be run any number of times.
#[derive(Clone, Debug)]
pub struct Launch {
    kernel: Kernel,
    shape: Shape,
    parameters: Arc<Allocation>,
    stack_limit: u64,
    is_cooperative: bool,
    lineage: Lineage,
}

impl Launch {
    /// Checks the shape, and the number and the sizes of the arguments.
    pub fn new(kernel: &Kernel, shape: Shape, arguments: &[Argument]) -> Result<Self, Error> {
        kernel.check(shape)?;
        let name = || kernel.name().to_string();
        let (expected, given) = (kernel.parameters().len(), arguments.len());
        if expected != given {
            return Err(Error::ArgumentCount {
                kernel: name(),
                expected,
                given,
            });
        }
        let mut packed = Vec::new();
        for ((span, Argument(bytes)), number) in kernel.parameters().zip(arguments).zip(1..) {
            if span.len() != bytes.len() {
                return Err(Error::ArgumentSize {
                    kernel: name(),
                    number,
                    expected: span.len(),
                    given: bytes.len(),
                });
            }
            packed.resize(span.start, 0);
            packed.extend(bytes);
        }
        Ok(Self {
            kernel: kernel.clone(),
            shape,
            parameters: Allocation::parameters(&packed)?,
            stack_limit: DEFAULT_STACK_BYTES,
            is_cooperative: false,
            lineage: Lineage::default(),
        })
    }

    /// Gives each thread a stack of so many `bytes`, as `CU_LIMIT_STACK_SIZE` does. Recursion that
    /// needs more is a `stack-overflow`.
    #[must_use]
    pub fn with_stack_limit(self, bytes: u64) -> Self {
        Self {
            stack_limit: bytes.min(STACK_BYTES),
            ..self
        }
    }

    /// Says whether it is cooperative, which lets its blocks meet at `grid.sync()`. A driver also
    /// checks that the device can hold them all at once.
    #[must_use]
    pub fn cooperative(self, is_cooperative: bool) -> Self {
        Self {
            is_cooperative,
            ..self
        }
    }

    /// A launch that this one has made, of the function at `index` in the same module.
    pub(super) fn child(
        &self,
        index: usize,
        shape: Shape,
        parameters: Arc<Allocation>,
        lineage: Lineage,
    ) -> Self {
        let kernel = Kernel::new(self.kernel.program.clone(), index);
        Self {
            stack_limit: self.stack_limit.max(kernel.local_bytes().into()),
            is_cooperative: false,
            kernel,
            shape,
            parameters,
            lineage,
        }
    }

    /// The kernel that it runs.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Its grid and its blocks.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Runs it on this thread. `memory` is the one that its module was loaded into.
    pub fn run(&self, memory: &Memory, options: Options) -> Outcome {
        self.run_on_cores(memory, options, 1, |_, work| work())
    }

    /// Runs it on threads that the caller starts, at most one for each of `cores`.
    ///
    /// `spread` is told how many threads are wanted. It must call the function that it is given
    /// on that many or fewer, but at least one, and wait for them all. Any kernels that it launches
    /// run afterwards, on this thread.
    pub fn run_on_cores(
        &self,
        memory: &Memory,
        options: Options,
        cores: usize,
        spread: impl FnOnce(usize, &(dyn Fn() + Sync)),
    ) -> Outcome {
        let (outcome, children) = self.run_parent(memory, options, cores, spread);
        children.run(outcome, &mut |child| {
            child.run_parent(memory, options, 1, |_, work| work())
        })
    }

    /// The same, but it leaves the kernels that it launches for the caller to run.
    pub fn run_parent(
        &self,
        memory: &Memory,
        mut options: Options,
        cores: usize,
        spread: impl FnOnce(usize, &(dyn Fn() + Sync)),
    ) -> (Outcome, Children) {
        // Races with a child are found from what it touched.
        options.footprints |= self.lineage.number > 0;
        let misfit = |index, shape| {
            let checked = Kernel::new(self.kernel.program.clone(), index).check(shape);
            checked.err().map(|error| error.to_string())
        };
        let workspace = self
            .is_cooperative
            .then(Allocation::grid_workspace)
            .flatten();
        let launch = LaunchInfo {
            workspace: workspace.as_ref(),
            program: &self.kernel.program,
            kernel: self.kernel.index,
            needs: &self.kernel.needs,
            shape: self.shape,
            parameters: &self.parameters,
            memory,
            devices: options.devices,
            stack_limit: self.stack_limit,
            finds_nans: options.checks && options.nans,
            pools: options.pools,
            owner: options.owner,
            heap_bytes: options.heap_bytes,
            pending_launches: options.pending_launches,
            lineage: self.lineage,
            misfit: &misfit,
        };
        let grid = Grid::new(launch, options, cores);
        spread(grid.workers, &|| grid.work());
        let (outcome, queued, accesses) = grid.finish();
        (outcome, Children::new(self, queued, accesses, &options))
    }
}
