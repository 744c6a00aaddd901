//! The driver's result codes.

use deviceemu_core::{Error, PtxCause};

macro_rules! statuses {
    ($($variant:ident = $code:literal, $name:literal, $meaning:literal;)* [$($other:literal: $other_name:ident)*]) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Status { $($variant = $code),* }

        /// A code's name and meaning, each ending in a zero.
        pub fn texts(code: u32) -> Option<[&'static str; 2]> {
            Some(match code {
                0 => ["CUDA_SUCCESS\0", "no error\0"],
                $($code => [concat!("CUDA_ERROR_", $name, "\0"), concat!($meaning, "\0")],)*
                $($other => [concat!("CUDA_ERROR_", stringify!($other_name), "\0"), "an error that only a real driver gives\0"],)*
                _ => return None,
            })
        }
    };
}

statuses! {
    InvalidValue = 1, "INVALID_VALUE", "an argument is not valid";
    OutOfMemory = 2, "OUT_OF_MEMORY", "out of memory";
    NotInitialized = 3, "NOT_INITIALIZED", "cuInit has not succeeded";
    NoDevice = 100, "NO_DEVICE", "there is no device";
    InvalidDevice = 101, "INVALID_DEVICE", "there is no device of that number";
    InvalidImage = 200, "INVALID_IMAGE", "the module is not PTX";
    InvalidContext = 201, "INVALID_CONTEXT", "no usable context is current";
    UnsupportedLimit = 215, "UNSUPPORTED_LIMIT", "there is no such limit";
    PeerAccessUnsupported = 217, "PEER_ACCESS_UNSUPPORTED", "these devices cannot be peers";
    InvalidPtx = 218, "INVALID_PTX", "the PTX is not valid";
    UnsupportedPtxVersion = 222, "UNSUPPORTED_PTX_VERSION", "the PTX is newer than the driver";
    FileNotFound = 301, "FILE_NOT_FOUND", "the file cannot be read";
    OperatingSystem = 304, "OPERATING_SYSTEM", "a call to the operating system failed";
    InvalidHandle = 400, "INVALID_HANDLE", "a handle is not valid here";
    IllegalState = 401, "ILLEGAL_STATE", "the call does not fit the stream's state";
    NotFound = 500, "NOT_FOUND", "the name or address is not known";
    NotReady = 600, "NOT_READY", "the work is not done yet";
    IllegalAddress = 700, "ILLEGAL_ADDRESS", "a kernel made an illegal memory access";
    LaunchTimeout = 702, "LAUNCH_TIMEOUT", "a kernel did not finish";
    PeerAccessAlreadyEnabled = 704, "PEER_ACCESS_ALREADY_ENABLED", "peer access is on already";
    PeerAccessNotEnabled = 705, "PEER_ACCESS_NOT_ENABLED", "peer access is not on";
    ContextIsDestroyed = 709, "CONTEXT_IS_DESTROYED", "the current context was destroyed";
    Assert = 710, "ASSERT", "an assertion failed in a kernel";
    HostMemoryAlreadyRegistered = 712, "HOST_MEMORY_ALREADY_REGISTERED", "the memory is pinned already";
    HostMemoryNotRegistered = 713, "HOST_MEMORY_NOT_REGISTERED", "the memory was not registered";
    MisalignedAddress = 716, "MISALIGNED_ADDRESS", "a kernel used a misaligned address";
    LaunchFailed = 719, "LAUNCH_FAILED", "a kernel failed";
    CooperativeLaunchTooLarge = 720, "COOPERATIVE_LAUNCH_TOO_LARGE", "the grid's blocks cannot all run at once";
    NotPermitted = 800, "NOT_PERMITTED", "the call is not allowed here";
    NotSupported = 801, "NOT_SUPPORTED", "the emulator does not support this";
    StreamCaptureUnsupported = 900, "STREAM_CAPTURE_UNSUPPORTED", "this cannot be done while capturing";
    StreamCaptureInvalidated = 901, "STREAM_CAPTURE_INVALIDATED", "an earlier error spoiled the capture";
    StreamCaptureMerge = 902, "STREAM_CAPTURE_MERGE", "two captures cannot be joined";
    StreamCaptureUnmatched = 903, "STREAM_CAPTURE_UNMATCHED", "the capture began in another stream";
    StreamCaptureUnjoined = 904, "STREAM_CAPTURE_UNJOINED", "a stream has not rejoined the capture";
    StreamCaptureIsolation = 905, "STREAM_CAPTURE_ISOLATION", "a capture cannot wait for work outside it";
    StreamCaptureImplicit = 906, "STREAM_CAPTURE_IMPLICIT", "the default stream would wait for a capture";
    CapturedEvent = 907, "CAPTURED_EVENT", "the event belongs to a capture";
    StreamCaptureWrongThread = 908, "STREAM_CAPTURE_WRONG_THREAD", "another thread began the capture";
    GraphExecUpdateFailure = 910, "GRAPH_EXEC_UPDATE_FAILURE", "the graph differs too much for an update";
    Unknown = 999, "UNKNOWN", "the emulator itself failed";
    // The codes that only a real driver gives.
    [
    4:DEINITIALIZED 5:PROFILER_DISABLED 6:PROFILER_NOT_INITIALIZED 7:PROFILER_ALREADY_STARTED
    8:PROFILER_ALREADY_STOPPED 34:STUB_LIBRARY 36:CALL_REQUIRES_NEWER_DRIVER
    46:DEVICE_UNAVAILABLE 102:DEVICE_NOT_LICENSED 202:CONTEXT_ALREADY_CURRENT 205:MAP_FAILED
    206:UNMAP_FAILED 207:ARRAY_IS_MAPPED 208:ALREADY_MAPPED 209:NO_BINARY_FOR_GPU
    210:ALREADY_ACQUIRED 211:NOT_MAPPED 212:NOT_MAPPED_AS_ARRAY 213:NOT_MAPPED_AS_POINTER
    214:ECC_UNCORRECTABLE 216:CONTEXT_ALREADY_IN_USE 219:INVALID_GRAPHICS_CONTEXT
    220:NVLINK_UNCORRECTABLE 221:JIT_COMPILER_NOT_FOUND 223:JIT_COMPILATION_DISABLED
    224:UNSUPPORTED_EXEC_AFFINITY 225:UNSUPPORTED_DEVSIDE_SYNC 226:CONTAINED 300:INVALID_SOURCE
    302:SHARED_OBJECT_SYMBOL_NOT_FOUND 303:SHARED_OBJECT_INIT_FAILED
    402:LOSSY_QUERY 701:LAUNCH_OUT_OF_RESOURCES 703:LAUNCH_INCOMPATIBLE_TEXTURING
    708:PRIMARY_CONTEXT_ACTIVE 711:TOO_MANY_PEERS 714:HARDWARE_STACK_ERROR
    715:ILLEGAL_INSTRUCTION 717:INVALID_ADDRESS_SPACE 718:INVALID_PC
    721:TENSOR_MEMORY_LEAK
    802:SYSTEM_NOT_READY 803:SYSTEM_DRIVER_MISMATCH 804:COMPAT_NOT_SUPPORTED_ON_DEVICE
    805:MPS_CONNECTION_FAILED 806:MPS_RPC_FAILURE 807:MPS_SERVER_NOT_READY
    808:MPS_MAX_CLIENTS_REACHED 809:MPS_MAX_CONNECTIONS_REACHED 810:MPS_CLIENT_TERMINATED
    811:CDP_NOT_SUPPORTED 812:CDP_VERSION_MISMATCH 909:TIMEOUT
    911:EXTERNAL_DEVICE 912:INVALID_CLUSTER_SIZE
    913:FUNCTION_NOT_LOADED 914:INVALID_RESOURCE_TYPE 915:INVALID_RESOURCE_CONFIGURATION
    916:KEY_ROTATION
    ]
}

/// A failed call, and what to tell the reader about it that the code cannot.
#[derive(Debug)]
pub struct Refusal {
    pub status: Status,
    pub reason: Option<String>,
}

pub type Result<T = ()> = std::result::Result<T, Refusal>;

impl Status {
    pub fn because(self, reason: impl ToString) -> Refusal {
        Refusal {
            status: self,
            reason: Some(reason.to_string()),
        }
    }

    /// Fails with this code unless `condition` holds.
    pub fn unless(self, condition: bool) -> Result {
        if condition {
            Ok(())
        } else {
            Err(self.into())
        }
    }
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self {
            status,
            reason: None,
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Ptx(error) => match error.cause {
                PtxCause::NotPtx => Status::InvalidImage,
                PtxCause::Invalid => Status::InvalidPtx,
                PtxCause::TooNew => Status::UnsupportedPtxVersion,
                PtxCause::Unsupported => Status::NotSupported,
            },
            Error::Link(_) => Status::InvalidPtx,
            Error::OutOfMemory(_) => Status::OutOfMemory,
            Error::NoKernel { .. } => Status::NotFound,
            Error::Unsupported { .. } => Status::NotSupported,
            _ => Status::InvalidValue,
        };
        status.because(error)
    }
}
