//! Reads the flags, runs the chosen variants, and reports.

mod flags;

use std::env;
use std::num::NonZeroU32;
use std::ops::Range;
use std::process::ExitCode;

use anyhow::{ensure, Context, Result};
use book_lab::{json, random, units, Args, Device, Report};
use chapter_10_multi_gpu::split::shares;
use chapter_10_multi_gpu::worker::Worker;
use chapter_10_multi_gpu::world::{Role, World};
use chapter_10_multi_gpu::{check, launcher, nccl, reference, Crew, VARIANTS};
use cudarc::driver::CudaContext;

fn main() -> ExitCode {
    book_lab::main(|| {
        let args = flags::cli().parse()?;
        match flags::role(&args)? {
            Role::Rank(world) => {
                // Ranks that are all here need no network. Set this before any thread starts.
                if world.is_local() && env::var_os("NCCL_SOCKET_IFNAME").is_none() {
                    env::set_var("NCCL_SOCKET_IFNAME", "lo");
                }
                let outcome = run(&args, &world);
                match world.size {
                    1 => outcome,
                    size => outcome.with_context(|| format!("rank {} of {size}", world.rank)),
                }
            }
            Role::Launcher(size) => {
                can_run_nccl(&args.open_device()?).context("cannot run `nccl`")?;
                launcher::launch(size, CudaContext::device_count()? as usize)
            }
        }
    })
}

fn can_run_nccl(device: &Device) -> Result<()> {
    let reason = "the emulator cannot run libnccl, whose kernels are machine code";
    ensure!(!device.emulated, reason);
    nccl::find_library()
}

fn run(args: &Args, world: &World) -> Result<()> {
    let device = args.open_device()?;
    let mut report = Report::new(args, &device)?;
    let devices = CudaContext::device_count()? as usize;
    let n = (args.size()).unwrap_or(device.default_size(33 << 20, 1 << 20));
    let threads = args.block().unwrap_or(256);
    // In `peer`, the first device holds the whole vectors as well as its shares.
    device.check_fits(n, 16, 16)?;

    // Only a named `nccl` has other ranks. In the whole ladder it does all the work alone.
    let named_nccl = args.named_variant() == Some("nccl");
    let equal = vec![
        NonZeroU32::MIN;
        if named_nccl {
            world.size
        } else {
            devices.max(2)
        }
    ];
    let weights = args.get("weights").unwrap_or(&equal);
    ensure!(
        !named_nccl || weights.len() == world.size,
        "--weights must give one weight for each of the {} rank(s)",
        world.size
    );
    let shares = shares(n, weights);
    report.say(format!("Input: {} pairs", units::count(n as u64)))?;
    if args.named_variant() != Some("single") {
        describe(&mut report, &shares, (!named_nccl).then_some(devices))?;
    }

    let mut a = random::whole_floats(args.seed(), n);
    let mut b = random::whole_floats(args.seed().wrapping_add(1), n);
    let expected = reference(&a, &b);
    report.say(format!("Dot product: {}", units::count(expected)))?;
    report.result("dot", expected);
    report.result("devices", devices);

    for variant in args.ladder(VARIANTS) {
        let (found, time) = match variant.how {
            Crew::Alone(run) => run(&mut [Worker::new(&device.ctx, 0..n, threads)?], &a, &b)?,
            Crew::Threads(run) => run(&mut workers(&shares, threads)?, &a, &b)?,
            Crew::Processes => {
                if let Err(why) = can_run_nccl(&device) {
                    report.not_run(variant.name, why)?;
                    continue;
                }
                let share = if named_nccl {
                    shares[world.rank].clone()
                } else {
                    0..n
                };
                let ctx = CudaContext::new(world.local_rank % devices)?;
                let worker = Worker::new(&ctx, share, threads)?;
                let job = format!("size {n}, seed {}, weights {weights:?}", args.seed());
                report.result("rank", world.rank);
                report.result("world_size", world.size);
                // This variant is the last, so it can have the vectors.
                let vectors = (std::mem::take(&mut a), std::mem::take(&mut b));
                nccl::run(world, &job, worker, vectors)?
            }
        };
        let run = report.ran(variant.name, time, check(found, expected));
        run.bytes(8 * n as u64);
    }
    report.finish()
}

// ANCHOR: workers
/// Deals the shares out to the devices, going round again if there are more shares.
fn workers(shares: &[Range<usize>], threads: u32) -> Result<Vec<Worker>> {
    let devices = CudaContext::device_count()? as usize;
    let ordinals = 0..devices.min(shares.len());
    let contexts = ordinals.map(CudaContext::new);
    let contexts = contexts.collect::<Result<Vec<_>, _>>()?;
    let dealt = shares.iter().zip(contexts.iter().cycle());
    dealt
        .map(|(share, ctx)| Worker::new(ctx, share.clone(), threads))
        .collect()
}
// ANCHOR_END: workers

/// Says who gets which share: one of `devices`, or else a rank.
fn describe(report: &mut Report, shares: &[Range<usize>], devices: Option<usize>) -> Result<()> {
    if devices == Some(1) && shares.len() > 1 {
        report.say("There is only one device, so it takes every share.")?;
    }
    let mut list = Vec::new();
    for (i, share) in shares.iter().enumerate() {
        let (owner, number) = devices.map_or(("rank", i), |devices| ("device", i % devices));
        let pairs = units::count(share.len() as u64);
        report.say(format!("  share {i}, on {owner} {number}: {pairs} pairs"))?;
        list.push(json!({ owner: number, "elements": share.len() }));
    }
    report.result("shares", list);
    Ok(())
}
