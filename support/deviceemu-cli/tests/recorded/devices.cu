// nvcc: -lcuda
// A device's properties, flags and limits; resetting it; and sharing it with the driver API.
#include "say.h"
#include <cuda.h>
#include <thread>

__device__ int counter = 1;
__global__ void count() { printf("counter %d\n", counter++); }

int attribute(cudaDeviceAttr which) {
    int value;
    MUST(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}
#define AGREE(field, which) SHOW(card.field == attribute(cudaDevAttr##which))

void properties() {
    cudaDeviceProp card;
    size_t free, total;
    int value;
    SAY(cudaGetDeviceProperties(&card, 0));
    SAY(cudaMemGetInfo(&free, &total));
    SHOW(card.totalGlobalMem == total && free <= total && strlen(card.name) > 0);
    SHOW(card.warpSize), SHOW(card.maxThreadsPerBlock), SHOW(card.maxThreadsDim[2]), SHOW(card.maxGridSize[1]);
    SHOW(card.sharedMemPerBlock), SHOW(card.totalConstMem), SHOW(card.textureAlignment);
    SHOW(card.canMapHostMemory), SHOW(card.unifiedAddressing), SHOW(card.cooperativeLaunch), SHOW(card.memoryPoolsSupported);
    AGREE(major, ComputeCapabilityMajor), AGREE(minor, ComputeCapabilityMinor);
    AGREE(multiProcessorCount, MultiProcessorCount), AGREE(maxTexture2DLinear[2], MaxTexture2DLinearPitch);
    AGREE(maxTexture3D[2], MaxTexture3DDepth), AGREE(maxSurface2D[1], MaxSurface2DHeight);
    AGREE(asyncEngineCount, AsyncEngineCount), AGREE(l2CacheSize, L2CacheSize), AGREE(memoryBusWidth, GlobalMemoryBusWidth);
    AGREE(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor), AGREE(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
    AGREE(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor), AGREE(managedMemory, ManagedMemory);
    AGREE(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin), AGREE(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    SAY(cudaGetDeviceProperties(&card, 99));
    SAY(cudaGetDeviceProperties(nullptr, 0));
    SAY(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)9999, 0));
    SAY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, -1));
    SAY(cudaChooseDevice(&value, &card));
    SHOW(value);
    SAY(cudaRuntimeGetVersion(&value));
    SHOW(value / 1000 == CUDART_VERSION / 1000);
    SAY(cudaDeviceCanAccessPeer(&value, 0, 0));
    SHOW(value);
    SAY(cudaDeviceEnablePeerAccess(0, 0));
    SAY(cudaDeviceEnablePeerAccess(99, 0));
}

int main() {
    unsigned flags;
    size_t limit;
    int device = -1;
    SAY(cudaGetDevice(&device));
    SHOW(device);
    SAY(cudaGetDeviceFlags(&flags));
    SHOW(flags);
    SAY(cudaSetDeviceFlags(cudaDeviceMapHost | cudaDeviceScheduleBlockingSync));
    SAY(cudaGetDeviceFlags(&flags));
    SHOW(flags);
    SAY(cudaSetDeviceFlags(0x1000));
    SAY(cudaSetDevice(-1));
    properties();
    SAY(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    SAY(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    SHOW(limit);
    SAY(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));

    count<<<1, 1>>>();
    std::thread([] { count<<<1, 1>>>(); }).join();
    SAY(cudaDeviceReset());
    count<<<1, 1>>>();
    SAY(cudaDeviceSynchronize());
    SAY(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    SHOW(limit);

    // A context that the driver makes current is the runtime's too, with its own variables.
    CUcontext own, current;
#if CUDA_VERSION >= 13000
    cuCtxCreate(&own, nullptr, 0, 0);
#else
    cuCtxCreate(&own, 0, 0);
#endif
    count<<<1, 1>>>();
    SAY(cudaDeviceSynchronize());
    cuCtxGetCurrent(&current);
    SHOW(current == own);
    SHOW(cuCtxDestroy(own));
    count<<<1, 1>>>();
    SAY(cudaDeviceSynchronize());
}
