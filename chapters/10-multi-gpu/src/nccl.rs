//! One rank's part in a dot product that spans processes.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use anyhow::{anyhow, bail, ensure, Result};
use book_lab::{Device, Time};
use cudarc::nccl::result::NcclError;
use cudarc::nccl::{sys, Comm, Id, ReduceOp};

use crate::rendezvous;
use crate::worker::Worker;
use crate::world::World;

/// Keeps NCCL off the network when every rank is on this machine, unless the user has chosen an
/// interface. This sets a variable, so call it before any thread starts.
pub fn prefer_loopback(world: &World) {
    if world.is_local() && env::var_os("NCCL_SOCKET_IFNAME").is_none() {
        env::set_var("NCCL_SOCKET_IFNAME", "lo");
    }
}

/// Fails, with the reason, unless NCCL can run on `device`.
pub fn check_usable(device: &Device) -> Result<()> {
    let reason = "the emulator cannot run libnccl, whose kernels are machine code";
    ensure!(!device.emulated, reason);
    find_library()
}

/// Fails unless cudarc can load NCCL. It would panic later if it could not.
pub fn find_library() -> Result<()> {
    // SAFETY: this loads a library named as NCCL is, whose initialisers we must trust anyway.
    let is_present = unsafe { sys::is_culib_present() };
    ensure!(
        is_present,
        "libnccl.so was not found: install NCCL, or put a link of that name to libnccl.so.2 \
         in a folder on LD_LIBRARY_PATH"
    );
    Ok(())
}

// ANCHOR: all_reduce
/// Meets the other ranks, and returns the dot product of the whole vectors, as they all do.
pub fn run(
    world: &World,
    job: &str,
    mut worker: Worker,
    (a, b): (Vec<f32>, Vec<f32>),
) -> Result<(f64, Time)> {
    let ticket = rendezvous::meet(world, job, || {
        let id = Id::new().map_err(explain)?;
        Ok(id.internal().map(|byte| byte as _))
    })?;
    let (rank, size, world) = (world.rank, world.size, world.clone());
    within(world.timeout, move || {
        let ctx = worker.stream.context().clone();
        // NCCL uses the current context, and `Comm` does not set it for us.
        ctx.bind_to_thread()?;
        let id = Id::uninit(ticket.map(|byte| byte as _));
        let comm = Comm::from_rank(worker.stream.clone(), rank, size, id).map_err(explain)?;

        let outcome = book_lab::time_wall_median(&ctx, || {
            worker.upload(&a, &b)?;
            worker.launch()?;
            let partials = &mut worker.partials;
            (comm.all_reduce_in_place(partials, &ReduceOp::Sum)).map_err(explain)?;
            worker.total()
        })?;
        // Dropping a `Comm` abandons whatever it is still sending, so meet again before that.
        rendezvous::meet(&world, "finished", || Ok(ticket))?;
        Ok(outcome)
    })
}
// ANCHOR_END: all_reduce

/// Does `work` on a thread, and gives up on it after `timeout`. NCCL can wait for ever for a rank
/// that has died, so after this error the process should end.
pub fn within<T: Send + 'static>(
    timeout: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(work())));
    match receiver.recv_timeout(timeout) {
        Ok(result) => result,
        Err(RecvTimeoutError::Timeout) => {
            bail!("timed out after {timeout:?} inside NCCL: a rank has died, or cannot be reached")
        }
        Err(RecvTimeoutError::Disconnected) => bail!("the thread that called NCCL panicked"),
    }
}

/// Puts one of NCCL's errors into words.
fn explain(NcclError(code): NcclError) -> anyhow::Error {
    let hint = match code {
        sys::ncclResult_t::ncclInvalidUsage => " (are two ranks on one GPU?)",
        _ => "",
    };
    anyhow!("NCCL failed with {code:?}{hint}; set NCCL_DEBUG=WARN for its reason")
}
