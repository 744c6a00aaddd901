//! The lines of `DEVICEEMU_WORK_REPORT`: each copy, fill and launch, with enough to do it again.

use super::state::Driver;
use super::work::{KernelCall, Work};
use deviceemu_core::memory::{Origin, Rows, Texture, Type};
use deviceemu_core::{Allocation, Memory};
use serde_json::{json, Value};

impl Driver {
    /// Reports a launch that is about to run, so that what it finds in host memory is known.
    pub(super) fn report_start(&mut self, call: &KernelCall) {
        if let Some(log) = &mut self.reporter.work_report {
            log.push(&json!({ "start": launch(call, &self.memory, &[]) }));
        }
    }

    /// Reports work that has run. What it printed starts at `printed_from`.
    pub(super) fn report_work(&mut self, work: &Work, printed_from: usize) {
        let Some(log) = &mut self.reporter.work_report else {
            return;
        };
        log.push(&match work {
            Work::Launch(call) => {
                json!({ "launch": launch(call, &self.memory, &self.printed[printed_from..]) })
            }
            Work::Copy { to, from, .. } => json!({ "copy": [rows(from), rows(to)] }),
            Work::Fill { to, value, .. } => json!({ "fill": [rows(to), value[..]] }),
            _ => return,
        });
        log.flush();
    }
}

fn launch(call: &KernelCall, memory: &Memory, printed: &[u8]) -> Value {
    let (kernel, shape) = (call.launch.kernel(), call.launch.shape());
    let word = |word: &u64| {
        let texture = memory.textures.get(word);
        let pointee = memory.find(texture.map_or(*word, |texture| texture.base));
        json!({
            "value": word,
            "memory": pointee.map(|pointee| allocation(pointee)),
            "texture": texture.map(self::texture),
        })
    };
    json!({
        "kernel": kernel.name(),
        "grid": shape.grid,
        "block": shape.block,
        "shared_bytes": shape.dynamic_shared,
        "cooperative": call.is_cooperative,
        "sizes": Value::from_iter(kernel.parameters().map(|span| span.len())),
        "words": Value::from_iter(call.words.iter().map(word)),
        "printed": String::from_utf8_lossy(printed),
    })
}

fn allocation(allocation: &Allocation) -> Value {
    let variable = match &allocation.origin {
        Origin::Variable { name, .. } => Some(name),
        _ => None,
    };
    json!({
        "base": allocation.base,
        "number": allocation.number,
        "length": allocation.len(),
        "variable": variable,
        "host_bytes": allocation.origin.is_on_host().then(|| allocation.to_vec::<u8>()),
    })
}

fn rows(rows: &Rows) -> Value {
    json!({
        "memory": allocation(&rows.allocation),
        "offset": rows.offset,
        "width": rows.width,
        "height": rows.height,
        "pitch": rows.pitch,
    })
}

fn texture(texture: &Texture) -> Value {
    let names = ["u8", "u16", "u32", "s8", "s16", "s32", "f16", "f32"];
    json!({
        "base": texture.base,
        "channel": names.into_iter().find(|name| Type::named(name) == Some(texture.channel)),
        "channels": texture.channels,
        "size": texture.size,
        "pitch": texture.pitch,
        "addressing": texture.addressing.map(|mode| format!("{mode:?}")),
        "linear": texture.linear,
        "normalized_coordinates": texture.normalized_coordinates,
        "normalized_values": texture.normalized_values,
        "border": texture.border,
    })
}
