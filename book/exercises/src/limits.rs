//! Holding an answer to the limits of its exercise's description.

use anyhow::{Context, Result};
use book_verdict::{Limit, Message};

use crate::counts::{Count, Launch};
use crate::verdict::{too_costly, News, Tell};

/// Holds the last case's launches to each limit, and stops at the first that it is over.
pub fn hold(limits: &[Limit], launches: &[Launch], tell: Tell) -> Result<()> {
    (limits.iter()).try_for_each(|limit| hold_to(limit, launches, tell))
}

/// Tells the reader the count of the launch that is nearest its limit, or furthest over it.
fn hold_to(limit: &Limit, launches: &[Launch], tell: Tell) -> Result<()> {
    let count = Count::from(limit.count);
    let allowed = |launch: &Launch| {
        let times = limit.per.map_or(1, |per| launch.total(&per.into()));
        limit.at_most.saturating_mul(times)
    };
    let excess = |launch: &&Launch| i128::from(launch.total(&count)) - i128::from(allowed(launch));
    let worst = (launches.iter().max_by_key(excess)).context("no kernel ran")?;
    let (total, most) = (worst.total(&count), allowed(worst));
    let words = limit.count.definition().words;
    let mut text = format!("{words}: {total}, and the limit is {most}.");
    if total <= most {
        tell(News::Message(Message::Count(text)));
        return Ok(());
    }
    for ((file, line), amount) in worst.by_line(&count) {
        text += &format!("\n{amount:>10}  at {file}:{line}");
    }
    too_costly(format!("they cost too much.\n{text}"))
}
