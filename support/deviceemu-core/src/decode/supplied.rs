//! The functions that the driver and the device runtime supply to kernels.

/// What one of them does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Print,
    Assert,
    Malloc,
    Free,
    Runtime(RuntimeCall),
}

/// A call of the device runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuntimeCall {
    /// A buffer for a launch's arguments, and then the launch, which is told its kernel and shape.
    Buffer,
    Launch,
    /// The same, as `<<<…>>>` does it: the first of the two is told.
    ShapedBuffer,
    ShapedLaunch,
    TakeError,
    PeekError,
    ErrorName,
    ErrorString,
    Device,
    Malloc,
    Free,
    CreateStream,
    CreateEvent,
    Destroy,
    Record,
    Wait,
    Copy,
    Fill,
}

/// Each with the number of its parameters.
const DRIVER: &[(&str, usize, Service)] = &[
    ("vprintf", 2, Service::Print),
    ("__assertfail", 5, Service::Assert),
    ("malloc", 1, Service::Malloc),
    ("__cuda_syscall_aligned_malloc", 2, Service::Malloc),
    ("free", 1, Service::Free),
];

/// The same, without the prefix.
const RUNTIME: &[(&str, usize, RuntimeCall)] = &[
    ("GetParameterBuffer", 2, RuntimeCall::Buffer),
    ("LaunchDevice", 6, RuntimeCall::Launch),
    ("GetParameterBufferV2", 4, RuntimeCall::ShapedBuffer),
    ("LaunchDeviceV2", 2, RuntimeCall::ShapedLaunch),
    ("GetLastError", 0, RuntimeCall::TakeError),
    ("PeekAtLastError", 0, RuntimeCall::PeekError),
    ("GetErrorName", 1, RuntimeCall::ErrorName),
    ("GetErrorString", 1, RuntimeCall::ErrorString),
    ("GetDevice", 1, RuntimeCall::Device),
    ("Malloc", 2, RuntimeCall::Malloc),
    ("Free", 1, RuntimeCall::Free),
    ("StreamCreateWithFlags", 2, RuntimeCall::CreateStream),
    ("EventCreateWithFlags", 2, RuntimeCall::CreateEvent),
    ("StreamDestroy", 1, RuntimeCall::Destroy),
    ("EventDestroy", 1, RuntimeCall::Destroy),
    ("EventRecord", 2, RuntimeCall::Record),
    ("EventRecordWithFlags", 3, RuntimeCall::Record),
    ("StreamWaitEvent", 3, RuntimeCall::Wait),
    ("MemcpyAsync", 5, RuntimeCall::Copy),
    ("MemsetAsync", 4, RuntimeCall::Fill),
];

/// Ends the name of a call in which the null stream is the thread's own.
pub const PER_THREAD: &str = "_ptsz";

fn in_runtime(name: &str) -> Option<&str> {
    let call = name
        .strip_prefix("__cudaCDP2")
        .or(name.strip_prefix("cuda"))?;
    call.starts_with(char::is_uppercase)
        .then(|| call.trim_end_matches(PER_THREAD))
}

/// What a call of `name` with so many `arguments` does, if the emulator has it.
pub fn service(name: &str, arguments: usize) -> Option<Service> {
    match in_runtime(name) {
        Some(name) => RUNTIME
            .iter()
            .find(|it| (it.0, it.1) == (name, arguments))
            .map(|it| Service::Runtime(it.2)),
        None => DRIVER
            .iter()
            .find(|it| (it.0, it.1) == (name, arguments))
            .map(|it| it.2),
    }
}

/// Whether no module need define it. If the emulator lacks it, only a kernel that calls it fails.
pub fn is_supplied(name: &str) -> bool {
    in_runtime(name).is_some()
        || name == "__cxa_pure_virtual"
        || DRIVER.iter().any(|it| it.0 == name)
}
