//! The words for an access that could not be made.

use super::message::{access_label, in_bytes, line_of, Message};
use crate::decode::Place;
use crate::finding::clue::Clue;
use crate::finding::facts::{Access, Location, Region};
use crate::finding::mistake::AddressFault;
use std::ops::RangeInclusive;

/// An array, in elements as wide as the access.
struct Array<'a> {
    region: &'a Region,
    size: i64,
    elements: i64,
    /// The lowest and the highest bad index on the line.
    lowest: i64,
    highest: i64,
}

pub fn bad_address(
    access: &Access,
    size: usize,
    fault: &AddressFault,
    clue: Option<&Clue>,
    reach: &RangeInclusive<i64>,
) -> Message {
    let label = access_label(access, &in_bytes(size));
    let (title, help) = title_and_help(fault);
    let (note, advice) = match fault {
        AddressFault::OutOfBounds(location) => {
            let array = Array::new(location, size as i64, reach);
            let note = format!("{location}: {}", array.index_of(location));
            (note, array.advice(clue))
        }
        AddressFault::FarOutOfBounds => (
            "far from any shared variable or local array".into(),
            clue.and_then(arithmetic_advice),
        ),
        AddressFault::OtherDevice(
            location @ Location {
                region: Region::Global { device, .. },
                ..
            },
        ) => (format!("{location}, on device {device}"), None),
        AddressFault::Misaligned(location) => (location.to_string(), misaligned(location, size)),
        AddressFault::ReadOnly(location) | AddressFault::OtherDevice(location) => {
            (location.to_string(), None)
        }
        AddressFault::Freed(address)
        | AddressFault::Null(address)
        | AddressFault::Host(address)
        | AddressFault::Wild(address) => bad_pointer(*address, fault, clue),
    };
    Message::new(title, label, advice.unwrap_or(help.into())).note(note)
}

fn misaligned(location: &Location, size: usize) -> Option<String> {
    let alignment = 1usize.checked_shl(location.offset.trailing_zeros())?;
    (alignment < size).then(|| {
        format!(
            "{size} bytes at once need an address that is a multiple of {size}, and a cast to a wider \
             type does not make it one: start at such an address, or take {} at a time",
            in_bytes(alignment)
        )
    })
}

/// The help is what the kind of fault shows by itself.
fn title_and_help(fault: &AddressFault) -> (&'static str, &'static str) {
    use AddressFault::*;
    match fault {
        OutOfBounds(_) | FarOutOfBounds => ("an access out of bounds", ""),
        Misaligned(_) => (
            "a misaligned access",
            "an address must be a multiple of the size that is read or written",
        ),
        ReadOnly(_) => ("a write to read-only memory", "only the host can change `__constant__` memory"),
        OtherDevice(Location { region: Region::Global { origin: crate::memory::Origin::Pool, .. }, .. }) => (
            "an access to another device's memory",
            "copy it to this device, or open its pool with `cuMemPoolSetAccess`: \
             peer access does not cover memory from `cuMemAllocAsync`, which cudarc uses",
        ),
        OtherDevice(_) => ("an access to another device's memory", "copy it to this device, or enable peer access"),
        Freed(_) => ("an access to freed memory", "keep the buffer alive until the kernel has run"),
        Null(_) => (
            "an access through a null pointer",
            "check that the arguments match the kernel's parameters, and that the array is not empty",
        ),
        Host(_) => (
            "an access to ordinary host memory",
            "a kernel cannot see a `Vec`: copy it to the device, and pass the copy",
        ),
        Wild(_) => (
            "an access through a wild pointer",
            "check that the arguments match the kernel's parameters, in order and in type",
        ),
    }
}

