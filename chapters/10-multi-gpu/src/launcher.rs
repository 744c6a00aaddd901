//! The smallest launcher: it starts this program again, once for each rank, on this machine.

use std::env;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, Stdio};

use anyhow::{ensure, Context, Result};

/// Runs `size` ranks with this process's arguments, and waits for them. Rank 0 prints the report.
pub fn launch(size: usize, devices: usize) -> Result<()> {
    if size > devices {
        book_lab::note(format!(
            "{size} ranks on {devices} GPU(s): they pose as separate machines, over loopback"
        ));
    }
    // The system picks a port that is free.
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
        .local_addr()?
        .port();
    let mut ranks = Vec::new();
    for rank in 0..size {
        // ANCHOR: spawn
        let mut command = Command::new(env::current_exe()?);
        command.args(env::args_os().skip(1));
        command.env("RANK", rank.to_string());
        command.env("LOCAL_RANK", rank.to_string());
        command.env("WORLD_SIZE", size.to_string());
        command.env("MASTER_ADDR", "127.0.0.1");
        command.env("MASTER_PORT", port.to_string());
        if size > devices {
            // NCCL refuses two ranks on one GPU, unless they seem to be on different machines.
            command.env("NCCL_HOSTID", format!("rank-{rank}"));
            command.envs([("NCCL_IB_DISABLE", "1"), ("NCCL_NET_PLUGIN", "none")]);
        }
        // ANCHOR_END: spawn
        if rank > 0 {
            command.stdout(Stdio::null());
        }
        ranks.push(command.spawn());
    }

    // Wait for every rank, so that none outlives us. Each has its own time-out.
    let ends: Vec<_> = ranks.into_iter().map(|rank| rank?.wait()).collect();
    for (rank, end) in ends.into_iter().enumerate() {
        let status = end.with_context(|| format!("cannot start rank {rank}"))?;
        ensure!(status.success(), "rank {rank} failed ({status})");
    }
    Ok(())
}
