//! The lines of `DEVICEEMU_REPORT`, `DEVICEEMU_PROFILE_REPORT` and `DEVICEEMU_TRACE`.

use deviceemu_core::finding::{Finding, Label};
use deviceemu_core::profile::{Cost, Event, Profile, TracedAccess, Traffic};
use deviceemu_core::{Launch, Place, SourceLine};
use serde_json::{json, Value};

/// One object with the keys of them all.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let entries = |object| {
        if let Value::Object(entries) = object {
            entries
        } else {
            Default::default()
        }
    };
    Value::Object(objects.into_iter().flat_map(entries).collect())
}

fn shape(launch: &Launch) -> Value {
    json!({ "kernel": launch.kernel().name(), "grid": launch.shape().grid, "block": launch.shape().block })
}

fn place(SourceLine { file, number }: &SourceLine) -> Value {
    json!({ "file": file.as_deref().unwrap_or("<ptx>"), "line": number })
}

fn access(traffic: Traffic, cost: Cost) -> Value {
    let [space, action] = traffic.names();
    let Cost {
        sectors,
        fewest_sectors,
        passes,
        conflicts,
        collisions,
        ..
    } = cost;
    json!({
        "space": space, "action": action, "sectors": sectors, "fewest_sectors": fewest_sectors,
        "passes": passes, "conflicts": conflicts, "collisions": collisions,
    })
}

fn label(label: &Label) -> Value {
    let line = label.place.as_ref().map(Place::line);
    joined([
        line.as_ref()
            .map_or_else(|| json!({ "file": null, "line": null }), place),
        json!({ "ptx_line": label.place.as_ref().map(|place| place.ptx_line), "label": label.text }),
    ])
}

pub fn finding(finding: &Finding) -> Value {
    let message = finding.message();
    let own = json!({
        "kind": finding.mistake.kind().name(),
        "severity": finding.mistake.kind().severity().name(),
        "help": crate::frontend::reword(&message.help),
        "kernel": finding.kernel.as_deref().unwrap_or_default(),
        "message": message.title,
        "note": message.note,
        "count": finding.count,
        "other": message.other.as_ref().map(label),
    });
    joined([label(&message.label), own])
}

pub fn profile(launch: &Launch, profile: &Profile, completed: bool) -> Value {
    let totals = |(&traffic, &cost): (&Traffic, &Cost)| {
        joined([
            access(traffic, cost),
            json!({ "requests": cost.requests, "lanes": cost.lanes, "bytes": cost.bytes }),
        ])
    };
    let lines = profile.lines.iter().map(|(source, line)| {
        let (runs, accesses) = (
            line.instructions,
            line.accesses.iter().map(totals).collect::<Value>(),
        );
        joined([
            place(source),
            json!({ "instructions": runs.warps, "lanes": runs.lanes }),
            json!({ "operations": line.operations, "accesses": accesses }),
        ])
    });
    joined([
        shape(launch),
        json!({ "completed": completed, "lines": lines.collect::<Value>() }),
        json!({ "operations": profile.operations(), "global_bytes": profile.global_bytes() }),
    ])
}

pub fn launch_event(launch: &Launch) -> Value {
    joined([json!({ "event": "launch" }), shape(launch)])
}

pub fn truncation() -> Value {
    json!({ "event": "truncated" })
}

pub fn event(event: &Event) -> Option<Value> {
    Some(match event {
        Event::Access(traced) => {
            let TracedAccess {
                block,
                warp,
                line,
                traffic,
                region,
                size,
                offsets,
                values,
                cost,
            } = &**traced;
            let own = json!({
                "event": "access",
                "block": block,
                "warp": warp,
                "memory": region.short_name(),
                "size": size,
                "offsets": offsets,
                "values": values,
            });
            joined([own, place(line), access(*traffic, *cost)])
        }
        Event::Barrier { block, line } => {
            joined([json!({ "event": "barrier", "block": block }), place(line)])
        }
        Event::Warp(summary) => json!({
            "event": "warp",
            "block": summary.block,
            "warp": summary.warp,
            "instructions": summary.instructions,
            "lanes": summary.lanes,
        }),
        _ => return None,
    })
}
