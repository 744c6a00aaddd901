//! Launching a kernel, by a call or by `<<<…>>>`.
//!
//! nvcc turns the second into three calls: one pushes the shape, the arguments are worked out, one
//! pops the shape, and one launches. Nothing returns that launch's error to the program.

use super::kernel::kernel;
use crate::runtime::context::in_context;
use crate::runtime::driver::*;
use crate::runtime::error::{self, Code, Result};
use crate::runtime::host::{unchecked, CALL, IS_LIBRARYS};
use crate::runtime::registry::{registry, release};
use deviceemu_core::limits::{BLOCK_SIDES, BLOCK_THREADS, GRID_SIDES};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

/// `dim3`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sides(pub [u32; 3]);

/// What stands between `<<<` and `>>>`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Configuration {
    grid: Sides,
    block: Sides,
    shared: usize,
    stream: u64,
}

impl Configuration {
    fn is_possible(self) -> bool {
        let fits = |Sides(sides), most: [u32; 3]| (0..3).all(|i| (1..=most[i]).contains(&sides[i]));
        fits(self.grid, GRID_SIDES)
            && fits(self.block, BLOCK_SIDES)
            && self.block.0.iter().product::<u32>() <= BLOCK_THREADS
    }
}

thread_local! {
    /// An argument may launch a kernel of its own. This has no destructor, for launches at exit.
    static PUSHED: ManuallyDrop<RefCell<Vec<Configuration>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    /// Whether the next launch is one by `<<<…>>>`.
    static WAS_POPPED: Cell<bool> = const { Cell::new(false) };
}

#[no_mangle]
extern "C" fn __cudaPushCallConfiguration(
    grid: Sides,
    block: Sides,
    shared: usize,
    stream: u64,
) -> Code {
    PUSHED.with(|pushed| {
        pushed.borrow_mut().push(Configuration {
            grid,
            block,
            shared,
            stream,
        })
    });
    0
}

#[no_mangle]
extern "C" fn __cudaPopCallConfiguration(
    grid: Out<Sides>,
    block: Out<Sides>,
    shared: Out<usize>,
    stream: Out<u64>,
) -> Code {
    let Some(popped) = PUSHED.with(|pushed| pushed.borrow_mut().pop()) else {
        error::LAST.set(error::MISSING_CONFIGURATION);
        return error::MISSING_CONFIGURATION;
    };
    grid.offer(popped.grid);
    block.offer(popped.block);
    shared.offer(popped.shared);
    stream.offer(popped.stream);
    WAS_POPPED.set(true);
    0
}

#[no_mangle]
extern "C" fn __cudaGetKernel(out: Out<u64>, function: u64) -> Code {
    out.offer(function);
    0
}

calls! { in_context:
    __cudaLaunchKernel(function: u64, grid: Sides, block: Sides, arguments: In<In<u8>>, shared: usize, stream: u64) [ptsz] =>
        plain(function, Configuration { grid, block, shared, stream }, arguments);
    cudaLaunchKernel(function: u64, grid: Sides, block: Sides, arguments: In<In<u8>>, shared: usize, stream: u64) [ptsz] =>
        plain(function, Configuration { grid, block, shared, stream }, arguments);
    cudaLaunchCooperativeKernel(function: u64, grid: Sides, block: Sides, arguments: In<In<u8>>, shared: usize, stream: u64) [ptsz] =>
        cooperative(function, Configuration { grid, block, shared, stream }, arguments);
    cudaLaunchKernelExC(config: In<Extended>, function: u64, arguments: In<In<u8>>) [ptsz] => extended(function, config.get()?, arguments);
}

/// `cudaLaunchConfig_t`. Its attributes are laid out as the driver's are.
#[repr(C)]
#[derive(Clone, Copy)]
struct Extended {
    shape: Configuration,
    attributes: In<u32>,
    count: u32,
}

fn extended(
    function: u64,
    Extended {
        shape,
        attributes,
        count,
    }: Extended,
    arguments: In<In<u8>>,
) -> Result {
    let config = LaunchConfig {
        sides: [shape.grid.0, shape.block.0],
        dynamic_shared: shared_bytes(shape.shared),
        stream: shape.stream,
        attributes,
        count,
    };
    launch(function, shape, &|kernel| {
        cuLaunchKernelEx((&config).into(), kernel, arguments, In::null())
    })
}

fn cooperative(function: u64, shape: Configuration, arguments: In<In<u8>>) -> Result {
    let (Sides([gx, gy, gz]), Sides([bx, by, bz])) = (shape.grid, shape.block);
    let (shared, stream) = (shared_bytes(shape.shared), shape.stream);
    launch(function, shape, &|kernel| {
        cuLaunchCooperativeKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, arguments)
    })
}

/// The driver takes 32 bits, and refuses anything near their limit.
pub fn shared_bytes(bytes: usize) -> u32 {
    bytes.try_into().unwrap_or(u32::MAX)
}

fn plain(function: u64, shape: Configuration, arguments: In<In<u8>>) -> Result {
    let (Sides([gx, gy, gz]), Sides([bx, by, bz])) = (shape.grid, shape.block);
    let (shared, stream) = (shared_bytes(shape.shared), shape.stream);
    launch(function, shape, &|kernel| {
        cuLaunchKernel(
            kernel,
            gx,
            gy,
            gz,
            bx,
            by,
            bz,
            shared,
            stream,
            arguments,
            In::null(),
        )
    })
}

/// What every way of launching does around the driver's call.
fn launch(function: u64, shape: Configuration, call: &dyn Fn(u64) -> Result) -> Result {
    let is_unchecked = WAS_POPPED.take();
    if is_unchecked {
        CALL.set(Some("<<<…>>>"));
    }
    let name = registry()
        .kernel_name(function)
        .map(|name| name.to_string_lossy().into_owned());
    let name = name.unwrap_or_default();
    IS_LIBRARYS.set(
        ["_ZN3cub", "_ZN6thrust"]
            .iter()
            .any(|start| name.contains(start)),
    );
    let launched = kernel(function).and_then(call);
    IS_LIBRARYS.set(false);
    launched.map_err(|mut error| {
        // CUDA 12 has a code of its own for a shape that no kernel can have.
        if error.code == error::INVALID_VALUE && release() < 13 && !shape.is_possible() {
            error.code = error::INVALID_CONFIGURATION;
        }
        // If an earlier kernel's fault is the cause, or something that the emulator lacks, that has been reported.
        if is_unchecked && error.code != error::NOT_SUPPORTED && get(cuCtxGetFlags).is_ok() {
            unchecked::add(name, error.code);
        }
        error
    })
}
