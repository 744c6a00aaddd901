//! Chapter 11, beside CUB's `DeviceScan::InclusiveSum` and `DeviceRadixSort::SortKeys`.

use std::ffi::c_int;

use anyhow::Result;
use chapter_11_scan::scanner::Scanner;
use chapter_11_scan::{reference, sort, THREADS, VARIANTS};
use cudarc::driver::{CudaSlice, DevicePtr, DevicePtrMut};

use crate::bench::Bench;
use crate::host;
use crate::nvcc::{self, Source};

pub static CUB: Source = Source::new(include_str!("scan.cu"));

pub fn scan(bench: &mut Bench) -> Result<()> {
    let (n, stream) = (bench.size(1 << 28, 12_345), bench.stream.clone());
    bench.job("scan", "Prefix sum of 256 Mi integers", 8 * n)?;
    let values = host::words(n);
    let (input, expected) = (stream.clone_htod(&values)?, reference(&values));
    for variant in VARIANTS {
        if let Some(method) = variant.how {
            let mut scanner = Scanner::new(&stream, method, THREADS, n)?;
            time(bench, variant.name, &expected, |sums| {
                scanner.scan(&input, sums)
            })?;
        }
    }
    peer(bench, "scan", "tuned", &input, &expected)?;
    bench.ceiling_copy()
}

pub fn sort(bench: &mut Bench) -> Result<()> {
    let (n, stream) = (bench.size(1 << 28, 1234), bench.stream.clone());
    // A sort by bytes reads and writes each key four times.
    bench.job("sort", "Sort of 256 Mi integers", 4 * 8 * n)?;
    let keys = host::words(n);
    // Each thread sorts the keys whose top bytes are in its range.
    let parts = host::map(256, |tops| {
        let mine = keys
            .iter()
            .filter(|&&key| tops.contains(&(key as usize >> 24)));
        sort::reference(&Vec::from_iter(mine.copied()))
    });
    let (input, expected) = (stream.clone_htod(&keys)?, parts.concat());
    drop((keys, parts));
    for variant in sort::VARIANTS {
        if let Some(load) = variant.how {
            let mut sorter = load(&stream, n)?;
            time(bench, variant.name, &expected, |sorted| {
                sorter.sort(&input, sorted)
            })?;
        }
    }
    peer(bench, "sort", "sort-tuned", &input, &expected)?;
    let mut copy = stream.alloc_zeros::<u32>(n)?;
    bench.ceiling("four copies", || {
        (0..4).try_for_each(|_| Ok(stream.memcpy_dtod(&input, &mut copy)?))
    })
}

/// Times `work`, which must fill a new array with what is `expected`.
fn time(
    bench: &mut Bench,
    name: &str,
    expected: &[u32],
    work: impl FnMut(&mut CudaSlice<u32>) -> Result<()>,
) -> Result<()> {
    let stream = bench.stream.clone();
    let mut output = stream.alloc_zeros(expected.len())?;
    bench.time(name, &mut output, work, |output| {
        book_lab::same(&stream.clone_dtoh(output)?, expected)
    })
}

/// Times the function `name` of `scan.cu`, and compares the variant `ours` with it.
fn peer(
    bench: &mut Bench,
    name: &str,
    ours: &str,
    input: &CudaSlice<u32>,
    expected: &[u32],
) -> Result<()> {
    let Some(cub) = CUB.library(bench) else {
        return Ok(());
    };
    let (stream, n) = (bench.stream.clone(), c_int::try_from(input.len())?);
    // SAFETY: both functions in scan.cu have this signature.
    let function = unsafe { cub.get::<nvcc::Reduction>(name) }?;
    let call = |scratch, bytes: &mut usize, output| {
        let (input, _in_use) = input.device_ptr(&stream);
        // SAFETY: the input holds `n` values. Either the scratch is null and nothing is touched,
        // or it has the size that CUB asked for, and the output holds `n` values too.
        nvcc::succeeded(unsafe { function(scratch, bytes, input, n, output, stream.cu_stream()) })
    };
    let mut bytes = 0;
    call(0, &mut bytes, 0)?;
    let mut scratch = stream.alloc_zeros::<u8>(bytes.max(1))?;
    time(bench, "CUB", expected, |output| {
        let (scratch, output) = (
            scratch.device_ptr_mut(&stream),
            output.device_ptr_mut(&stream),
        );
        call(scratch.0, &mut bytes, output.0)
    })?;
    bench.compare(ours, "CUB")
}
