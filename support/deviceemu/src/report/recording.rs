//! What the emulator found and counted, as types, for the program that it runs in.

use crate::streams::{Clock, Epoch};
use deviceemu_core::finding::{Finding, Region};
use deviceemu_core::profile::{Event, Profile};
use deviceemu_core::Shape;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::ThreadId;

/// Keeps every launch that runs in this process, and every finding, until it is dropped.
///
/// The emulator runs a kernel only when the host waits for it, so synchronise before
/// [`take`](Self::take).
///
/// ```
/// # let ptx = ".version 8.0\n.target sm_70\n.address_size 64\n.entry idle() { ret; }";
/// use cudarc::driver::{CudaContext, LaunchConfig};
///
/// deviceemu::install()?;
/// let recording = deviceemu::Recording::counts();
/// let context = CudaContext::new(0)?;
/// let kernel = context.load_module(ptx.into())?.load_function("idle")?;
/// // SAFETY: the kernel takes no arguments.
/// unsafe { context.default_stream().launch_builder(&kernel).launch(LaunchConfig::for_num_elems(64))? };
/// context.synchronize()?;
///
/// let recorded = recording.take();
/// assert_eq!(recorded.launches[0].kernel, "idle");
/// assert_eq!((recorded.work[0].device, recorded.work[0].stream), (0, 0));
/// assert!(recorded.findings.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recording(Arc<Listener>);

/// What a [`Recording`] has kept, in the order that it happened.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recorded {
    /// The launches that have run.
    pub launches: Vec<RecordedLaunch>,
    /// The mistakes that were found, in them or between streams.
    pub findings: Vec<Finding>,
    /// Where and when each of the host's launches and copies ran.
    pub work: Vec<RecordedWork>,
}

/// One launch or copy, as its stream saw it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordedWork {
    /// The stream's device.
    pub device: usize,
    /// The stream's place among those that the program made, from 1; 0 for a default stream.
    pub stream: u64,
    /// The work's place in the order in which the host queued everything.
    pub number: u64,
    /// Work with a number from this one on was queued only after this work had run.
    pub ran_before: u64,
    /// The host's thread that waited for it.
    pub waiter: ThreadId,
    /// For a copy: its source, its destination, and the bytes that it moved. A launch has none.
    pub copy: Option<(Region, Region, usize)>,
    pub(crate) epoch: Epoch,
    pub(crate) follows: Clock,
}

impl RecordedWork {
    /// Whether a GPU is free to run the two at once: no stream, event or wait puts either first.
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.number != other.number
            && !self.follows.covers(other.epoch)
            && !other.follows.covers(self.epoch)
    }
}

/// One launch that has run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordedLaunch {
    /// The kernel's name.
    pub kernel: String,
    /// Its grid and its blocks.
    pub shape: Shape,
    /// Whether every thread ran to its end.
    pub completed: bool,
    /// What each line did.
    pub profile: Profile,
    /// Its trace, if the recording is one of [`Recording::traces`].
    pub events: Vec<Event>,
    /// Whether the trace stops early, at its limit of 2^20 events.
    pub truncated: bool,
}

pub(super) struct Listener {
    pub traces: bool,
    pub watcher: Option<fn(&Event)>,
    recorded: Mutex<Recorded>,
}

impl Listener {
    pub fn recorded(&self) -> MutexGuard<'_, Recorded> {
        self.recorded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn registry() -> MutexGuard<'static, Vec<Weak<Listener>>> {
    static REGISTRY: Mutex<Vec<Weak<Listener>>> = Mutex::new(Vec::new());
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The recordings that are alive.
pub(super) fn listeners() -> Vec<Arc<Listener>> {
    let mut registry = registry();
    registry.retain(|listener| listener.strong_count() > 0);
    registry.iter().filter_map(Weak::upgrade).collect()
}

impl Recording {
    /// Starts to keep each launch's counts.
    pub fn counts() -> Self {
        Self::start(false, None)
    }

    /// Starts to keep each launch's counts and its trace. A traced launch runs on one core.
    pub fn traces() -> Self {
        Self::start(true, None)
    }

    /// Starts to keep each launch's counts, and shows `watcher` each event of its trace as it
    /// happens. No event is kept, so there is no limit. `watcher` must not call the driver.
    pub fn watched_by(watcher: fn(&Event)) -> Self {
        Self::start(false, Some(watcher))
    }

    fn start(traces: bool, watcher: Option<fn(&Event)>) -> Self {
        let listener = Arc::new(Listener {
            traces,
            watcher,
            recorded: Mutex::default(),
        });
        registry().push(Arc::downgrade(&listener));
        Self(listener)
    }

    /// Hands over what has happened since it started, or since the last call.
    pub fn take(&self) -> Recorded {
        std::mem::take(&mut self.0.recorded())
    }
}
