//! Three numbers go up to the first device, across to the last, and down again.

use anyhow::Result;
use book_lab::{Choice, Device};
use cudarc::driver::{sys, CudaContext};

fn main() -> Result<()> {
    let first = Device::open(Choice::Auto)?.ctx;
    let last = CudaContext::new(CudaContext::device_count()? as usize - 1)?;
    let mut direct = 0;
    // SAFETY: the pointer is to a live local.
    unsafe { sys::cuDeviceCanAccessPeer(&mut direct, last.cu_device(), first.cu_device()) }
        .result()?;
    println!(
        "Device {} can reach device 0: {}",
        last.ordinal(),
        direct != 0
    );

    let (source, destination) = (first.new_stream()?, last.new_stream()?);
    let here = source.clone_htod(&[2, 3, 5])?;
    let there = destination.clone_dtod(&here)?;
    let numbers = destination.clone_dtoh(&there)?;
    println!("Device {} holds {numbers:?}", there.ordinal());
    assert_eq!(numbers, [2, 3, 5]);
    Ok(())
}
