//! The counts of each source line.

use super::cost::{Cost, SECTOR_BYTES};
use super::traffic::Traffic;
use crate::decode::SourceLine;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// What each line of a kernel did.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Every line that ran.
    pub lines: BTreeMap<SourceLine, Line>,
}

/// What one line did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Line {
    /// Its PTX instructions.
    pub instructions: Runs,
    /// The floating-point operations of all its lanes. A fused multiply-add is two.
    pub operations: u64,
    /// Its requests to memory, by kind.
    pub accesses: BTreeMap<Traffic, Cost>,
}

/// How often something ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Runs {
    /// How many times a warp ran it.
    pub warps: u64,
    /// The lanes that were active, summed over those times.
    pub lanes: u64,
}

impl AddAssign for Runs {
    fn add_assign(&mut self, other: Self) {
        self.warps += other.warps;
        self.lanes += other.lanes;
    }
}

impl Profile {
    /// Adds another's counts to these.
    pub fn merge(&mut self, other: &Self) {
        for (place, more) in &other.lines {
            let line = self.lines.entry(place.clone()).or_default();
            line.instructions += more.instructions;
            line.operations += more.operations;
            for (&traffic, &cost) in &more.accesses {
                *line.accesses.entry(traffic).or_default() += cost;
            }
        }
    }

    /// The floating-point operations of all lines.
    pub fn operations(&self) -> u64 {
        self.lines.values().map(|line| line.operations).sum()
    }

    /// The bytes that all lines moved to and from global memory: a whole sector, each time that a
    /// request touches it.
    pub fn global_bytes(&self) -> u64 {
        let costs = self.lines.values().flat_map(|line| line.accesses.values());
        costs.map(|cost| cost.sectors * SECTOR_BYTES).sum()
    }

    /// The cost of one kind of access, over all lines.
    pub fn total(&self, traffic: Traffic) -> Cost {
        let mut total = Cost::default();
        self.lines
            .values()
            .filter_map(|line| line.accesses.get(&traffic))
            .for_each(|&cost| total += cost);
        total
    }
}
