//! A kernel with its shape and its arguments, ready to run.

use super::error::Error;
use super::kernel::Kernel;
use crate::exec::{Grid, Options, Outcome};
use crate::launch_info::LaunchInfo;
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
    /// on that many or fewer, but at least one, and wait for them all.
    pub fn run_on_cores(
        &self,
        memory: &Memory,
        options: Options,
        cores: usize,
        spread: impl FnOnce(usize, &(dyn Fn() + Sync)),
    ) -> Outcome {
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
        };
        let grid = Grid::new(launch, options, cores);
        spread(grid.workers, &|| grid.work());
        grid.finish()
    }
}
