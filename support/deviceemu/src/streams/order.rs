//! CUDA's rules for what a stream's work must follow: its own earlier work, the events that it has
//! waited for, and the turns that blocking streams take with their context's legacy default stream.

use super::clock::{Clock, Epoch};
use deviceemu_core::memory::Owner;
use std::collections::{HashMap, HashSet};

/// What a finding calls a stream.
#[derive(Clone, Copy, Debug)]
pub struct StreamName {
    pub owner: Owner,
    /// Its place among the streams that the program made, from 1; 0 for a default stream.
    pub ordinal: u64,
}

pub struct Stream {
    pub name: StreamName,
    /// It takes turns with its context's legacy default stream.
    pub blocking: bool,
    pub priority: i32,
    /// The attributes that the program has set, by number.
    pub hints: Vec<(u32, [u8; 32])>,
    /// All that has been issued to it, and all that this follows.
    clock: Clock,
    pub(super) last_slot: Option<usize>,
}

/// One context's streams. Its clocks outlive them, so a destroyed stream leaves nothing else behind.
#[derive(Default)]
struct Family {
    legacy: u64,
    members: HashSet<u64>,
    /// All that has been issued to any of them.
    all: Clock,
    /// What has been issued to the blocking ones since the legacy stream's last turn.
    blocking: Clock,
}

#[derive(Default)]
pub struct Order {
    streams: HashMap<u64, Stream>,
    /// By the context's handle.
    families: HashMap<u64, Family>,
    streams_made: u64,
}

impl Order {
    pub fn add_context(&mut self, owner: Owner, legacy_stream: u64) {
        self.families.entry(owner.context).or_default().legacy = legacy_stream;
        self.insert(legacy_stream, StreamName { owner, ordinal: 0 }, true, 0);
    }

    pub fn add_stream(&mut self, handle: u64, owner: Owner, blocking: bool, priority: i32) {
        self.streams_made += 1;
        let ordinal = self.streams_made;
        self.insert(handle, StreamName { owner, ordinal }, blocking, priority);
    }

    /// A stream for one branch of a graph that is launched in `stream`, whose name it takes.
    pub fn add_branch(&mut self, handle: u64, stream: u64, start: &Clock) {
        self.insert(handle, self.streams[&stream].name, false, 0);
        self.wait(handle, start);
    }

    fn insert(&mut self, handle: u64, name: StreamName, blocking: bool, priority: i32) {
        let family = self.families.entry(name.owner.context).or_default();
        family.members.insert(handle);
        let stream = Stream {
            name,
            blocking,
            priority,
            hints: Vec::new(),
            clock: Clock::default(),
            last_slot: None,
        };
        self.streams.insert(handle, stream);
    }

    pub fn get(&self, handle: u64) -> Option<&Stream> {
        self.streams.get(&handle)
    }

    pub fn get_mut(&mut self, handle: u64) -> Option<&mut Stream> {
        self.streams.get_mut(&handle)
    }

    fn with_family(&mut self, handle: u64) -> Option<(&mut Stream, &mut Family)> {
        let stream = self.streams.get_mut(&handle)?;
        let family = self.families.get_mut(&stream.name.owner.context)?;
        Some((stream, family))
    }

    pub fn remove_stream(&mut self, handle: u64) {
        if let Some((_, family)) = self.with_family(handle) {
            family.members.remove(&handle);
        }
        self.streams.remove(&handle);
    }

    pub fn remove_context(&mut self, context: u64) {
        for handle in self.families.remove(&context).unwrap_or_default().members {
            self.streams.remove(&handle);
        }
    }

    /// What synchronising a context waits for.
    pub fn of_context(&self, context: u64) -> Clock {
        let family = self.families.get(&context);
        family.map(|family| family.all.clone()).unwrap_or_default()
    }

    /// What synchronising a stream waits for. Unlike work, that does not follow the legacy stream.
    pub fn of_stream(&self, handle: u64) -> Clock {
        let Some(stream) = self.streams.get(&handle) else {
            return Clock::default();
        };
        let (mut clock, family) = (
            stream.clock.clone(),
            &self.families[&stream.name.owner.context],
        );
        if handle == family.legacy {
            clock.join(&family.blocking);
        }
        clock
    }

    /// What work issued to the stream now would follow, besides what the host has seen.
    pub fn next_follows(&self, handle: u64) -> Clock {
        let mut clock = self.of_stream(handle);
        if let Some(stream) = self.streams.get(&handle).filter(|stream| stream.blocking) {
            let legacy = self.families[&stream.name.owner.context].legacy;
            clock.join(&self.streams[&legacy].clock);
        }
        clock
    }

    /// Makes the stream follow all that its next work must, and returns that.
    pub(super) fn take_turn(&mut self, handle: u64, seen: &Clock) -> Clock {
        let mut clock = self.next_follows(handle);
        clock.join(seen);
        if let Some((stream, family)) = self.with_family(handle) {
            stream.clock = clock.clone();
            if handle == family.legacy {
                family.blocking = Clock::default();
            }
        }
        clock
    }

    pub(super) fn add_work(&mut self, handle: u64, epoch: Epoch) {
        self.change_clocks(handle, |clock| clock.add(epoch));
        if let Some(stream) = self.streams.get_mut(&handle) {
            stream.last_slot = Some(epoch.slot);
        }
    }

    /// Makes the stream's later work follow `earlier`.
    pub fn wait(&mut self, handle: u64, earlier: &Clock) {
        self.change_clocks(handle, |clock| clock.join(earlier));
    }

    /// Changes the stream's clock, and those of its context that include it.
    fn change_clocks(&mut self, handle: u64, change: impl Fn(&mut Clock)) {
        if let Some((stream, family)) = self.with_family(handle) {
            change(&mut stream.clock);
            change(&mut family.all);
            if stream.blocking && handle != family.legacy {
                change(&mut family.blocking);
            }
        }
    }
}
