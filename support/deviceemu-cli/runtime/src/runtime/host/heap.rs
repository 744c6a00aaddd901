//! How much room a buffer from the host's `malloc` or `new` has.
//!
//! The GNU C library keeps each buffer's size in the word before it. That word is only a suspicion,
//! since a pointer may lead anywhere, so a size that seems too small is then confirmed.

use deviceemu::inside::read_each;

const WORD: u64 = 8;
const ALIGNMENT: u64 = 16;
/// The low bits of a size are flags. This one marks a large buffer, which has pages of its own.
const OWN_PAGES: u64 = 2;
const FLAGS: u64 = 7;
const PAGE: u64 = 4096;

/// The bytes that may be used at `address`, if it starts such a buffer, and that has under `wanted`.
/// They may be a few more than were asked for.
pub fn room_below(address: u64, wanted: usize) -> Option<usize> {
    let header = word(
        address
            .checked_sub(WORD)
            .filter(|_| address.is_multiple_of(ALIGNMENT))?,
    )?;
    let (size, has_own_pages) = (header & !FLAGS, header & FLAGS == OWN_PAGES);
    let room = size.checked_sub(if has_own_pages { 2 * WORD } else { WORD })?;
    let is_buffer = || match has_own_pages {
        true => {
            address % PAGE == ALIGNMENT
                && size.is_multiple_of(PAGE)
                && word(address - 2 * WORD) == Some(0)
        }
        false => starts_in_heap(address) == Some(true),
    };
    (room < wanted as u64 && is_buffer()).then_some(room as usize)
}

fn word(address: u64) -> Option<u64> {
    let bytes = read_each(&[(address, WORD as usize)]).pop()?;
    Some(u64::from_ne_bytes(bytes.try_into().ok()?))
}

/// Whether stepping from buffer to buffer, from the start of the main heap, arrives at `address`.
fn starts_in_heap(address: u64) -> Option<bool> {
    const MOST_STEPS: usize = 10_000;
    // SAFETY: with 0 it only says where the heap ends.
    if address >= unsafe { libc::sbrk(0) } as u64 {
        return None;
    }
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let (start, _) = maps
        .lines()
        .find(|line| line.ends_with("[heap]"))?
        .split_once('-')?;
    let first = u64::from_str_radix(start, 16).ok()? + ALIGNMENT;
    let next = |&at: &u64| {
        at.checked_add(word(at - WORD)? & !FLAGS)
            .filter(|&next| next > at)
    };
    let mut buffers = std::iter::successors(Some(first), next).take(MOST_STEPS);
    Some(buffers.find(|&at| at >= address)? == address)
}