/// The note, and any advice that is better than the fault's own.
fn bad_pointer(
    address: u64,
    fault: &AddressFault,
    clue: Option<&Clue>,
) -> (String, Option<String>) {
    let plain = format!("at address {address:#x}");
    if let Some(Clue::HeapFull { limit }) = clue {
        let note = format!("{plain}; `malloc` or `new` has returned null, since the heap's {limit} bytes had no room");
        let help = "test the pointer, and free what is no longer needed; for a larger heap, set \
                    `CU_LIMIT_MALLOC_HEAP_SIZE` before the first launch";
        return (note, Some(help.into()));
    }
    if let Some(Clue::FreedByKernel { at }) = clue {
        let when = at.as_ref().map_or("by an earlier launch".into(), |at| {
            format!("at {}", line_of(at))
        });
        let help = "call `free` or `delete` only after the last use, by any thread or child kernel";
        return (
            format!("{plain}, which was freed {when}"),
            Some(help.into()),
        );
    }
    let Some(&Clue::Argument {
        argument,
        value,
        misplaced,
    }) = clue
    else {
        return (plain, None);
    };
    let order = "pass the arguments in the order of the kernel's parameters";
    let advice = match misplaced {
        Some(other) => Some(format!(
            "argument {argument} should be a device pointer, and argument {other} was given one: {order}"
        )),
        None => (matches!(fault, AddressFault::Null(_)) && value != 0).then(|| {
            format!("argument {argument} should be a device pointer, and is the number {value}: {order}")
        }),
    };
    let note = format!("{plain}, through the kernel's argument {argument}, which is {value:#x}");
    (note, advice)
}

fn arithmetic_advice(clue: &Clue) -> Option<String> {
    Some(match clue {
        Clue::Overflow => "the index overflowed an `int`: compute it in 64 bits from the start, \
            as in `(size_t)row * width`"
            .into(),
        Clue::SignedByte => {
            "the index comes from a signed `char`, which is negative above 127: use `unsigned char`"
                .into()
        }
        Clue::Wrapped(index) => format!(
            "the index is unsigned, so {index} wrapped round to {}: \
             test before you subtract, as in `if (i > 0)`",
            *index as u32
        ),
        _ => return None,
    })
}

/// Such as `the guard on line 4`.
fn guard_at(place: &Place) -> String {
    match &place.source {
        Some(source) => format!("the guard on line {}", source.line),
        None => format!("the guard on PTX line {}", place.ptx_line),
    }
}

impl<'a> Array<'a> {
    fn new(location: &'a Location, size: i64, reach: &RangeInclusive<i64>) -> Self {
        Self {
            region: &location.region,
            size,
            elements: location.region.bytes() as i64 / size,
            lowest: reach.start().div_euclid(size),
            highest: reach.end().div_euclid(size),
        }
    }

    fn index_of(&self, location: &Location) -> String {
        let (index, size) = (location.offset.div_euclid(self.size), self.size);
        let Self {
            elements,
            lowest,
            highest,
            ..
        } = self;
        let text = format!("in {size}-byte elements, index {index} of {elements}");
        match lowest == highest {
            true => text,
            false => format!("{text}; the line's bad indices run from {lowest} to {highest}"),
        }
    }

