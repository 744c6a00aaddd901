//! Driver calls, most of them wrong, and the codes that they return.
//!
//! Each scenario has a process to itself. Scenarios are `unsafe fn` because they hand the driver
//! bad handles and sizes on purpose: every host pointer is valid, and the real driver survives the rest.

mod arrays;
mod branches;
mod capture;
mod contexts;
mod faults;
mod graphs;
mod launches;
mod memory;
mod modules;
mod pools;
mod queries;
mod small;
mod streams;
mod tensor_maps;
mod waits;

use std::ffi::c_void;
use std::fmt::Debug;
use std::ptr::null_mut;

use cudarc::driver::sys::*;

use crate::common::isolate;
use crate::device::{self, Module};
use crate::record::Record;

const PTX: &str = include_str!("../../kernels/calls.ptx");
const SLEEPY: &str = include_str!("../../kernels/sleepy.ptx");
const MARK: &str = "answer\t";

type Scenario = (&'static str, unsafe fn());

/// Gives an answer to the parent, at once, so that a crash loses none.
fn say(name: &str, answer: impl Debug) {
    println!("{MARK}{name}\t{answer:?}");
}

/// Runs each scenario. Its answers are what it says, what its kernels print, and their failed assertions.
fn check(group: &str, scenarios: &[Scenario]) {
    let children: Vec<_> = scenarios
        .iter()
        .filter_map(|&(name, scenario)| {
            let child = isolate(name, &[], || {
                device::choose_driver();
                // SAFETY: see the top of this file.
                unsafe { scenario() }
            });
            Some((name, child?))
        })
        .collect();
    let mut record = Record::open(group);
    for (scenario, child) in children {
        let own_lines = child
            .stdout
            .lines()
            .skip_while(|line| !line.starts_with("running"))
            .skip(1);
        let mut printed = 0;
        for line in own_lines.filter(|line| !line.is_empty() && !line.starts_with("test calls::")) {
            if let Some((name, answer)) = line
                .strip_prefix(MARK)
                .and_then(|rest| rest.split_once('\t'))
            {
                record.exact(&format!("{scenario}: {name}"), answer);
            } else {
                printed += 1;
                record.exact(
                    &format!("{scenario}: line {printed:02}"),
                    &format!("{line:?}"),
                );
            }
        }
        for (i, line) in child
            .stderr
            .lines()
            .filter(|line| line.contains("Assertion `"))
            .enumerate()
        {
            record.exact(&format!("{scenario}: assertion {i}"), line);
        }
        if !child.success {
            record.fail(scenario, &child.stderr);
        }
    }
    record.finish();
}

/// Makes device 0's primary context current, for the rest of the process.
fn start() -> CUcontext {
    let context = device::open();
    let handle = context.cu_ctx();
    std::mem::forget(context);
    handle
}

/// The value that a call which must succeed writes through its first parameter.
unsafe fn made<T>(call: impl FnOnce(*mut T) -> CUresult) -> T {
    let mut value = std::mem::MaybeUninit::zeroed();
    call(value.as_mut_ptr()).result().unwrap();
    value.assume_init()
}

/// The same, or the code that it fails with.
unsafe fn tried<T>(call: impl FnOnce(*mut T) -> CUresult) -> Result<T, CUresult> {
    let mut value = std::mem::MaybeUninit::zeroed();
    match call(value.as_mut_ptr()) {
        CUresult::CUDA_SUCCESS => Ok(value.assume_init()),
        code => Err(code),
    }
}

fn kernel(name: &str) -> CUfunction {
    Module::load(PTX).unwrap().function(name).unwrap()
}

/// Adds its second argument to the integer at its first, and is slow about it on a GPU. It has been
/// run once, so that loading it waits for nothing later.
unsafe fn add_slowly() -> CUfunction {
    let slow = Module::load(SLEEPY)
        .unwrap()
        .function("add_slowly")
        .unwrap();
    launch(slow, null_mut(), &[buffer(4), 0]).result().unwrap();
    cuCtxSynchronize().result().unwrap();
    slow
}

/// A stream that takes no turns with the default one.
unsafe fn free_stream() -> CUstream {
    made(|s| cuStreamCreate(s, 1))
}

/// Pinned integers that kernels can reach, the first of them zero.
unsafe fn pinned() -> *mut c_void {
    let memory = made(|p| cuMemHostAlloc(p, 64, 3));
    memory.cast::<i32>().write(0);
    memory
}

/// A driver call by its exported name. `F` may have plain numbers in the place of enums.
unsafe fn exported<F: Copy>(name: &str) -> F {
    *culib().get::<F>(name.as_bytes()).unwrap()
}

/// What `call` gives on a new thread, with `context` current.
unsafe fn on_another_thread<T: Send>(context: CUcontext, call: &dyn Fn() -> T) -> T {
    struct Sent<'a, T>(CUcontext, &'a dyn Fn() -> T);
    // SAFETY: this thread does nothing until the other has ended.
    unsafe impl<T> Send for Sent<'_, T> {}
    let sent = Sent(context, call);
    let run = move || {
        let sent = sent;
        cuCtxSetCurrent(sent.0);
        sent.1()
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap())
}

/// An allocation of zeros.
unsafe fn buffer(bytes: usize) -> CUdeviceptr {
    let pointer = made(|p| cuMemAlloc_v2(p, bytes));
    cuMemsetD8_v2(pointer, 0, bytes).result().unwrap();
    cuCtxSynchronize().result().unwrap();
    pointer
}

unsafe fn read<T>(pointer: CUdeviceptr) -> T {
    made(|value: *mut T| cuMemcpyDtoH_v2(value.cast(), pointer, size_of::<T>()))
}

/// Launches a kernel whose parameters are each at most a word.
unsafe fn launch_as(
    f: CUfunction,
    grid: [u32; 3],
    block: [u32; 3],
    shared: u32,
    stream: CUstream,
    words: &[u64],
) -> CUresult {
    let mut pointers: Vec<*mut c_void> = words
        .iter()
        .map(|word| std::ptr::from_ref(word).cast_mut().cast())
        .collect();
    let parameters = if words.is_empty() {
        null_mut()
    } else {
        pointers.as_mut_ptr()
    };
    cuLaunchKernel(
        f,
        grid[0],
        grid[1],
        grid[2],
        block[0],
        block[1],
        block[2],
        shared,
        stream,
        parameters,
        null_mut(),
    )
}

/// Launches one thread.
unsafe fn launch(f: CUfunction, stream: CUstream, words: &[u64]) -> CUresult {
    launch_as(f, [1; 3], [1; 3], 0, stream, words)
}
