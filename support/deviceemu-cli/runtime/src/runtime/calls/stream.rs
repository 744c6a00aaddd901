//! Streams and events, which are the driver's own.

use crate::runtime::context::in_context;
use crate::runtime::driver::*;

calls! { in_context:
    cudaStreamCreate(out: Out<u64>) => cuStreamCreate(out, 0);
    cudaStreamCreateWithFlags(out: Out<u64>, flags: u32) => cuStreamCreate(out, flags);
    cudaStreamCreateWithPriority(out: Out<u64>, flags: u32, priority: i32) => cuStreamCreateWithPriority(out, flags, priority);
    cudaStreamDestroy(stream: u64) => cuStreamDestroy_v2(stream);
    cudaStreamGetFlags(stream: u64, out: Out<u32>) [ptsz] => cuStreamGetFlags(stream, out);
    cudaStreamGetPriority(stream: u64, out: Out<i32>) [ptsz] => cuStreamGetPriority(stream, out);
    cudaStreamGetId(stream: u64, out: Out<u64>) [ptsz] => cuStreamGetId(stream, out);
    cudaStreamGetDevice(stream: u64, out: Out<i32>) [ptsz] => cuStreamGetDevice(stream, out);
    cudaStreamGetAttribute(stream: u64, attribute: u32, out: Out<[u8; 32]>) [ptsz] => cuStreamGetAttribute(stream, attribute, out);
    cudaStreamSetAttribute(stream: u64, attribute: u32, value: In<[u8; 32]>) [ptsz] => cuStreamSetAttribute(stream, attribute, value);
    cudaStreamCopyAttributes(to: u64, from: u64) [ptsz] => cuStreamCopyAttributes(to, from);
    cudaStreamAddCallback(stream: u64, function: HostFunction, data: u64, flags: u32) [ptsz] => cuStreamAddCallback(stream, function, data, flags);
    cudaStreamQuery(stream: u64) [ptsz] => cuStreamQuery(stream);
    cudaStreamSynchronize(stream: u64) [ptsz] => cuStreamSynchronize(stream);
    cudaStreamWaitEvent(stream: u64, event: u64, flags: u32) [ptsz] => cuStreamWaitEvent(stream, event, flags);
    cudaLaunchHostFunc(stream: u64, function: HostFunction, data: u64) [ptsz] => cuLaunchHostFunc(stream, function, data);

    cudaEventCreate(out: Out<u64>) => cuEventCreate(out, 0);
    cudaEventCreateWithFlags(out: Out<u64>, flags: u32) => cuEventCreate(out, flags);
    cudaEventDestroy(event: u64) => cuEventDestroy_v2(event);
    cudaEventRecord(event: u64, stream: u64) [ptsz] => cuEventRecord(event, stream);
    cudaEventRecordWithFlags(event: u64, stream: u64, flags: u32) [ptsz] => cuEventRecordWithFlags(event, stream, flags);
    cudaEventQuery(event: u64) => cuEventQuery(event);
    cudaEventSynchronize(event: u64) => cuEventSynchronize(event);
    cudaEventElapsedTime(out: Out<f32>, start: u64, end: u64) => cuEventElapsedTime(out, start, end);
    cudaEventElapsedTime_v2(out: Out<f32>, start: u64, end: u64) => cuEventElapsedTime_v2(out, start, end);
}
