//! A launch's counts, with the keys that `DEVICEEMU_PROFILE_REPORT` gives each line.

use deviceemu_core::profile::{Cost, Line, Profile, Traffic};
use deviceemu_core::SourceLine;
use serde_json::{json, Value};

/// One for each line that ran, by file and then by number.
pub fn lines(profile: &Profile) -> Vec<Value> {
    profile.lines.iter().map(line).collect()
}

fn line((place, line): (&SourceLine, &Line)) -> Value {
    json!({
        "file": place.file.as_deref().unwrap_or("<ptx>"),
        "line": place.number,
        "instructions": line.instructions.warps,
        "lanes": line.instructions.lanes,
        "operations": line.operations,
        "accesses": Value::from_iter(line.accesses.iter().map(access)),
    })
}

fn access((traffic, cost): (&Traffic, &Cost)) -> Value {
    let [space, action] = traffic.names();
    json!({
        "space": space,
        "action": action,
        "requests": cost.requests,
        "lanes": cost.lanes,
        "bytes": cost.bytes,
        "sectors": cost.sectors,
        "fewest_sectors": cost.fewest_sectors,
        "passes": cost.passes,
        "conflicts": cost.conflicts,
        "collisions": cost.collisions,
    })
}
