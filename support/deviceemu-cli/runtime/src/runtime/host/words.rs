//! The driver's messages speak to a reader of the book. These are the words for one who writes C++.

use cpp_demangle::{DemangleOptions, Symbol};
use std::path::PathBuf;
use std::sync::LazyLock;

/// What the driver says, and what to say instead. A longer phrase comes before a part of it.
const PHRASES: &[(&str, &str)] = &[
    ("make it with `alloc_zeros`", "clear it with `cudaMemset`"),
    ("`n.div_ceil(block)`", "`(n + block - 1) / block`"),
    ("`shared_mem_bytes`", "the third number in `<<<…>>>`"),
    (
        "cannot see a `Vec`: copy it to the device, and pass the copy",
        "cannot see the host's arrays: make a copy with `cudaMalloc` and `cudaMemcpy`, and pass that. For a `__device__` array, pass what `cudaGetSymbolAddress` gives",
    ),
    ("`CU_LIMIT_STACK_SIZE`", "`cudaLimitStackSize`"),
    ("CU_LIMIT_PRINTF_FIFO_SIZE", "`cudaLimitPrintfFifoSize`"),
    ("CU_LIMIT_MALLOC_HEAP_SIZE", "cudaLimitMallocHeapSize"),
    ("`cuCtxSetLimit`", "`cudaDeviceSetLimit`"),
    ("`cuMemFree`", "`cudaFree`"),
    ("`cuMemFreeAsync`", "`cudaFreeAsync`"),
    ("`cuMemAllocAsync`, which cudarc uses", "`cudaMallocAsync`"),
    ("`cuMemAllocAsync`", "`cudaMallocAsync`"),
    ("`cuMemPoolSetAccess`", "`cudaMemPoolSetAccess`"),
    (", or cudarc's `launch_cooperative`", ""),
    ("`cuLaunchHostFunc`", "`cudaLaunchHostFunc`"),
    ("synchronise before the program ends", "call `cudaDeviceSynchronize()` before the program ends"),
];

/// A template's arguments are left out of a name that is longer than this.
const LONGEST_NAME: usize = 60;

/// Where the program started, which is where the reader is.
pub static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_dir().ok());

pub fn for_cpp(text: &str) -> String {
    let mut text: String = text
        .split('`')
        .map(plain_name)
        .collect::<Vec<_>>()
        .join("`");
    for (drivers, ours) in PHRASES {
        text = text.replace(drivers, ours);
    }
    // nvcc writes whole paths. Each follows a space, or the end of a colour.
    if let Some(folder) = FOLDER.as_ref().filter(|folder| folder.parent().is_some()) {
        for before in [" ", "[0m"] {
            text = text.replace(&format!("{before}{}/", folder.display()), before);
        }
    }
    text
}

/// A kernel's name as the source has it, if `name` is a mangled one.
fn plain_name(name: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    let mangled = without_file(name).unwrap_or(name);
    let symbol = Some(mangled).filter(|name| name.starts_with("_Z"));
    let plain =
        symbol.and_then(|name| Symbol::new(name).ok()?.demangle_with_options(&options).ok());
    // A template's number comes with its type.
    match plain.map(|plain| plain.replace("(unsigned int)", "")) {
        Some(plain) if plain.len() > LONGEST_NAME => shortened(&plain),
        Some(plain) => plain,
        None => mangled.into(),
    }
}

/// With `-rdc=true`, a `static` name follows the length of its file's id, and that id.
fn without_file(name: &str) -> Option<&str> {
    let (length, rest) = name.strip_prefix("__nv_static_")?.split_once('_')?;
    rest.get(length.parse::<usize>().ok()? + 1..)
}

/// `cub::detail::reduce::Kernel<int, …>` as `cub::Kernel<…>`.
fn shortened(name: &str) -> String {
    let (path, arguments) = name
        .split_once('<')
        .map_or((name, ""), |(path, _)| (path, "<…>"));
    match (path.split_once("::"), path.rsplit_once("::")) {
        (Some((first, _)), Some((_, last))) => format!("{first}::{last}{arguments}"),
        _ => format!("{path}{arguments}"),
    }
}

#[cfg(test)]
mod tests {
    use super::for_cpp;

    #[test]
    fn a_kernel_has_the_name_that_it_was_given() {
        for (mangled, plain) in [
            ("_Z3addPfS_i", "add"),
            ("_Z5stepsIfLi2EEvPT_S0_", "steps<float, 2>"),
            ("_Z4treeILj128EEvv", "tree<128>"),
            ("_ZN2ns4fillEv", "ns::fill"),
            ("__nv_static_29__3aa9de41_10_________cu__Z1kv__Z1cv", "c"),
            ("plain", "plain"),
            ("f", "f"),
            ("_Zebra", "_Zebra"),
        ] {
            assert_eq!(for_cpp(&format!("in `{mangled}`")), format!("in `{plain}`"));
        }
    }
}
