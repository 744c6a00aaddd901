//! Tells the toolkit's headers from the reader's files.
//!
//! A toolkit may be installed anywhere, and a reader's folder may have any name. So a header is
//! known by the name that `#include` gives it, which is the end of its path. Only in the few
//! folders that hold nothing but NVIDIA's files does any name count.

/// The headers that hold device code. A `*` stands for any text.
const HEADERS: &[&str] = &[
    // What every kernel gets without asking: from NVRTC, from clang, and from nvcc.
    "__nv_nvrtc_builtin_header.h __clang_cuda_*.h",
    "sm_*_intrinsics.h* sm_*_atomic_functions.h* device_atomic_functions.h*",
    "crt/device_*functions.h* crt/math_functions.h* crt/sm_*_rt.h* crt/mma.h*",
    "surface_indirect_functions.h texture_indirect_functions.h texture_fetch_functions.h",
    "surface_functions.h vector_functions.hpp vector_types.h",
    // The rest of the runtime's.
    "cuda_fp16.h* cuda_bf16.h* cuda_fp8.h* cuda_fp6.h* cuda_fp4.h* cuComplex.h",
    "cuda_awbarrier.h cuda_awbarrier_helpers.h cuda_awbarrier_primitives.h",
    "cuda_pipeline.h cuda_pipeline_helpers.h cuda_pipeline_primitives.h cuda_device_runtime_api.h",
    "cooperative_groups.h cooperative_groups/details/* cooperative_groups/reduce.h",
    "cooperative_groups/scan.h cooperative_groups/memcpy_async.h",
    // cuRAND's.
    "curand_kernel.h curand_uniform.h curand_normal.h curand_normal_static.h curand_lognormal.h",
    "curand_poisson.h curand_discrete.h curand_discrete2.h curand_philox4x32_x.h",
    "curand_mtgp32_kernel.h",
    // libcu++'s. Its public headers have no extension.
    "cuda/std/* cuda/__* cuda/annotated_ptr cuda/atomic cuda/barrier cuda/cmath",
    "cuda/discard_memory cuda/functional cuda/latch cuda/pipeline cuda/ptx cuda/semaphore",
    // CUB's.
    "cub/agent/* cub/detail/* cub/util_*.cuh cub/*/specializations/* cub/block/block_*",
    "cub/block/radix_* cub/warp/warp_* cub/thread/thread_* cub/grid/grid_* cub/device/device_*",
    "cub/device/dispatch/* cub/iterator/*_iterator.cuh",
    // Thrust's. The headers of its algorithms only declare them.
    "thrust/detail/* thrust/system/* thrust/iterator/* thrust/type_traits/* thrust/random/*",
    "thrust/addressof.h thrust/complex.h thrust/device_ptr.h thrust/device_reference.h",
    "thrust/execution_policy.h thrust/extrema.h thrust/functional.h thrust/memory.h",
    "thrust/optional.h thrust/pair.h thrust/swap.h thrust/tuple.h thrust/zip_function.h",
    // The host compiler's standard library, whose `constexpr` functions a kernel may call.
    "include/c++/*",
];

/// Where NVIDIA's installers and wheels put headers.
const FOLDERS: &[&str] = &[
    "usr/local/cuda/include",
    "usr/local/cuda-1*/include",
    "opt/cuda/include",
    "*/targets/*-linux/include",
    "*/NVIDIA GPU Computing Toolkit/CUDA/v*/include",
    "*-packages/nvidia/*/include",
    "*/nvidia/cu1*/include",
];

/// The name of the header at `path`, such as `cub/warp/warp_scan.cuh`, if it is the toolkit's.
pub fn header_name(path: &str) -> Option<String> {
    let parts = parts_of(path);
    let has_known_name = |&first: &usize| {
        let name = parts[first..].join("/");
        let mut patterns = HEADERS.iter().flat_map(|line| line.split(' '));
        !name.ends_with(".cu") && patterns.any(|pattern| matches(pattern, &name))
    };
    let is_in_known_folder = |&first: &usize| {
        let folder = parts[..first].join("/");
        FOLDERS.iter().any(|pattern| matches(pattern, &folder))
    };
    let first = (0..parts.len()).rfind(has_known_name);
    let first = first.or_else(|| (0..parts.len()).find(is_in_known_folder))?;
    Some(parts[first..].join("/"))
}

