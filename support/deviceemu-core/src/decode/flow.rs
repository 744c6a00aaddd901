//! Data flow in a function: which addresses are the same, and where a loaded value goes.

use super::resolve::{Arg, Body, Line};
use super::usage::Usage;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Two addresses have the same number if they are computed alike: *value numbering*.
pub type Address = u64;

pub struct Flow<'b, 'a> {
    body: &'b Body<'a>,
    usage: &'b Usage,
    /// For each line that has one.
    pub addresses: Vec<Option<Address>>,
    /// The lines that load each address.
    pub loads: HashMap<Address, Vec<usize>>,
    /// The loads from a local array that no store is known to feed, so that any might.
    indexed: Vec<usize>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// `numbers` has each register's number. A constant offset is added, so that it may be folded.
fn number_of(arg: &Arg, numbers: &[u64]) -> u64 {
    match arg {
        &Arg::Register(register) => numbers[register],
        Arg::Address(base, offset, _) => number_of(base, numbers).wrapping_add_signed(*offset),
        Arg::Symbol(symbol, offset) => hash(format!("{symbol:?}")).wrapping_add_signed(*offset),
        other => hash(format!("{other:?}")),
    }
}

/// The number of what a line computes, if that depends on its operands alone.
fn computed(line: &Line, numbers: &[u64]) -> Option<u64> {
    let sources = line.operands.get(1..)?;
    let sources = || sources.iter().map(|arg| number_of(arg, numbers));
    match line.name() {
        "mov" | "cvta" => sources().next(),
        "add" | "sub" | "mul" | "mad" | "shl" | "cvt" => {
            Some(hash((&line.opcode, sources().collect::<Vec<_>>())))
        }
        _ => None,
    }
}

impl<'b, 'a> Flow<'b, 'a> {
    pub fn of(body: &'b Body<'a>, usage: &'b Usage) -> Self {
        let mut numbers: Vec<u64> = (0..body.registers.len()).map(hash).collect();
        let (mut addresses, mut loads) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (index, line) in body.lines.iter().enumerate() {
            let address = (line.address())
                .map(|(base, offset)| number_of(base, &numbers).wrapping_add_signed(offset));
            if let Some(address) = address.filter(|_| line.name() == "ld") {
                loads.entry(address).or_default().push(index);
            }
            addresses.push(address);
            if let Some(&Arg::Register(result)) = line.operands.first() {
                let is_fixed = usage.only_writer(result) == Some(index);
                if let Some(number) = is_fixed.then(|| computed(line, &numbers)).flatten() {
                    numbers[result] = number;
                }
            }
        }
        let local = |name| {
            let lines = body.lines.iter().enumerate();
            lines.filter(move |(_, line)| line.name() == name && line.has("local"))
        };
        let stored: HashSet<_> = local("st").map(|(index, _)| addresses[index]).collect();
        let indexed = local("ld").map(|(index, _)| index);
        Self {
            indexed: (indexed.filter(|&index| !stored.contains(&addresses[index]))).collect(),
            body,
            usage,
            addresses,
            loads,
        }
    }

    /// The lines that use what `source` gives, or anything computed from that, even by way of
    /// memory elsewhere. The nearest come first.
    pub fn dependents(&self, source: usize) -> impl Iterator<Item = usize> + '_ {
        let (mut found, mut pending) = (HashSet::from([source]), VecDeque::from([source]));
        let visit = move || {
            let index = pending.pop_front()?;
            let line = &self.body.lines[index];
            let readers = line.writes().into_iter();
            let readers = readers.flat_map(|register| &self.usage.readers[register]);
            let stored = self.addresses[index].filter(|_| line.name() == "st");
            let stored = stored.filter(|&address| Some(address) != self.addresses[source]);
            let reloads = stored.and_then(|address| self.loads.get(&address));
            let indexed = stored.filter(|_| line.has("local")).map(|_| &self.indexed);
            let next = readers.chain(reloads.into_iter().chain(indexed).flatten());
            pending.extend(next.filter(|&&next| found.insert(next)));
            Some(index)
        };
        std::iter::from_fn(visit).skip(1)
    }
}
