//! The words for a mistake in how the host uses its streams and its memory.

use super::message::{in_bytes, verb, Label, Message};
use crate::finding::facts::Location;
use crate::finding::host::{
    HostMistake, KernelAt, LastLaunch, StreamAccess, StreamWork, UnwrittenOutput,
};

pub fn message(mistake: &HostMistake) -> Message {
    match mistake {
        HostMistake::StreamRace {
            access,
            other,
            location,
        } => stream_race(access, other, location),
        HostMistake::HostRace { access, location } => Message::new(
            "the host changes memory that queued work has yet to use",
            stream_label(access, access),
            "an asynchronous call returns before it has used its memory: \
             synchronise the stream before the host writes there again, or use a second buffer",
        )
        .note(format!("the host writes {location}")),
        HostMistake::MissingArgument {
            kernel,
            number,
            sizes,
        } => missing_argument(kernel, *number, sizes),
        HostMistake::UnfinishedWork { work, place } => Message::new(
            "the process ends with work that nothing waited for",
            Label {
                place: place.clone(),
                text: format!("{} may never run", work_name(work)),
            },
            "synchronise before the program ends: until then, \
             a kernel's results, its errors and its `printf` output have not arrived",
        ),
        HostMistake::LostOutput {
            kernel,
            printed,
            limit,
            dropped,
        } => Message::new(
            "a launch prints more than the `printf` buffer holds",
            kernel_label(kernel, format!("prints {}", in_bytes(*printed))),
            "print from fewer threads, or raise CU_LIMIT_PRINTF_FIFO_SIZE with `cuCtxSetLimit` \
             before any kernel prints",
        )
        .note(match dropped {
            0 => format!("the limit is {limit} bytes, and a GPU may lose output past it"),
            _ => format!("the limit is {limit} bytes, and {dropped} were dropped here"),
        }),
        HostMistake::UnwrittenOutput(output) => unwritten_output(output),
        HostMistake::DevicePointer { region } => Message::new(
            "the host uses a device pointer",
            on_host(match region {
                Some(region) => format!("the host reads or writes {region}"),
                None => "the host reads or writes device memory".into(),
            }),
            "only kernels can follow a pointer from `cudaMalloc`: \
             copy the data to or from an array on the host with `cudaMemcpy`, and free it with `cudaFree`",
        ),
        HostMistake::ShortHostBuffer { bytes, room } => Message::new(
            "a copy runs past the end of the host's buffer",
            on_host(format!("copies {bytes} bytes, and the buffer has at most {room}")),
            "`malloc` counts bytes, and `new` counts elements: \
             check the buffer's size, as in `malloc(n * sizeof(float))`",
        ),
        HostMistake::UncheckedLaunch { error, .. } => Message::new(
            "a launch failed, and nothing checked it",
            on_host(format!("the kernel never ran: {error}")),
            "`<<<…>>>` returns no error, and nor does a later wait: \
             check `cudaGetLastError()` after each launch",
        ),
    }
}

/// A label that has no place in a kernel. It goes to the finding's line of the host's code.
fn on_host(text: String) -> Label {
    Label { place: None, text }
}

fn stream_race(access: &StreamAccess, other: &StreamAccess, location: &Location) -> Message {
    let has = |work| access.work == work || other.work == work;
    // One stream's work is in order, unless it is a graph's.
    let in_graph =
        (access.stream, access.owner) == (other.stream, other.owner) && !has(StreamWork::PlainFree);
    let help = if in_graph {
        "no path of edges leads from one to the other, so a GPU may run them at once: \
         make one depend on the other; in a capture, make its stream wait for an event"
    } else if has(StreamWork::PlainFree) {
        "`cuMemFree` does not wait if the memory came from `cuMemAllocAsync`: \
         synchronise first, or free it with `cuMemFreeAsync` on the stream that uses it"
    } else if has(StreamWork::PlainCopy) || has(StreamWork::PlainMemset) {
        "a call with no `Async` in its name may still return early, and is ordered with no \
         non-blocking stream: use its `Async` form on the other stream, or synchronise between the two"
    } else {
        "order the streams: record an event on one and make the other wait for it, \
         or synchronise between the two"
    };
    Message::new(
        match in_graph {
            true => "two nodes of a graph use the same memory in no order",
            false => "two streams use the same memory in no order",
        },
        stream_label(access, other),
        help,
    )
    .and(stream_label(other, access))
    .note(location)
}

