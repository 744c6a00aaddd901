//! What one request asks of a GPU's memory, worked out from its lanes' addresses alone.

use super::traffic::{Space, Traffic};
use crate::access::AccessKind;
use crate::lanes::{lanes, Mask, LANES};
use std::ops::AddAssign;

pub(super) const SECTOR_BYTES: u64 = 32;
const BANKS: usize = 32;
const BANK_BYTES: usize = 4;

/// What each lane of a request does.
#[derive(Clone, Copy)]
pub struct Operation {
    pub traffic: Traffic,
    pub size: usize,
    /// An atomic that adds 1 and returns nothing. From compute capability 8.0, shared memory serves
    /// all its lanes at one address together. In any other atomic, each lane takes its own turn.
    pub only_counts: bool,
}

/// What a request asks of memory, or many of them summed. A count that does not apply is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// Loads, stores or atomics by a warp.
    pub requests: u64,
    /// The lanes that were active in them.
    pub lanes: u64,
    /// The bytes that those lanes asked for.
    pub bytes: u64,
    /// Global memory: the aligned pieces of 32 bytes that were touched.
    pub sectors: u64,
    /// Global memory: the fewest sectors that could hold the same bytes.
    pub fewest_sectors: u64,
    /// Shared and constant memory: the turns that it takes to serve every lane.
    pub passes: u64,
    /// Shared memory: the passes that are only there because lanes want different words of a bank.
    pub conflicts: u64,
    /// Atomics: the lanes whose address another lane has first.
    pub collisions: u64,
}

impl Cost {
    /// Each lane of `mask` accesses `size` bytes, at an address that is a multiple of `size`.
    pub(super) fn of(operation: Operation, addresses: &[u64; LANES], mask: Mask) -> Self {
        let Operation {
            traffic: Traffic { space, kind },
            size,
            only_counts,
        } = operation;
        let active = u64::from(mask.count_ones());
        let places = || Distinct::of(addresses, mask, 1).len as u64;
        let mut cost = Self {
            requests: 1,
            lanes: active,
            bytes: active * size as u64,
            ..Self::default()
        };
        match space {
            Space::Global => {
                cost.sectors = Distinct::of(addresses, mask, SECTOR_BYTES).len as u64;
                cost.fewest_sectors = (places() * size as u64).div_ceil(SECTOR_BYTES);
            }
            Space::Shared => {
                for mask in phases(size).map(|phase| mask & phase) {
                    let words = Distinct::of(addresses, mask, BANK_BYTES as u64);
                    let most_words = busiest_bank(words.values[..words.len].iter().copied());
                    cost.conflicts += most_words.saturating_sub(1);
                    cost.passes += if kind == AccessKind::Atomic && !only_counts {
                        busiest_bank(lanes(mask).map(|lane| addresses[lane] / BANK_BYTES as u64))
                    } else {
                        most_words
                    };
                }
            }
            Space::Constant => cost.passes = places(),
            Space::Local | Space::Texture => {}
        }
        if kind == AccessKind::Atomic {
            cost.collisions = active - places();
        }
        cost
    }
}

/// The banks give 128 bytes a pass, so a warp is served whole up to 4 bytes a lane, by halves at
/// 8, and by quarters at 16. Only lanes of the same phase can conflict.
fn phases(size: usize) -> impl Iterator<Item = Mask> {
    let width = (BANKS * BANK_BYTES / size).clamp(1, LANES);
    (0..LANES)
        .step_by(width)
        .map(move |first| Mask::MAX >> (LANES - width) << first)
}

/// The most of `words` that are in one bank. Wide accesses are aligned, so two that share any
/// bank share their first.
fn busiest_bank(words: impl Iterator<Item = u64>) -> u64 {
    let mut wanted = [0; BANKS];
    words.for_each(|word| wanted[word as usize % BANKS] += 1);
    wanted.into_iter().max().unwrap_or(0)
}

/// The different units of memory that some lanes' addresses are in.
struct Distinct {
    values: [u64; LANES],
    len: usize,
}

impl Distinct {
    #[inline(always)]
    fn of(addresses: &[u64; LANES], mask: Mask, unit: u64) -> Self {
        let (mut values, mut len) = ([0; LANES], 0);
        for value in lanes(mask).map(|lane| addresses[lane] / unit) {
            if !values[..len].contains(&value) {
                values[len] = value;
                len += 1;
            }
        }
        Self { values, len }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.lanes += other.lanes;
        self.bytes += other.bytes;
        self.sectors += other.sectors;
        self.fewest_sectors += other.fewest_sectors;
        self.passes += other.passes;
        self.conflicts += other.conflicts;
        self.collisions += other.collisions;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::BTreeSet;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        /// The definitions again, slowly, over every byte that each lane touches.
        #[test]
        fn counts_agree_with_a_count_of_every_byte(
            size in prop::sample::select(vec![1, 2, 4, 8, 16]),
            span in 1..400u64,
            indices: [u64; LANES],
            mask in 1..=Mask::MAX,
        ) {
            let addresses = indices.map(|index| index % span * size);
            let units = |mask, unit| -> BTreeSet<u64> {
                lanes(mask).flat_map(|lane| addresses[lane]..addresses[lane] + size).map(|byte| byte / unit).collect()
            };
            let cost = |space, kind, only_counts| {
                let operation = Operation { traffic: Traffic { space, kind }, size: size as usize, only_counts };
                Cost::of(operation, &addresses, mask)
            };
            let global = cost(Space::Global, AccessKind::Atomic, false);
            prop_assert_eq!(global.sectors, units(mask, 32).len() as u64);
            prop_assert_eq!(global.fewest_sectors, units(mask, 1).len().div_ceil(32) as u64);
            let repeats = lanes(mask).filter(|&b| lanes(mask).any(|a| a < b && addresses[a] == addresses[b]));
            prop_assert_eq!(global.collisions, repeats.count() as u64);

            let groups: &[Mask] = match size {
                8 => &[0xFFFF, 0xFFFF_0000],
                16 => &[0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000],
                _ => &[Mask::MAX],
            };
            let most_in_a_bank = |words: Vec<u64>| {
                (0..32).map(|bank| words.iter().filter(|&word| word % 32 == bank).count() as u64).max().unwrap()
            };
            let busiest = |group: &Mask| most_in_a_bank(units(mask & group, 4).into_iter().collect());
            let shared = cost(Space::Shared, AccessKind::Load, false);
            prop_assert_eq!(shared.passes, groups.iter().map(busiest).sum::<u64>());
            let served = groups.iter().filter(|&group| mask & group != 0).count() as u64;
            prop_assert_eq!(shared.conflicts, shared.passes - served);

            let longest_queue =
                |group: &Mask| most_in_a_bank(lanes(mask & group).flat_map(|lane| units(1 << lane, 4)).collect());
            let [counting, other] = [true, false].map(|only_counts| cost(Space::Shared, AccessKind::Atomic, only_counts));
            prop_assert_eq!((counting.passes, counting.conflicts), (shared.passes, shared.conflicts));
            prop_assert_eq!(other.passes, groups.iter().map(longest_queue).sum::<u64>());
            prop_assert_eq!(other.conflicts, shared.conflicts);
        }
    }
}