/// Whether a header is a library's, rather than one of those that declare the intrinsics.
pub fn is_library(header: &str) -> bool {
    header.contains('/') && !header.starts_with("crt/") || header == "cooperative_groups.h"
}

/// Whether a shuffle in a library's header may be the reader's by another name, such as `tile.shfl`.
pub fn lends_shuffles(header: &str) -> bool {
    "cooperative_groups.h cooperative_groups/details/helpers.h cub/util_ptx.cuh cuda/__warp/*"
        .split(' ')
        .any(|pattern| matches(pattern, header))
}

/// The folders and the file's name, with each `.` and `..` worked out.
fn parts_of(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    name.strip_prefix(start).is_some_and(|name| {
        let mut endings = (0..=name.len()).filter_map(|skipped| name.get(skipped..));
        endings.any(|ending| matches(rest, ending))
    })
}

#[cfg(test)]
mod tests {
    use super::header_name;

    #[test]
    fn a_header_is_known_wherever_it_is_installed() {
        let folders = [
            "",
            "./",
            "/usr/include/",
            "/usr/local/cuda/bin/../targets/x86_64-linux/include/",
            "/env/lib/python3.12/site-packages/nvidia/cu13/bin/..//include/",
            "/env/lib/python3.12/site-packages/nvidia/cu13/include/cccl/",
            "/home/ada/miniforge3/envs/gpu/targets/sbsa-linux/include/",
            "/home/ada/thrust/third_party/cccl/cub/cub/block/../../",
            r"C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v13.0\\include\\",
        ];
        let names = [
            "__nv_nvrtc_builtin_header.h",
            "device_atomic_functions.hpp",
            "sm_30_intrinsics.hpp",
            "crt/sm_80_rt.hpp",
            "cuda_fp16.hpp",
            "cooperative_groups/details/reduce.h",
            "cub/warp/specializations/warp_reduce_shfl.cuh",
            "cuda/std/detail/libcxx/include/atomic",
            "thrust/system/cuda/detail/sort.h",
        ];
        for folder in folders {
            for name in names {
                let path = format!("{folder}{name}");
                assert_eq!(header_name(&path).as_deref(), Some(name), "{path}");
            }
        }
    }

    #[test]
    fn any_file_in_nvidias_own_folders_is_one() {
        for folder in [
            "/usr/local/cuda/include",
            "/usr/local/cuda-13.0/bin/../targets/x86_64-linux/include",
            "/env/lib/python3.12/site-packages/nvidia/cu13/include",
        ] {
            let name = header_name(&format!("{folder}/new/header.h"));
            assert_eq!(name.as_deref(), Some("new/header.h"), "{folder}");
        }
    }

    #[test]
    fn a_readers_file_is_not_one() {
        for path in [
            "/home/ada/cuda-course/include/kernels.cuh",
            "/home/ada/cuda/include/cuda_utils.h",
            "/home/ada/project/include/cuda/reduce.cuh",
            "/home/ada/project/include/util/math_functions.hpp",
            "/home/ada/project/include/device_functions.h",
            "/home/ada/thrust/functors.h",
            "/home/ada/thrust/random/main.cu",
            "/home/ada/cub/block/sum.cuh",
            "/home/ada/cooperative_groups/tiles.cuh",
            "/usr/local/cuda/samples/common/include/helper_math.h",
            "/usr/local/cuda/include/cub/detail/../../../../mine.h",
            "größe/µ.cuh",
        ] {
            assert_eq!(header_name(path), None, "{path}");
        }
    }
}
