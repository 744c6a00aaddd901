//! Holding an answer to the limits of its exercise's description.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{json, Value};

use crate::counts::{Count, Launch};
use crate::verdict::{tell, too_costly};

/// Holds the last case's launches to each limit in `limits.json`, and stops at the first that it is over.
pub fn hold(launches: &[Launch]) -> Result<()> {
    let text = fs::read_to_string("limits.json").context("cannot read limits.json")?;
    for limit in serde_json::from_str::<Vec<Value>>(&text)? {
        (Limit::read(&limit).context("limits.json is damaged")?).hold(launches)?;
    }
    Ok(())
}

struct Limit<'a> {
    words: &'a str,
    count: Count<'a>,
    at_most: u64,
    /// With this, `at_most` are allowed for each one of another count.
    per: Option<Count<'a>>,
}

impl<'a> Limit<'a> {
    fn read(limit: &'a Value) -> Option<Self> {
        let count = |count: &'a Value| {
            Some(Count {
                field: count["field"].as_str()?,
                space: count["space"].as_str()?,
                action: count["action"].as_str()?,
            })
        };
        Some(Self {
            words: limit["count"]["words"].as_str()?,
            count: count(&limit["count"])?,
            at_most: limit["at_most"].as_u64()?,
            per: count(&limit["per"]),
        })
    }

    fn allowed(&self, launch: &Launch) -> u64 {
        let times = self.per.as_ref().map_or(1, |per| launch.total(per));
        self.at_most.saturating_mul(times)
    }

    /// Tells the reader the count of the launch that is nearest its limit, or furthest over it.
    fn hold(&self, launches: &[Launch]) -> Result<()> {
        let excess = |launch: &&Launch| {
            i128::from(launch.total(&self.count)) - i128::from(self.allowed(launch))
        };
        let worst = (launches.iter().max_by_key(excess)).context("no kernel ran")?;
        let (total, limit) = (worst.total(&self.count), self.allowed(worst));
        let mut text = format!("{}: {total}, and the limit is {limit}.", self.words);
        if total <= limit {
            tell(json!({ "count": text }));
            return Ok(());
        }
        for ((file, line), amount) in worst.by_line(&self.count) {
            text += &format!("\n{amount:>10}  at {file}:{line}");
        }
        too_costly(format!("they cost too much.\n{text}"))
    }
}
