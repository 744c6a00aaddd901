//! What `exec` tells of each basic block, access and barrier, turned into counts and events.

use super::cost::{Cost, Operation};
use super::counts::{Profile, Runs};
use super::trace::{Event, TracedAccess, Tracer, WarpSummary};
use super::traffic::{Space, Traffic};
use crate::access::{AccessKind, Group, Target};
use crate::decode::{Access, Action, Site, ARGUMENTS};
use crate::lanes::{lanes, Mask, LANES};
use crate::launch_info::LaunchInfo;
use crate::ptx::{Kind, Type};
use crate::registers::Registers;
use std::array::from_fn;
use std::collections::BTreeMap;

/// One worker's counts, in the form that is quick to add to.
pub struct Profiler<'a> {
    launch: &'a LaunchInfo<'a>,
    tracer: Option<&'a Tracer<'a>>,
    /// By function, then by basic block.
    blocks: Vec<Vec<Runs>>,
    accesses: BTreeMap<(Site, Traffic), Cost>,
}

/// What a warp has run so far. It is kept only for a trace.
#[derive(Default)]
pub struct Activity(Option<Box<(u64, [u64; LANES])>>);

impl<'a> Profiler<'a> {
    pub fn new(launch: &'a LaunchInfo<'a>, tracer: Option<&'a Tracer<'a>>) -> Self {
        let blocks = vec![Vec::new(); launch.program.functions.len()];
        Self {
            launch,
            tracer,
            blocks,
            accesses: BTreeMap::new(),
        }
    }

    /// The lanes of `mask` run a basic block.
    pub fn basic_block(
        &mut self,
        function: usize,
        block: usize,
        mask: Mask,
        activity: &mut Activity,
    ) {
        let code = &self.launch.program.functions[function].blocks;
        self.blocks[function].resize(code.len(), Runs::default());
        self.blocks[function][block] += Runs {
            warps: 1,
            lanes: mask.count_ones().into(),
        };
        if self.tracer.is_some() {
            let (total, by_lane) = &mut **activity.0.get_or_insert_default();
            let instructions = code[block].instructions.len() as u64;
            *total += instructions;
            lanes(mask).for_each(|lane| by_lane[lane] += instructions);
        }
    }

    pub fn warp_finished(&self, block: u64, warp: u32, activity: &mut Activity) {
        if let Some((tracer, activity)) = self.tracer.zip(activity.0.take()) {
            let (instructions, lanes) = *activity;
            tracer(Event::Warp(Box::new(WarpSummary {
                block,
                warp,
                instructions,
                lanes,
            })));
        }
    }

    pub fn barrier(&self, block: u64, site: Site) {
        if let Some(tracer) = self.tracer {
            tracer(Event::Barrier {
                block,
                line: self.launch.program.sites.line(site),
            });
        }
    }

    pub fn texture_read(&mut self, site: Site, mask: Mask) {
        let traffic = Traffic {
            space: Space::Texture,
            kind: AccessKind::Load,
        };
        let cost = Cost::of(
            Operation {
                traffic,
                size: 0,
                only_counts: false,
            },
            &[0; LANES],
            mask,
        );
        *self.accesses.entry((site, traffic)).or_default() += cost;
    }

    /// An asynchronous copy of `size` bytes for each lane, which `loads` shared memory or else stores
    /// from it. Its `ends` are its addresses and its lanes, in shared memory and in global.
    pub fn copy(&mut self, site: Site, loads: bool, size: usize, ends: [(&[u64; LANES], Mask); 2]) {
        for (space, (addresses, mask)) in [Space::Shared, Space::Global].into_iter().zip(ends) {
            let kind = match loads == (space == Space::Global) {
                true => AccessKind::Load,
                false => AccessKind::Store,
            };
            let traffic = Traffic { space, kind };
            if mask != 0 {
                let operation = Operation {
                    traffic,
                    size,
                    only_counts: false,
                };
                *self.accesses.entry((site, traffic)).or_default() +=
                    Cost::of(operation, addresses, mask);
            }
        }
    }

    /// A warp of a block has made `access` at these generic addresses, and left `registers` so.
    pub fn access(
        &mut self,
        (block, warp): (u64, u32),
        access: &Access,
        addresses: &[u64; LANES],
        groups: &[Group],
        registers: &Registers,
    ) {
        let (kind, elements, first) = match &access.action {
            Action::Load(elements) => (AccessKind::Load, elements.len(), elements[0].0),
            Action::Store(values) => (AccessKind::Store, values.len(), Some(values[0])),
            Action::Update { result, .. } => (AccessKind::Atomic, 1, *result),
        };
        let size = elements * access.ty.bytes() as usize;
        let only_counts = matches!(
            access.action,
            Action::Update {
                only_counts: true,
                ..
            }
        );
        let bits = Type {
            kind: Kind::Bits,
            ..access.ty
        };
        for space in [Space::Global, Space::Shared, Space::Constant, Space::Local] {
            let groups = groups
                .iter()
                .filter(|group| space_of(group.extent.target) == Some(space));
            let mask = groups.clone().fold(0, |mask, group| mask | group.mask);
            if mask == 0 {
                continue;
            }
            let traffic = Traffic { space, kind };
            let operation = Operation {
                traffic,
                size,
                only_counts,
            };
            *self.accesses.entry((access.site, traffic)).or_default() +=
                Cost::of(operation, addresses, mask);

            let Some(tracer) = self.tracer else { continue };
            for &Group { extent, mask } in groups {
                let is_active = |lane: usize| mask >> lane & 1 == 1;
                let value = |lane| first.map(|slot| bits.extend(registers.lane(slot, lane)));
                tracer(Event::Access(Box::new(TracedAccess {
                    block,
                    warp,
                    line: self.launch.program.sites.line(access.site),
                    traffic,
                    region: self.launch.region(extent),
                    size,
                    offsets: from_fn(|lane| {
                        is_active(lane).then(|| addresses[lane].wrapping_sub(extent.base))
                    }),
                    values: from_fn(|lane| value(lane).filter(|_| is_active(lane))),
                    cost: Cost::of(operation, addresses, mask),
                })));
            }
        }
    }

    /// The counts, by source line.
    pub fn finish(self) -> Profile {
        let (program, mut profile) = (self.launch.program, Profile::default());
        for (function, counts) in program.functions.iter().zip(self.blocks) {
            for (block, runs) in function
                .blocks
                .iter()
                .zip(counts)
                .filter(|(_, runs)| runs.warps > 0)
            {
                for &site in &block.instructions {
                    profile
                        .lines
                        .entry(program.sites.line(site))
                        .or_default()
                        .instructions += runs;
                }
                for &(site, count) in &block.arithmetic {
                    let line = profile.lines.entry(program.sites.line(site)).or_default();
                    line.operations += u64::from(count) * runs.lanes;
                }
            }
        }
        for ((site, traffic), cost) in self.accesses {
            let line = profile.lines.entry(program.sites.line(site)).or_default();
            *line.accesses.entry(traffic).or_default() += cost;
        }
        profile
    }
}

/// `None` for a call's arguments, which a GPU passes in registers.
fn space_of(target: Target) -> Option<Space> {
    Some(match target {
        Target::Global { .. } if target.is_read_only() => Space::Constant,
        Target::Global { .. } => Space::Global,
        Target::Shared(_) => Space::Shared,
        Target::Local {
            part: ARGUMENTS, ..
        } => return None,
        Target::Local { .. } => Space::Local,
    })
}