    /// `None` where the facts do not tell.
    fn advice(&self, clue: Option<&Clue>) -> Option<String> {
        let Self { size, elements, .. } = *self;
        let Some(clue) = clue else {
            return self.one_past_the_end();
        };
        Some(match clue {
            Clue::Negative | Clue::Shifted { .. } if self.lowest < 0 && self.highest >= elements => {
                "the index runs off both ends of the array: test each index that is used against \
                 both, as in `i - 1 >= 0` and `i + 1 < n`"
                    .into()
            }
            Clue::Negative => "the index is negative, which `i < n` does not stop: \
                find what takes it below 0, or test the index that is used, as in `i - 1 >= 0`"
                .into(),
            Clue::FromData => format!(
                "the index is computed from a value in memory: \
                 make sure that every such value gives an index below {elements}"
            ),
            Clue::Pitch { argument, pitch } => format!(
                "argument {argument} is a pitch of {pitch} bytes, and is used as a number of \
                 elements: divide it by {size}, or add `row * pitch` to a `char*`"
            ),
            Clue::BytesForElements { argument } => self.bytes_for_elements(*argument),
            Clue::GlobalIndex => "the index grows with `blockIdx`, but each block has a shared array of its own: \
                index it by `threadIdx`, and keep the global index for global memory"
                .into(),
            Clue::DynamicShared => format!(
                "an `extern __shared__` array has the size that the launch gives it: \
                 for these indices, `shared_mem_bytes` must be at least {}",
                self.highest.saturating_add(1).saturating_mul(size)
            ),
            Clue::Shifted { by, guard } => self.shifted(*by, guard.as_ref()),
            Clue::InclusiveGuard { guard } => format!(
                "{} lets an index through that equals its bound, one past the end: use `<`, not `<=`",
                guard_at(guard)
            ),
            Clue::LooseGuard { guard, bound } => format!(
                "{} is for {bound} elements, and this array has {elements}: \
                 allocate {bound}, or test against this array's own length",
                guard_at(guard)
            ),
            Clue::Guarded { guard } => self.one_past_the_end().unwrap_or_else(|| format!(
                "{} passed, and the index is out of bounds all the same: \
                 check how the index is computed, the guard's bound, and the array's size",
                guard_at(guard)
            )),
            Clue::RoundedUp { axes } => rounded_up(axes),
            Clue::MoreThreads(threads) => format!(
                "{threads} threads each take an element, and the array has {elements}: \
                 give it one for each, or {}",
                match self.region {
                    Region::Global { .. } => "guard the access with `if (i < n)`",
                    _ => "launch fewer threads",
                }
            ),
            Clue::MoreBlocks(blocks) => format!(
                "{blocks} blocks each take an element, and the array has {elements}: \
                 give it one for each block"
            ),
            other => return arithmetic_advice(other),
        })
    }

    fn one_past_the_end(&self) -> Option<String> {
        let last = self.elements - 1;
        (last >= 0 && [self.lowest, self.highest] == [self.elements; 2]).then(|| {
            format!(
                "the only bad index is one past the end, and the last good one is {last}: \
                 look for a `<=` that should be `<`, or a missing `- 1`"
            )
        })
    }

    fn bytes_for_elements(&self, argument: Option<usize>) -> String {
        let (count, size) = (self.region.bytes(), self.size);
        let start = format!("the kernel uses {count} elements, and there are {count} bytes");
        match (self.region, argument) {
            (Region::DynamicShared { .. }, _) => {
                format!(
                    "{start}: `shared_mem_bytes` is in bytes, so multiply it by an element's size"
                )
            }
            (_, None) => format!("{start}: multiply the allocation's size by an element's size"),
            (_, Some(argument)) => format!(
                "{start}: multiply the allocation's size by an element's size, \
                 or divide argument {argument} by {size} if it is in bytes"
            ),
        }
    }

    fn shifted(&self, by: i64, guard: Option<&Place>) -> String {
        let untested = guard.map_or(String::new(), |guard| {
            format!(", and {} does not allow for that", guard_at(guard))
        });
        let or_grow = match self.region {
            Region::Shared { .. } => ", or make the array longer if it needs a halo",
            Region::DynamicShared { .. } => ", or raise `shared_mem_bytes` if it needs a halo",
            _ => "",
        };
        format!(
            "the index is {by} more than the thread's own{untested}: \
             test the index that is used, as in `i + {by} < n`{or_grow}"
        )
    }
}

fn rounded_up(axes: &[usize]) -> String {
    let tests = ["x < width", "y < height", "z < depth"];
    let tests: Vec<&str> = match axes {
        [0] => vec!["i < n"],
        _ => axes.iter().map(|&axis| tests[axis]).collect(),
    };
    format!(
        "the last block has threads past the end of the data: guard the access with `if ({})`",
        tests.join(" && ")
    )
}
