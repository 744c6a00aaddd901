//! Sends each finding and each launch's counts to all who asked for them.

use super::console;
use super::log::Log;
use super::recording::{listeners, RecordedLaunch, RecordedWork};
use super::{json, listing};
use crate::settings::Settings;
use deviceemu_core::finding::{Finding, Identity, Severity};
use deviceemu_core::profile::{Event, Tracer};
use deviceemu_core::{Children, Launch, Outcome};
use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

/// A launch's trace stops here, at about half a gigabyte.
const MOST_EVENTS: u64 = 1 << 20;

pub struct Reporter {
    /// A warning that every launch of a loop earns is told once.
    told: HashSet<(Option<Arc<str>>, Identity)>,
    lists: bool,
    findings: Option<Log>,
    profiles: Option<Log>,
    traces: Option<Log>,
    pub work_report: Option<Log>,
}

/// One launch's trace, on its way to the file, to the recordings, or to both.
struct Trace<'a> {
    log: Option<&'a mut Log>,
    kept: Option<Vec<Event>>,
    events: u64,
}

impl Trace<'_> {
    fn add(&mut self, event: Event) {
        self.events += 1;
        if self.is_truncated() {
            return;
        }
        if let Some(log) = &mut self.log {
            json::event(&event).inspect(|line| log.push(line));
        }
        if let Some(kept) = &mut self.kept {
            kept.push(event);
        }
    }

    fn is_truncated(&self) -> bool {
        self.events > MOST_EVENTS
    }
}

impl Reporter {
    pub fn new(settings: &Settings) -> Self {
        if settings.profile {
            listing::print_at_exit();
        }
        Self {
            told: HashSet::new(),
            lists: settings.profile,
            findings: settings.report.clone().map(Log::new),
            profiles: settings.profile_report.clone().map(Log::new),
            traces: settings.trace.clone().map(Log::new),
            work_report: settings.work_report.clone().map(Log::new),
        }
    }

    pub fn finding(&mut self, finding: &Finding, severity: Severity) {
        if severity == Severity::Error {
            crate::frontend::fail();
        }
        for listener in listeners() {
            listener.recorded().findings.push(finding.clone());
        }
        if severity == Severity::Error
            || self
                .told
                .insert((finding.kernel.clone(), finding.mistake.identity()))
        {
            console::show(finding, severity);
            if let Some(log) = &mut self.findings {
                log.push(&json::finding(finding));
                log.flush();
            }
        }
    }

    /// A launch or a copy is about to run. It is described only if something is recording.
    pub fn work(&self, describe: &dyn Fn() -> RecordedWork) {
        for listener in listeners() {
            listener.recorded().work.push(describe());
        }
    }

    /// Calls `run`, telling it whether counts are wanted and where a trace should go, and hands
    /// those out afterwards.
    pub fn launch(
        &mut self,
        launch: &Launch,
        run: impl FnOnce(bool, Option<&Tracer>) -> (Outcome, Children),
    ) -> (Outcome, Children) {
        let listeners = listeners();
        let counts = self.lists || self.profiles.is_some() || !listeners.is_empty();
        let kept = listeners
            .iter()
            .any(|listener| listener.traces)
            .then(Vec::new);
        let watchers = || listeners.iter().filter_map(|listener| listener.watcher);
        let traces = self.traces.is_some() || kept.is_some() || watchers().next().is_some();
        if let Some(log) = &mut self.traces {
            log.push(&json::launch_event(launch));
        }

        let trace = Mutex::new(Trace {
            log: self.traces.as_mut(),
            kept,
            events: 0,
        });
        let tracer = |event| {
            watchers().for_each(|watcher| watcher(&event));
            trace
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(event)
        };
        let (outcome, children) = run(counts, traces.then_some(&tracer));
        let trace = trace.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (truncated, events) = (trace.is_truncated(), trace.kept.unwrap_or_default());

        self.log(launch, &outcome, truncated);
        if self.lists {
            listing::add(launch, &outcome.profile, outcome.completed);
        }
        for listener in listeners {
            listener.recorded().launches.push(RecordedLaunch {
                kernel: launch.kernel().name().into(),
                shape: launch.shape(),
                completed: outcome.completed,
                profile: outcome.profile.clone(),
                events: if listener.traces {
                    events.clone()
                } else {
                    Vec::new()
                },
                truncated: listener.traces && truncated,
            });
        }
        (outcome, children)
    }

    fn log(&mut self, launch: &Launch, outcome: &Outcome, truncated: bool) {
        if let Some(log) = &mut self.traces {
            if truncated {
                log.push(&json::truncation());
            }
            log.flush();
        }
        if let Some(log) = &mut self.profiles {
            log.push(&json::profile(launch, &outcome.profile, outcome.completed));
            log.flush();
        }
    }
}
