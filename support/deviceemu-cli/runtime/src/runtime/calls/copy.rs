//! Copies of plain memory, and of the program's `__device__` and `__constant__` variables.

use super::memory::{attributes, DEVICE, PAGEABLE};
use crate::runtime::context::{in_context, primary};
use crate::runtime::driver::*;
use crate::runtime::error::{because, require, Result, INVALID_DIRECTION, INVALID_VALUE};
use crate::runtime::host::{heap, stack};
use crate::runtime::registry::registry;
use deviceemu_core::finding::HostMistake;
use std::backtrace::Backtrace;

// Values of `cudaMemcpyKind`.
const HOST_TO_HOST: u32 = 0;
pub const HOST_TO_DEVICE: u32 = 1;
pub const DEVICE_TO_HOST: u32 = 2;
const DEVICE_TO_DEVICE: u32 = 3;
pub const EITHER_WAY: u32 = 4;

calls! { in_context:
    cudaMemcpy(to: u64, from: u64, bytes: usize, kind: u32) [ptds] => copy(to, from, bytes, kind, None);
    cudaMemcpyAsync(to: u64, from: u64, bytes: usize, kind: u32, stream: u64) [ptsz] => copy(to, from, bytes, kind, Some(stream));
    cudaMemcpyPeer(to: u64, to_device: i32, from: u64, from_device: i32, bytes: usize) =>
        cuMemcpyPeer(to, primary(to_device)?, from, primary(from_device)?, bytes);
    cudaMemcpyPeerAsync(to: u64, to_device: i32, from: u64, from_device: i32, bytes: usize, stream: u64) =>
        cuMemcpyPeerAsync(to, primary(to_device)?, from, primary(from_device)?, bytes, stream);

    cudaGetSymbolAddress(out: Out<u64>, symbol: u64) => out.put(registry().variable(symbol)?.0);
    cudaGetSymbolSize(out: Out<usize>, symbol: u64) => out.put(registry().variable(symbol)?.1);
    cudaMemcpyToSymbol(symbol: u64, from: u64, bytes: usize, offset: usize, kind: u32) [ptds] =>
        copy(into_symbol(symbol, offset, bytes, kind)?, from, bytes, kind, None);
    cudaMemcpyToSymbolAsync(symbol: u64, from: u64, bytes: usize, offset: usize, kind: u32, stream: u64) [ptsz] =>
        copy(into_symbol(symbol, offset, bytes, kind)?, from, bytes, kind, Some(stream));
    cudaMemcpyFromSymbol(to: u64, symbol: u64, bytes: usize, offset: usize, kind: u32) [ptds] =>
        copy(to, out_of_symbol(symbol, offset, bytes, kind)?, bytes, kind, None);
    cudaMemcpyFromSymbolAsync(to: u64, symbol: u64, bytes: usize, offset: usize, kind: u32, stream: u64) [ptsz] =>
        copy(to, out_of_symbol(symbol, offset, bytes, kind)?, bytes, kind, Some(stream));
}

/// `stream` is `None` for the calls that are not `Async`.
fn copy(to: u64, from: u64, bytes: usize, kind: u32, stream: Option<u64>) -> Result {
    if bytes > 0 {
        check_direction(Some(to), Some(from), kind)?;
        check_room(to, bytes).and_then(|()| check_room(from, bytes))?;
    }
    let (to, from) = (In::<u8>::at(to).as_out(), In::at(from));
    match stream {
        Some(stream) => cuMemcpyAsync(to, from, bytes, stream),
        None => cuMemcpy(to, from, bytes),
    }
}

/// A card would make the copy, and the program would crash later, somewhere else.
fn check_room(address: u64, bytes: usize) -> Result {
    if attributes(address)?.kind != PAGEABLE {
        return Ok(());
    }
    let Some(room) = heap::room_below(address, bytes) else {
        return Ok(());
    };
    let line = stack::own_line(&Backtrace::force_capture());
    report(HostMistake::ShortHostBuffer { bytes, room }, line);
    Err(INVALID_VALUE.into())
}

/// A card refuses a kind that takes pageable memory for the device's, and forgives most others.
/// An end that is an array has no address.
pub fn check_direction(to: Option<u64>, from: Option<u64>, kind: u32) -> Result {
    const NAMES: [&str; 4] = [
        "HostToHost",
        "HostToDevice",
        "DeviceToHost",
        "DeviceToDevice",
    ];
    require(kind <= EITHER_WAY, INVALID_DIRECTION)?;
    for (end, address, on_device) in [
        ("destination", to, HOST_TO_DEVICE),
        ("source", from, DEVICE_TO_HOST),
    ] {
        let Some(address) = address else { continue };
        let is = match attributes(address)?.kind {
            // The driver says what is wrong with an address that is nobody's.
            _ if address == 0 || address >> 48 != 0 && kind != HOST_TO_HOST => continue,
            PAGEABLE if kind == on_device || kind == DEVICE_TO_DEVICE => "host",
            DEVICE if kind == HOST_TO_HOST => "device",
            _ => continue,
        };
        if registry().is_variable(address) {
            let reason = format!(
                "the {end} is a `__device__` or `__constant__` variable: \
                 use `cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`"
            );
            return Err(because(INVALID_VALUE, reason));
        }
        let kind = NAMES[kind as usize];
        let reason = format!(
            "the kind is `cudaMemcpy{kind}`, but the {end} is {is} memory; the destination comes first"
        );
        return Err(because(INVALID_VALUE, reason));
    }
    Ok(())
}

pub fn into_symbol(symbol: u64, offset: usize, bytes: usize, kind: u32) -> Result<u64> {
    require(
        !matches!(kind, HOST_TO_HOST | DEVICE_TO_HOST),
        INVALID_DIRECTION,
    )?;
    part_of(symbol, offset, bytes)
}

pub fn out_of_symbol(symbol: u64, offset: usize, bytes: usize, kind: u32) -> Result<u64> {
    require(
        !matches!(kind, HOST_TO_HOST | HOST_TO_DEVICE),
        INVALID_DIRECTION,
    )?;
    part_of(symbol, offset, bytes)
}

fn part_of(symbol: u64, offset: usize, bytes: usize) -> Result<u64> {
    let (address, size) = registry().variable(symbol)?;
    if offset.saturating_add(bytes) > size {
        let reason = format!("{bytes} bytes at offset {offset} run past the variable's {size}");
        return Err(because(INVALID_VALUE, reason));
    }
    Ok(address + offset as u64)
}
