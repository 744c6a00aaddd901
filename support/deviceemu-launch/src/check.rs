//! Decides whether arguments suit a kernel's parameters, and says why not.

use anyhow::{bail, Result};

use crate::argument::{Given, Type};
use crate::layout::{Field, Layout, Struct, Unknown};
use crate::signature::{OtherSign, Parameter, Signature};

/// What is wrong, beyond the two types' names. It is empty if they say enough.
type Detail = String;

/// Fails, naming every argument that is wrong or missing.
pub fn arguments(
    signature: &Signature,
    given: &[Given],
    structs: &[Struct],
    is_address: fn(u64) -> bool,
) -> Result<()> {
    let mut faults = String::new();
    for at in 0..signature.parameters.len().max(given.len()) {
        let fault = match (signature.parameters.get(at), given.get(at)) {
            (Some(wanted), Some(given)) => match suits(wanted, given, structs, is_address) {
                Ok(()) => continue,
                Err(detail) if detail.is_empty() => {
                    format!("is `{}`, for `{wanted}`{}", given.kind, advice(wanted))
                }
                Err(detail) => format!("is `{}`, for `{wanted}`: {detail}", given.kind),
            },
            (Some(wanted), None) => format!("is missing, for `{wanted}`"),
            (None, _) => format!("is `{}`, and there is no parameter for it", given[at].kind),
        };
        faults += &format!("\n  argument {} {fault}", at + 1);
    }
    if faults.is_empty() {
        return Ok(());
    }
    let counts = match (signature.parameters.len(), given.len()) {
        (takes, got) if takes != got => format!(": it takes {takes}, and was given {got}"),
        _ => String::new(),
    };
    bail!("wrong arguments for the kernel `{signature}`{counts}{faults}")
}

fn suits(
    wanted: &Parameter,
    given: &Given,
    structs: &[Struct],
    is_address: fn(u64) -> bool,
) -> Result<(), Detail> {
    match given.address() {
        Some(value) if wanted.is_pointer && is_address(value) => return Ok(()),
        Some(value) if wanted.is_pointer => return Err(format!("{value} is no device address")),
        _ if wanted.is_pointer != given.kind.buffer.is_some() => return Err(Detail::new()),
        _ => {}
    }
    let check_signs = |signs: &[OtherSign]| {
        let changed = signs.iter().find(|one| given.has_top_bit(one.last_byte));
        changed.map_or(Ok(()), |one| {
            Err(format!(
                "its value does not fit the kernel's {}",
                named(&one.field)
            ))
        })
    };
    if let Some((_, signs)) = wanted
        .accepted
        .get()
        .filter(|(kind, _)| *kind == given.kind)
    {
        return check_signs(signs);
    }
    let mut signs = Vec::new();
    same_data(wanted, given.kind, structs, &mut signs)?;
    let verdict = check_signs(&signs);
    let _ = wanted.accepted.set((given.kind, signs));
    verdict
}

/// Compares a value with a value, or a buffer's element with what a pointer points to.
fn same_data(
    wanted: &Parameter,
    given: Type,
    structs: &[Struct],
    signs: &mut Vec<OtherSign>,
) -> Result<(), Detail> {
    let theirs = &wanted.data;
    // A `void*`, or a pointer to a struct that the kernel never looks into.
    if wanted.is_pointer && theirs.size == 0 {
        return Ok(());
    }
    let ours = match Layout::of(given.name, structs) {
        Ok(ours) if ours.size == given.size => ours,
        Err(Unknown::Unordered(name)) => {
            return Err(format!(
                "`{name}` needs #[repr(C)], or Rust may reorder its fields"
            ))
        }
        _ => return same_outside(theirs, given),
    };
    // A buffer of `f32` serves a `float4*`, and one of `[f32; 4]` a `float*`.
    let has_a_number = ours.number().or(theirs.number()).is_some();
    let fillers = theirs.filled_by().zip(ours.filled_by());
    if wanted.is_pointer && has_a_number && fillers.is_some_and(|(t, o)| takes(t, o)) {
        return Ok(());
    }
    // A buffer's values are on the device, where their signs cannot be looked at.
    let mut signs = (!wanted.is_pointer).then_some(signs);
    let has = |field| has_field(&ours, field, signs.as_deref_mut());
    let verdict = same_size(theirs, given).and_then(|()| theirs.fields.iter().try_for_each(has));
    verdict.map_err(|detail| if has_a_number { Detail::new() } else { detail })
}

