//! A radix sort that takes one bit at a time, with a scan for each.

use std::mem;
use std::sync::Arc;

use anyhow::Result;
use book_lab::Module;
use cudarc::driver::{CudaSlice, CudaStream, PushKernelArg};

use crate::memory::{check_room, zeros};
use crate::scanner::Scanner;
use crate::sorter::{check_size, Sort};
use crate::{grid, Method, THREADS};

/// The loaded kernels and the scratch memory, for sorting `n` keys.
pub struct ByBits {
    stream: Arc<CudaStream>,
    module: Module,
    scanner: Scanner,
    n: usize,
    marks: CudaSlice<u32>,
    zeros: CudaSlice<u32>,
    spare: CudaSlice<u32>,
}

impl ByBits {
    /// Gets ready to sort `n` keys on `stream`.
    pub fn new(stream: &Arc<CudaStream>, n: usize) -> Result<Self> {
        check_size(n)?;
        Ok(Self {
            stream: stream.clone(),
            module: Module::load(stream.context(), book_kernels::KEEP)?,
            scanner: Scanner::new(stream, Method::Tuned, THREADS, n)?,
            n,
            marks: zeros(stream, n)?,
            zeros: zeros(stream, n)?,
            spare: zeros(stream, n)?,
        })
    }
}

impl Sort for ByBits {
    fn sort(&mut self, keys: &CudaSlice<u32>, sorted: &mut CudaSlice<u32>) -> Result<()> {
        check_room(keys, sorted, self.n)?;
        let (stream, n, config) = (&self.stream, self.n, grid(self.n.div_ceil(256), 256)?);
        let (mark_zeros, split) = (
            self.module.kernel("mark_zeros")?,
            self.module.kernel("split")?,
        );
        // ANCHOR: passes
        // The two buffers take turns. 32 is even, so the last pass writes to `sorted`.
        let (mut to, mut last) = (&mut self.spare, sorted);
        for bit in 0..32u32 {
            let from = if bit == 0 { keys } else { &*last };
            let mut launch = stream.launch_builder(&mark_zeros);
            launch.arg(from).arg(&n).arg(&bit).arg(&mut self.marks);
            // SAFETY: both arrays hold `n` values.
            unsafe { launch.launch(config) }?;

            self.scanner.scan(&self.marks, &mut self.zeros)?;

            let mut launch = stream.launch_builder(&split);
            launch
                .arg(from)
                .arg(&n)
                .arg(&bit)
                .arg(&self.zeros)
                .arg(&mut *to);
            // SAFETY: all three arrays hold `n` values, and the keys' places are 0 to n - 1.
            unsafe { launch.launch(config) }?;
            mem::swap(&mut to, &mut last);
        }
        // ANCHOR_END: passes
        Ok(())
    }
}
