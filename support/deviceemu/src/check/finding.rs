//! What the checks report.

use crate::decode::{Place, Site};
use std::collections::btree_map::{BTreeMap, Entry};

/// In the order that they are shown: causes before their likely effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    BadPointer,
    OutOfBounds,
    Misaligned,
    StackOverflow,
    DivergentBarrier,
    WarpMask,
    Race,
    StreamRace,
    Uninitialized,
    Hang,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::BadPointer => "bad-pointer",
            Self::OutOfBounds => "out-of-bounds",
            Self::Misaligned => "misaligned",
            Self::StackOverflow => "stack-overflow",
            Self::DivergentBarrier => "divergent-barrier",
            Self::WarpMask => "warp-mask",
            Self::Race => "race",
            Self::StreamRace => "stream-race",
            Self::Uninitialized => "uninitialized",
            Self::Hang => "hang",
        }
    }

    /// Whether the access that it describes was left out.
    pub fn is_bad_access(self) -> bool {
        self <= Self::Misaligned
    }
}

/// One party to a finding. A copy has no place.
#[derive(Clone, Debug)]
pub struct Side {
    pub place: Option<Place>,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    pub title: String,
    pub side: Side,
    pub other: Option<Side>,
    pub note: Option<String>,
    pub advice: &'static str,
    /// How many times it happened; the sides describe one of them.
    pub count: u64,
    /// Set where threads left by a branch at `other` that a `return` could also compile to, which
    /// is no mistake. The source settles it; without the source, it stands only if this is true.
    pub stands_unread: Option<bool>,
    /// The kernel could not go on, so it fails even where findings only warn.
    pub ended_launch: bool,
}

impl Finding {
    pub fn new(kind: Kind, title: impl Into<String>, side: Side, advice: &'static str) -> Self {
        Self {
            kind,
            title: title.into(),
            side,
            other: None,
            note: None,
            advice,
            count: 1,
            stands_unread: None,
            ended_launch: false,
        }
    }

    pub fn fatal(self) -> Self {
        Self { ended_launch: true, ..self }
    }

    /// What it has in common with other findings of the same mistake, whichever side came first.
    pub fn lines(&self) -> [Option<(std::sync::Arc<str>, u32)>; 2] {
        // With no source lines, an unrolled loop's copies can only be told by their opcode.
        let line = |place: &Place| match &place.source {
            Some(source) => (source.file.clone(), source.line),
            None => (place.ptx_text.split(' ').next().unwrap_or_default().into(), 0),
        };
        let mut lines = [Some(&self.side), self.other.as_ref()].map(|side| side?.place.as_ref().map(line));
        lines.sort();
        lines
    }
}

/// A launch's findings, each kept once, with the lowest block that showed it.
#[derive(Default)]
pub struct Findings(BTreeMap<(Kind, [Site; 2]), (u64, Finding)>);

impl Findings {
    /// Counts `count` more occurrences. Only the first is described.
    pub fn add(&mut self, kind: Kind, sites: [Site; 2], block: u64, count: u32, describe: impl FnOnce() -> Finding) {
        self.0.entry((kind, sites)).or_insert_with(|| (block, Finding { count: 0, ..describe() })).1.count +=
            u64::from(count);
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, found)| keep_lowest(&mut self.0, key, found));
    }

    /// One finding for each kind and source line, without those that another explains.
    pub fn finish(self) -> Vec<Finding> {
        let racing: Vec<Site> =
            self.0.keys().filter(|(kind, _)| *kind == Kind::Race).flat_map(|(_, sites)| *sites).collect();
        let writes_lost = self.0.keys().any(|(kind, _)| kind.is_bad_access());
        let mut by_line = BTreeMap::new();
        for ((kind, [site, _]), found) in self.0 {
            if kind != Kind::Uninitialized || !(writes_lost || racing.contains(&site)) {
                keep_lowest(&mut by_line, (kind, (kind != Kind::Hang).then(|| found.1.lines())), found);
            }
        }
        by_line.into_values().map(|(_, finding)| finding).collect()
    }
}

fn keep_lowest<K: Ord>(all: &mut BTreeMap<K, (u64, Finding)>, key: K, mut new: (u64, Finding)) {
    match all.entry(key) {
        Entry::Vacant(entry) => drop(entry.insert(new)),
        Entry::Occupied(mut entry) => {
            let kept = entry.get_mut();
            if new.0 < kept.0 {
                std::mem::swap(kept, &mut new);
            }
            kept.1.count += new.1.count;
        }
    }
}
