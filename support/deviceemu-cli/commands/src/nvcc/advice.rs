//! What to do about the errors that readers most often get from nvcc.

/// One of NVIDIA's libraries that comes as machine code.
pub struct Library {
    name: &'static str,
    /// As in `-lcublas`.
    pub file: &'static str,
    /// How the names of its headers and its functions start.
    prefixes: &'static [&'static str],
    instead: &'static str,
}

const fn library(
    name: &'static str,
    file: &'static str,
    prefixes: &'static [&'static str],
    instead: &'static str,
) -> Library {
    Library {
        name,
        file,
        prefixes,
        instead,
    }
}

const ON_THE_HOST: &str = "do that step in a kernel of your own or on the host";
pub const BINARY_LIBRARIES: [Library; 11] = [
    library("cuBLAS", "cublas", &["cublas"], ON_THE_HOST),
    library("cuBLASLt", "cublasLt", &[], ON_THE_HOST),
    library("cuFFT", "cufft", &["cufft"], ON_THE_HOST),
    library(
        "cuRAND",
        "curand",
        &["curand"],
        "use `thrust/random.h`, or the host's `<random>`",
    ),
    library("cuSPARSE", "cusparse", &["cusparse"], ON_THE_HOST),
    library("cuSOLVER", "cusolver", &["cusolver"], ON_THE_HOST),
    library("cuDNN", "cudnn", &["cudnn"], ON_THE_HOST),
    library("NPP", "nppc", &["npp"], ON_THE_HOST),
    library("nvJPEG", "nvjpeg", &["nvjpeg"], ON_THE_HOST),
    library(
        "NCCL",
        "nccl",
        &["nccl"],
        "copy between devices with `cudaMemcpyPeer`",
    ),
    library(
        "NVTX",
        "nvToolsExt",
        &["nvtx", "nvToolsExt"],
        "take its marks out",
    ),
];

/// Names that CUDA has dropped, and what took their place.
const REMOVED: &[(&[&str], &str)] = &[
    (
        &["texture is not a template", "cudaBindTexture", "cudaBindTexture2D", "cudaBindTextureToArray", "cudaUnbindTexture"],
        "CUDA 12 removed texture references: make a texture object with `cudaCreateTextureObject`, and pass it to the kernel",
    ),
    (
        &["surface is not a template", "cudaBindSurfaceToArray"],
        "CUDA 12 removed surface references: make a surface object with `cudaCreateSurfaceObject`, and pass it to the kernel",
    ),
    (&["cudaThreadSynchronize"], "CUDA 13 removed `cudaThreadSynchronize`: call `cudaDeviceSynchronize`"),
    (&["cudaThreadExit"], "CUDA 13 removed `cudaThreadExit`: call `cudaDeviceReset`"),
    (
        &["cudaThreadSetLimit", "cudaThreadGetLimit", "cudaThreadSetCacheConfig", "cudaThreadGetCacheConfig"],
        "CUDA 13 removed the calls that start with `cudaThread`: the same names start with `cudaDevice` now",
    ),
    (&["deviceOverlap"], "CUDA 13 removed `deviceOverlap`: test `asyncEngineCount > 0`"),
    (
        &["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__any", "__all", "__ballot", "without '.sync'"],
        "warp functions take a mask since Volta: `__shfl_down(x, 1)` is now `__shfl_down_sync(0xffffffff, x, 1)`, and likewise the others",
    ),
    (
        &["\"int\" to \"cudaMemLocation\""],
        "CUDA 13 takes a place for a device's number: `cudaMemPrefetchAsync(p, bytes, {cudaMemLocationTypeDevice, device}, 0)`, and likewise `cudaMemAdvise`",
    ),
    (
        &["function(\"cudaDeviceSynchronize\")"],
        "CUDA 12 removed `cudaDeviceSynchronize` in kernels: launch what must follow a child into `cudaStreamTailLaunch`",
    ),
    (
        &["cutil.h", "cutil_inline.h"],
        "`cutil` left NVIDIA's samples with CUDA 5: check each call's result yourself, and print `cudaGetErrorString`",
    ),
];

/// The fields that CUDA 13 took out of `cudaDeviceProp`, and the attribute for each.
const REMOVED_FIELDS: [(&str, &str); 6] = [
    ("clockRate", "ClockRate"),
    ("memoryClockRate", "MemoryClockRate"),
    ("computeMode", "ComputeMode"),
    ("kernelExecTimeoutEnabled", "KernelExecTimeout"),
    ("maxTexture1DLinear", "MaxTexture1DLinearWidth"),
    (
        "singleToDoublePrecisionPerfRatio",
        "SingleToDoublePrecisionPerfRatio",
    ),
];