fn work_name(work: &StreamWork) -> String {
    match work {
        StreamWork::Kernel(name) => format!("`{name}`"),
        StreamWork::Copy | StreamWork::PlainCopy => "a copy".into(),
        StreamWork::Memset | StreamWork::PlainMemset => "a memset".into(),
        StreamWork::Allocation => "an allocation".into(),
        StreamWork::Free | StreamWork::PlainFree => "a free".into(),
    }
}

/// It says as much of the stream as tells it from the `other`.
fn stream_label(access: &StreamAccess, other: &StreamAccess) -> Label {
    let (own, theirs) = (access.owner, other.owner);
    let stream = match access.stream {
        0 => "the default stream".into(),
        number => format!("stream {number}"),
    };
    let stream = if own.device != theirs.device {
        format!("{stream} of device {}", own.device)
    } else if own.context != theirs.context {
        format!("{stream} of context {:#x}", own.context)
    } else {
        stream
    };
    let work = work_name(&access.work);
    Label {
        place: access.place.clone(),
        text: match access.work {
            StreamWork::PlainFree => "the host frees it".into(),
            _ => format!("{work} on {stream} {} it", verb(access.kind)),
        },
    }
}

fn kernel_label(kernel: &KernelAt, what: String) -> Label {
    Label {
        place: kernel.place.clone(),
        text: format!("`{}` {what}", kernel.name),
    }
}

fn missing_argument(kernel: &KernelAt, number: usize, sizes: &[usize]) -> Message {
    let sizes: Vec<String> = sizes.iter().map(usize::to_string).collect();
    let parameters = match &sizes[..] {
        [first @ .., last] if !first.is_empty() => {
            let (count, first) = (sizes.len(), first.join(", "));
            format!("{count} parameters, of {first} and {last} bytes")
        }
        _ => format!("1 parameter, of {} bytes", sizes.concat()),
    };
    Message::new(
        format!("a launch of `{}` has no argument {number}", kernel.name),
        kernel_label(kernel, format!("has {parameters}")),
        "pass one argument for each parameter: with cudarc, one `.arg(…)` each; \
         with `cuLaunchKernel`, the address of each value",
    )
    .note(format!(
        "the launch's pointer to argument {number} leads to nothing that the host can read"
    ))
}

fn unwritten_output(output: &UnwrittenOutput) -> Message {
    let (location, launch) = (&output.location, output.last_launch.as_ref());
    let element = launch
        .filter(|launch| launch.was_given_it)
        .and_then(|launch| launch.element_bytes);
    let first = match element {
        Some(bytes) => format!("index {}, {location}", location.offset / bytes as i64),
        None => location.to_string(),
    };
    let (label, help) = match launch {
        Some(launch) => (last_launch_label(launch), grid_help(launch)),
        None => {
            let text = "no kernel has run".into();
            (Label { place: None, text }, "")
        }
    };
    let (unwritten, downloaded) = (output.unwritten, output.downloaded);
    Message::new("a download of memory that nothing wrote", label, help).note(format!(
        "{unwritten} of its {downloaded} bytes were never written; the first is {first}"
    ))
}

fn last_launch_label(launch: &LastLaunch) -> Label {
    let sides = |sides: [u32; 3]| match sides {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("{x} × {y}"),
        [x, y, z] => format!("{x} × {y} × {z}"),
    };
    let (grid, block) = (sides(launch.shape.grid), sides(launch.shape.block));
    let given = if launch.was_given_it {
        ""
    } else {
        ", and no argument pointed to this memory"
    };
    let what = format!("ran last, with a grid of {grid} and blocks of {block}{given}");
    kernel_label(&launch.kernel, what)
}

fn grid_help(launch: &LastLaunch) -> &'static str {
    let is_linear = launch.shape.grid[1] == 1 && launch.shape.block[1] == 1;
    match launch.short_axis {
        None => "",
        Some(0) if is_linear => {
            "the written elements end where the threads do: \
             round the number of blocks up, as in `n.div_ceil(block)`"
        }
        Some(0) => {
            "each row ends where the threads in x do: take the grid's x from the width, rounded up"
        }
        Some(_) => {
            "the rows end where the threads in y do: take the grid's y from the height, rounded up"
        }
    }
}
