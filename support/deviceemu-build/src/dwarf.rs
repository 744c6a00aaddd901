//! Reads the debugger's table (DWARF) out of PTX that was compiled with `-G`.
//!
//! PTX keeps only a parameter's size. The table has its name and its type as the compiler saw them,
//! whatever macros, templates or `extern "C"` stand in the source.

use std::collections::BTreeMap;

use anyhow::{bail, Result};
use gimli::{AttributeValue, DebugAbbrev, DebugInfo, DwTag, EndianSlice, LittleEndian};

/// The entries of the table, each under the number by which others refer to it.
pub type Entries = BTreeMap<usize, Entry>;

/// A function, a parameter, a type or a member. What it does not have is empty.
pub struct Entry {
    pub tag: DwTag,
    pub name: String,
    /// A function's name in the PTX.
    pub symbol: String,
    /// The entry for its type, or for the type that it is made from.
    pub of: Option<usize>,
    pub size: u64,
    /// Whether a number is signed, unsigned or floating.
    pub encoding: gimli::DwAte,
    /// An array's length.
    pub count: u64,
    /// Where a member starts. A bit field has no such place.
    pub offset: Option<u64>,
    pub children: Vec<usize>,
}

pub fn read(ptx: &str) -> Result<Entries> {
    let (info, abbreviations) = (section(ptx, ".debug_info")?, section(ptx, ".debug_abbrev")?);
    let mut entries = Entries::new();
    // A source with no code has no table.
    let Some(unit) = DebugInfo::new(&info, LittleEndian).units().next()? else {
        return Ok(entries);
    };
    let abbreviations = unit.abbreviations(&DebugAbbrev::new(&abbreviations, LittleEndian))?;
    let (mut cursor, mut depth, mut parents) = (unit.entries(&abbreviations), 0, Vec::new());
    while let Some((step, raw)) = cursor.next_dfs()? {
        depth += step;
        parents.truncate(depth as usize);
        let at = raw.offset().0;
        if let Some(parent) = parents.last().and_then(|parent| entries.get_mut(parent)) {
            parent.children.push(at);
        }
        parents.push(at);
        entries.insert(at, entry(raw)?);
    }
    Ok(entries)
}

fn entry(raw: &gimli::DebuggingInformationEntry<EndianSlice<LittleEndian>>) -> Result<Entry> {
    let mut entry = Entry {
        tag: raw.tag(),
        name: String::new(),
        symbol: String::new(),
        of: None,
        size: 0,
        encoding: gimli::DwAte(0),
        count: 0,
        offset: None,
        children: Vec::new(),
    };
    let mut attributes = raw.attrs();
    while let Some(attribute) = attributes.next()? {
        use AttributeValue::{Encoding, Exprloc, String, UnitRef};
        match (attribute.name(), attribute.value()) {
            (gimli::DW_AT_name, String(text)) => entry.name = text.to_string_lossy().into(),
            (gimli::DW_AT_MIPS_linkage_name | gimli::DW_AT_linkage_name, String(text)) => {
                entry.symbol = text.to_string_lossy().into()
            }
            (gimli::DW_AT_type, UnitRef(at)) => entry.of = Some(at.0),
            (gimli::DW_AT_byte_size, size) => entry.size = size.udata_value().unwrap_or(0),
            (gimli::DW_AT_encoding, Encoding(encoding)) => entry.encoding = encoding,
            (gimli::DW_AT_count, count) => entry.count = count.udata_value().unwrap_or(0),
            // One operation, "add", and then the number.
            (gimli::DW_AT_data_member_location, Exprloc(place)) if !place.0.is_empty() => {
                entry.offset = gimli::leb128::read::unsigned(&mut place.0.range_from(1..)).ok()
            }
            (gimli::DW_AT_data_member_location, place) => entry.offset = place.udata_value(),
            _ => {}
        }
    }
    if raw.attr(gimli::DW_AT_bit_size)?.is_some() {
        entry.offset = None;
    }
    Ok(entry)
}

/// The bytes of a section, which PTX gives as lines such as `.b8 1,2`. A label becomes zero.
fn section(ptx: &str, name: &str) -> Result<Vec<u8>> {
    let starts = |line: &&str| line.split_whitespace().take(2).eq([".section", name]);
    let mut bytes = Vec::new();
    for line in ptx.lines().skip_while(|line| !starts(line)) {
        let line = line.split("//").next().unwrap_or_default().trim();
        if line.ends_with('}') {
            break;
        }
        let Some((bits, values)) = line
            .strip_prefix(".b")
            .and_then(|rest| rest.split_once([' ', '\t']))
        else {
            continue;
        };
        let Ok(bits @ (8 | 16 | 32 | 64)) = bits.parse::<usize>() else {
            bail!("`{line}` is not data");
        };
        for value in values.split(',') {
            let value: i128 = value.trim().parse().unwrap_or(0);
            bytes.extend(&value.to_le_bytes()[..bits / 8]);
        }
    }
    Ok(bytes)
}
