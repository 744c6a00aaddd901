//! WRONG: the host reads pinned memory that the device has yet to write.

use anyhow::Result;
use book_lab::{Choice, Device};

fn main() -> Result<()> {
    // On a GPU the first value is a matter of luck. The emulator is always late.
    let ctx = Device::open(Choice::Emu)?.ctx;
    let stream = ctx.default_stream();
    let on_device = stream.clone_htod(&[42u32])?;
    // SAFETY: the value is written before it is read.
    let mut pinned = unsafe { ctx.alloc_pinned_with_flags::<u32>(1, 0) }?;
    pinned.as_mut_slice()?[0] = 0;

    stream.memcpy_dtoh(&on_device, &mut pinned)?;
    let early = pinned.as_slice()?[0];
    stream.synchronize()?;
    let late = pinned.as_slice()?[0];

    println!("Before synchronising: {early}. After: {late}.");
    assert_eq!((early, late), (0, 42));
    Ok(())
}
