//! Reads the metadata that leads from an instruction to its line of the source.

use std::collections::HashMap;

use super::cursor::{unescape_text, Cursor};
use crate::error::Position;
use crate::ir::{Location, LocationId, Locations};

/// The location that a line of IR names.
pub fn id_in(line: &str) -> Option<LocationId> {
    Cursor::new(line.rsplit_once("!dbg !")?.1)
        .peek()
        .parse()
        .ok()
}

fn field<'a>(node: &'a str, name: &str) -> Option<Cursor<'a>> {
    let mut after = ["(", ", "].iter();
    after.find_map(|before| {
        Some(Cursor::new(
            node.split_once(&format!("{before}{name}: "))?.1,
        ))
    })
}

fn number(node: &str, name: &str) -> Option<u32> {
    let mut text = field(node, name)?;
    text.eat("!");
    text.peek().parse().ok()
}

/// Those of instructions and of functions.
pub fn all(ir: &str) -> Locations {
    let numbered = ir.lines().filter_map(|line| {
        let (id, node) = line.strip_prefix('!')?.split_once(" = ")?;
        Some((id.parse().ok()?, node))
    });
    let nodes: HashMap<LocationId, &str> = numbered.collect();
    let linked = |node: &str, name| nodes.get(&number(node, name)?).copied();
    let location = |node: &str| {
        let file = linked(node, "file").or_else(|| linked(linked(node, "scope")?, "file"))?;
        let position = Position {
            file: unescape_text(field(file, "filename")?.quoted().ok()?),
            line: number(node, "line").filter(|&line| line > 0)?,
            column: number(node, "column").unwrap_or(0),
        };
        Some(Location {
            position,
            inlined_at: number(node, "inlinedAt"),
        })
    };
    (nodes.iter())
        .filter_map(|(&id, node)| Some((id, location(node)?)))
        .collect()
}
