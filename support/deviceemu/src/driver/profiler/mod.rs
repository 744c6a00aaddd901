//! Hands out what [`crate::profile`] counts: as a listing, as JSON, and as a trace.

mod json;
mod listing;

use super::files::Log;
use super::settings::Settings;
use crate::exec::Launch;
use crate::profile::{Event, Profile};
use std::sync::{Mutex, PoisonError};

/// A launch's trace stops here, at about half a gigabyte.
const MOST_EVENTS: u64 = 1 << 20;

pub struct Profiler {
    lists: bool,
    report: Option<Mutex<Log>>,
    /// With the number of the current launch's events.
    trace: Option<Mutex<(Log, u64)>>,
}

fn held<T, R>(lock: &Option<Mutex<T>>, action: impl FnOnce(&mut T) -> R) -> Option<R> {
    Some(action(&mut lock.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner)))
}

impl Profiler {
    pub fn new(settings: &Settings) -> Self {
        if settings.profile {
            listing::print_at_exit();
        }
        Self {
            lists: settings.profile,
            report: Log::named_by("DEVICEEMU_PROFILE_REPORT").map(Mutex::new),
            trace: Log::named_by("DEVICEEMU_TRACE").map(|log| Mutex::new((log, 0))),
        }
    }

    pub fn counts(&self) -> bool {
        self.lists || self.report.is_some() || self.traces()
    }

    pub fn traces(&self) -> bool {
        self.trace.is_some()
    }

    pub fn begin(&self, launch: &Launch) {
        held(&self.trace, |(log, events)| {
            *events = 0;
            log.push(&json::launch_event(launch));
        });
    }

    pub fn event(&self, sites: &crate::decode::Sites, block: u64, event: Event) {
        held(&self.trace, |(log, events)| {
            match (*events).cmp(&MOST_EVENTS) {
                std::cmp::Ordering::Less => log.push(&json::event(sites, block, event)),
                std::cmp::Ordering::Equal => log.push(&json::truncation()),
                std::cmp::Ordering::Greater => {}
            }
            *events += 1;
        });
    }

    pub fn end(&self, launch: &Launch, profile: Profile, completed: bool) {
        held(&self.trace, |(log, _)| log.flush());
        held(&self.report, |log| {
            log.push(&json::profile(launch, &profile, completed));
            log.flush();
        });
        if self.lists {
            listing::add(launch, profile, completed);
        }
    }
}