/// All that can be said of a struct or an enum whose definition was not seen.
fn same_outside(theirs: &Layout, given: Type) -> Result<(), Detail> {
    let is_plain = |field: &Field| field.name.is_empty() && !field.scalar.starts_with("int");
    if theirs.number().is_some() && theirs.fields.iter().all(is_plain) {
        return Err(Detail::new());
    }
    same_size(theirs, given)?;
    let is_packed = (theirs.fields.iter()).any(|field| field.offset % field.width() != 0);
    match theirs
        .fields
        .iter()
        .find(|field| field.width() > given.align)
    {
        Some(wide) if !is_packed => Err(format!("Rust's has no field as wide as `{}`", wide.name)),
        _ => Ok(()),
    }
}

fn same_size(theirs: &Layout, given: Type) -> Result<(), Detail> {
    match (theirs.size, given.size) {
        (theirs, ours) if theirs == ours => Ok(()),
        (theirs, ours) => Err(format!(
            "the kernel's has {theirs} bytes, and Rust's {ours}"
        )),
    }
}

/// Fails unless each number of the kernel's field has its like, at the same place, in `ours`.
/// With `signs`, an integer of the other sign is added to that, and passes.
fn has_field(
    ours: &Layout,
    wanted: &Field,
    mut signs: Option<&mut Vec<OtherSign>>,
) -> Result<(), Detail> {
    let bits = |scalar: &'static str| scalar.strip_prefix(['i', 'u']);
    let mut at = wanted.offset;
    while at < wanted.end() {
        let there = (ours.fields.iter()).find(|field| (field.offset..field.end()).contains(&at));
        let found = match (there, &mut signs) {
            (Some(field), _) if takes(wanted.scalar, field.scalar) => {
                at = field.end();
                continue;
            }
            (Some(field), Some(signs))
                if bits(field.scalar).is_some_and(|b| Some(b) == bits(wanted.scalar)) =>
            {
                at += field.width();
                signs.push(OtherSign {
                    last_byte: at - 1,
                    field: wanted.clone(),
                });
                continue;
            }
            (Some(field), _) => named(field),
            (None, _) => "padding".into(),
        };
        return Err(format!(
            "at byte {at} the kernel has {}, and Rust {found}",
            named(wanted)
        ));
    }
    Ok(())
}

fn named(field: &Field) -> String {
    match field.name.as_str() {
        "" => format!("`{}`", in_rust(field.scalar)),
        name => format!("`{name}: {}`", in_rust(field.scalar)),
    }
}

/// Whether the kernel's number can be given as this one of Rust's.
fn takes(theirs: &str, ours: &str) -> bool {
    match theirs.strip_prefix("int") {
        Some(bits) => ours.strip_prefix(['i', 'u']) == Some(bits),
        // Without the crate `half`, a half is held as its bits.
        None => in_rust(theirs) == ours || matches!((theirs, ours), ("f16" | "bf16", "u16")),
    }
}

fn in_rust(scalar: &str) -> String {
    scalar.replace("address", "u64").replace("int", "i")
}

fn advice(wanted: &Parameter) -> String {
    let Some(scalar) = wanted.data.filled_by() else {
        return if wanted.is_pointer {
            ": pass a buffer"
        } else {
            ""
        }
        .into();
    };
    let kind = match scalar {
        "f16" | "bf16" => format!("half::{scalar}"),
        "u64" if wanted.spelling.contains("size_t") => "usize".into(),
        _ => in_rust(scalar),
    };
    match (
        wanted.is_pointer,
        wanted.data.size / wanted.data.fields[0].width(),
    ) {
        (true, _) => format!(": pass `CudaSlice<{kind}>`"),
        (false, 1) => format!(": pass `{kind}`"),
        (false, count) => format!(": pass `[{kind}; {count}]`"),
    }
}
