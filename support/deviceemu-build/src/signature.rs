//! Describes each kernel's parameters, in lines that go before the PTX.
//!
//! `deviceemu-launch` reads them. Their columns are parted by tabs:
//!
//! ```text
//! //! kernel     SYMBOL  NAME
//! //! parameter  NAME    TYPE   value|pointer  SIZE
//! //! field      NAME    OFFSET SCALAR         COUNT
//! ```
//!
//! The size and the fields are those of the value, or of what the pointer points to. A field is a
//! run of numbers, so a `float` has one, with no name. A scalar is Rust's name for the number, or
//! `address`, or `int32` and its like where either sign will do. The size of `void` is 0.

use gimli::constants as dw;

use crate::dwarf::{Entries, Entry};

/// An array of structs has fields for each element. Those after this many go unchecked.
const MOST_FIELDS: usize = 1000;

/// The lines for each kernel of `ptx`.
pub fn lines(entries: &Entries, ptx: &str) -> String {
    let types = Types(entries);
    let mut lines = String::new();
    for declaration in ptx.split(".entry ").skip(1) {
        let (symbol, rest) = declaration.split_once('(').unwrap_or_default();
        let count = (rest
            .split(')')
            .next()
            .unwrap_or_default()
            .matches(".param "))
        .count();
        let is_it = |entry: &&Entry| entry.tag == dw::DW_TAG_subprogram && entry.symbol == symbol;
        let Some(kernel) = entries.values().find(is_it) else {
            continue;
        };
        let parameters: Vec<_> = types
            .children(kernel, dw::DW_TAG_formal_parameter)
            .collect();
        // A kernel that is left out cannot be launched, which is better than a wrong check.
        if parameters.len() == count {
            lines += &format!("//! kernel\t{symbol}\t{}\n", kernel.name);
            lines.extend(parameters.iter().map(|one| types.parameter(one)));
        }
    }
    lines
}

struct Types<'a>(&'a Entries);

impl<'a> Types<'a> {
    fn parameter(&self, parameter: &Entry) -> String {
        let (how, data) = match self.bare_type(parameter) {
            Some(pointer) if is_pointer(pointer) => ("pointer", self.bare_type(pointer)),
            value => ("value", value),
        };
        let (name, spelling) = (&parameter.name, self.spelling(self.type_of(parameter)));
        let size = data.map_or(0, |data| self.size(data));
        let mut lines = vec![format!(
            "//! parameter\t{name}\t{spelling}\t{how}\t{size}\n"
        )];
        self.fields(data, "", 0, 1, &mut lines);
        lines.concat()
    }

    /// Adds lines for `count` values of the type `data`, side by side from `offset`.
    fn fields(
        &self,
        data: Option<&Entry>,
        name: &str,
        offset: u64,
        count: u64,
        lines: &mut Vec<String>,
    ) {
        let Some(data) = data else { return };
        if let Some(scalar) = scalar(data) {
            lines.push(format!("//! field\t{name}\t{offset}\t{scalar}\t{count}\n"));
        } else if data.tag == dw::DW_TAG_array_type {
            let count = count * self.length(data);
            self.fields(self.bare_type(data), name, offset, count, lines);
        } else if data.tag != dw::DW_TAG_union_type {
            for index in 0..count {
                if lines.len() > MOST_FIELDS {
                    return;
                }
                for member in self.children(data, dw::DW_TAG_member) {
                    let Some(at) = member.offset else { continue };
                    let name = format!("{name}.{}", member.name);
                    let at = offset + index * data.size + at;
                    self.fields(
                        self.bare_type(member),
                        name.trim_start_matches('.'),
                        at,
                        1,
                        lines,
                    );
                }
            }
        }
    }

    fn size(&self, data: &Entry) -> u64 {
        match data.tag {
            _ if is_pointer(data) => 8,
            dw::DW_TAG_array_type => {
                self.length(data) * self.bare_type(data).map_or(0, |element| self.size(element))
            }
            _ => data.size,
        }
    }

    fn length(&self, array: &Entry) -> u64 {
        let ranges = self.children(array, dw::DW_TAG_subrange_type);
        ranges.map(|range| range.count).product()
    }

    /// A type much as the source writes it.
    fn spelling(&self, data: Option<&Entry>) -> String {
        let Some(data) = data else {
            return "void".into();
        };
        let inner = || self.spelling(self.type_of(data));
        match data.tag {
            dw::DW_TAG_pointer_type => inner() + "*",
            dw::DW_TAG_reference_type => inner() + "&",
            dw::DW_TAG_const_type if !inner().ends_with('*') => format!("const {}", inner()),
            dw::DW_TAG_array_type => format!("{}[{}]", inner(), self.length(data)),
            _ if data.name.is_empty() && data.of.is_some() => inner(),
            _ => unmangled(&data.name),
        }
    }

    fn type_of(&self, entry: &Entry) -> Option<&'a Entry> {
        self.0.get(&entry.of?)
    }

    /// The type of `entry`, with no other names and no qualifiers.
    fn bare_type(&self, entry: &Entry) -> Option<&'a Entry> {
        let data = self.type_of(entry)?;
        match data.tag {
            dw::DW_TAG_typedef
            | dw::DW_TAG_const_type
            | dw::DW_TAG_volatile_type
            | dw::DW_TAG_restrict_type => self.bare_type(data),
            _ => Some(data),
        }
    }

    fn children(&self, entry: &'a Entry, tag: gimli::DwTag) -> impl Iterator<Item = &'a Entry> {
        let entries = self.0;
        (entry.children.iter().map(move |at| &entries[at])).filter(move |child| child.tag == tag)
    }
}

fn is_pointer(data: &Entry) -> bool {
    matches!(
        data.tag,
        dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type
    )
}

fn scalar(data: &Entry) -> Option<String> {
    let bits = data.size * 8;
    Some(match (data.tag, data.name.as_str()) {
        _ if is_pointer(data) => "address".into(),
        (_, "__half") => "f16".into(),
        (_, "__nv_bfloat16") => "bf16".into(),
        (dw::DW_TAG_enumeration_type, _) | (dw::DW_TAG_base_type, "char") => format!("int{bits}"),
        (dw::DW_TAG_base_type, _) => match data.encoding {
            dw::DW_ATE_boolean => "bool".into(),
            dw::DW_ATE_float => format!("f{bits}"),
            dw::DW_ATE_signed | dw::DW_ATE_signed_char => format!("i{bits}"),
            _ => format!("u{bits}"),
        },
        _ => return None,
    })
}

/// A type in a namespace is named as `_ZN4math3VecE`: each part's length, and then its letters.
fn unmangled(name: &str) -> String {
    let Some(mangled) = name.strip_prefix("_Z") else {
        return name.into();
    };
    let (mut rest, mut parts) = (mangled.trim_start_matches('N'), Vec::new());
    loop {
        let letters = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let length = rest[..rest.len() - letters.len()].parse().ok();
        match length.and_then(|length| letters.split_at_checked(length)) {
            Some((part, after)) => {
                parts.push(part);
                rest = after;
            }
            None if parts.is_empty() => return name.into(),
            None => return parts.join("::"),
        }
    }
}