/// These are named like a binary library, and need none.
const HEADERS_ALONE: [&str; 2] = ["curand_kernel.h", "nvtx3/"];

/// What a machine or a command may lack, by any part of the error.
const MISSING: &[(&[&str], &str)] = &[
    (
        &["host compiler properties", "cc1plus'", "cc1plus\u{2019}", "g++: not found", "g++: No such file", "gcc: No such file"],
        "nvcc needs a C++ compiler for the host, and there is none: install g++, as with `sudo apt install g++`",
    ),
    (
        &["unsupported GNU version", "unsupported clang version"],
        "this nvcc does not know the host's compiler: install an older g++ and name it, as with `-ccbin g++-13`",
    ),
    (
        &["GL/", "GLFW/", "GLES", "reference to `gl", "-lGL", "-lglut"],
        "this program opens a window with OpenGL, which is missing or not linked. Install it (`sudo apt install freeglut3-dev`) \
         and add `-lglut -lGL`, or save the picture to a file instead. The emulator cannot share buffers with OpenGL",
    ),
    (
        &["helper_cuda.h", "helper_functions.h", "helper_math.h"],
        "that header comes with NVIDIA's samples: add their `Common` folder with `-I`",
    ),
    (
        &["requires separate compilation mode", "Unresolved extern function"],
        "a kernel that launches another, or calls a function in another file, needs `-rdc=true`",
    ),
    (
        &["__global__' does not name a type", "__global__\u{2019} does not name a type"],
        "only a file that ends in `.cu` can hold a kernel: rename it, or add `-x cu`",
    ),
    (
        &HEADERS_ALONE,
        "that header is only in NVIDIA's whole toolkit: install one, or add a copy's folder with `-I`",
    ),
    (
        &["nvrtc.h", "-lnvrtc"],
        "this program links NVRTC, whose header and library need NVIDIA's whole toolkit: install that, or compile the kernel with nvcc",
    ),
];

/// A line of advice for each thing that the messages of a failed build show.
pub fn on(messages: &str) -> Vec<String> {
    // Compilers quote the source, indented, and a name there is not what the error is about.
    let is_message = |line: &&str| !line.starts_with(' ') && !line.contains("warning");
    let errors: Vec<&str> = messages.lines().filter(is_message).collect();
    let names = |name: &str| errors.iter().any(|line| has_word(line, name));
    let mut advice = Vec::new();

    let removed = REMOVED
        .iter()
        .filter(|(signs, _)| signs.iter().any(|sign| names(sign)));
    advice.extend(removed.map(|(_, line)| line.to_string()));
    for (field, attribute) in REMOVED_FIELDS.into_iter().filter(|(field, _)| names(field)) {
        advice.push(format!(
            "CUDA 13 removed `{field}`: call `cudaDeviceGetAttribute(&value, cudaDevAttr{attribute}, device)`"
        ));
    }
    for Library {
        name,
        prefixes,
        instead,
        ..
    } in &BINARY_LIBRARIES
    {
        let lacks = |prefix: &&str| errors.iter().any(|line| lacks(line, prefix));
        if prefixes.iter().any(lacks) {
            advice.push(format!(
                "{name} is a binary library, which the emulator cannot run: {instead}, or use a real GPU and NVIDIA's toolkit"
            ));
        }
    }
    let shows = |sign: &&str| errors.iter().any(|line| line.contains(sign));
    let missing = MISSING.iter().filter(|(signs, _)| signs.iter().any(shows));
    advice.extend(missing.map(|(_, line)| line.to_string()));
    advice
}

/// Whether `word` stands in `line`, and is not just part of a longer name.
fn has_word(line: &str, word: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(word).any(|(at, _)| {
        !line[..at].ends_with(is_in_name) && !line[at + word.len()..].starts_with(is_in_name)
    })
}

/// Whether `line` misses a header, a function or a library whose name starts with `prefix`.
fn lacks(line: &str, prefix: &str) -> bool {
    let leads = [
        "fatal error: ",
        "fatal error: '",
        "reference to `",
        "cannot find -l",
    ];
    !HEADERS_ALONE.iter().any(|header| line.contains(header))
        && leads
            .iter()
            .any(|lead| line.contains(&format!("{lead}{prefix}")))
}
