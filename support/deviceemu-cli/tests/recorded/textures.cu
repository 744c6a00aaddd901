// Arrays, texture objects and surface objects.
#include "say.h"

__global__ void fetch(cudaTextureObject_t texture, float *out) { out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x + 2); }
__global__ void sample(cudaTextureObject_t texture, float *out, float step) { out[threadIdx.x] = tex2D<float>(texture, threadIdx.x * step, step); }
__global__ void sample_3d(cudaTextureObject_t texture, float *out) { out[threadIdx.x] = tex3D<float>(texture, 0.5f, 1.5f, threadIdx.x * 0.5f); }
__global__ void sample_layer(cudaTextureObject_t texture, float *out) { out[threadIdx.x] = tex2DLayered<float>(texture, 1.5f, 0.5f, threadIdx.x % 2); }
__global__ void twice(cudaSurfaceObject_t surface) { surf2Dwrite(2 * surf2Dread<float>(surface, 4 * threadIdx.x, 1), surface, 4 * threadIdx.x, 1); }

cudaTextureObject_t texture_of(const cudaResourceDesc &resource, const cudaTextureDesc &sampler) {
    cudaTextureObject_t texture;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    return texture;
}

cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray, resource.res.array.array = array;
    return resource;
}

int main() {
    float host[16], back[16], *out = zeros<float>(4), *linear = zeros<float>(16);
    for (int i = 0; i < 16; i++) host[i] = i * i;
    cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(), read;
    cudaTextureDesc plain = {}, smooth = {}, wrapped = {}, bordered = {};
    plain.addressMode[0] = smooth.addressMode[0] = smooth.addressMode[2] = cudaAddressModeClamp;
    smooth.filterMode = cudaFilterModeLinear, wrapped.normalizedCoords = 1;
    bordered.addressMode[0] = bordered.addressMode[1] = cudaAddressModeBorder, bordered.borderColor[0] = -1;

    cudaResourceDesc resource = {};
    MUST(cudaMemcpy(linear, host, 64, cudaMemcpyHostToDevice));
    resource.resType = cudaResourceTypeLinear, resource.res.linear = {linear, floats, 64};
    fetch<<<1, 4>>>(texture_of(resource, plain), out);
    print("linear memory", out, 4);
    resource.resType = cudaResourceTypePitch2D, resource.res.pitch2D = {linear, floats, 4, 2, 32};
    sample<<<1, 4>>>(texture_of(resource, plain), out, 1.5f);
    print("pitched memory", out, 4);

    cudaArray_t array;
    cudaExtent extent;
    unsigned flags;
    SAY(cudaMallocArray(&array, &floats, 4, 4, cudaArraySurfaceLoadStore));
    SAY(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, cudaMemcpyHostToDevice));
    SAY(cudaArrayGetInfo(&read, &extent, &flags, array));
    printf("%d %d %d, %zu %zu %zu, %u\n", read.x, read.y, read.f, extent.width, extent.height, extent.depth, flags);
    sample<<<1, 4>>>(texture_of(resource_of(array), smooth), out, 0.75f);
    print("filtered", out, 4);
    sample<<<1, 4>>>(texture_of(resource_of(array), wrapped), out, 0.625f);
    print("wrapped", out, 4);
    sample<<<1, 4>>>(texture_of(resource_of(array), bordered), out, 2);
    print("bordered", out, 4);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    SAY(cudaMemcpyToArray(array, 8, 1, host, 36, cudaMemcpyHostToDevice));
    cudaSurfaceObject_t surface;
    resource = resource_of(array);
    SAY(cudaCreateSurfaceObject(&surface, &resource));
    twice<<<1, 4>>>(surface);
    SAY(cudaMemcpyFromArray(back, array, 0, 0, 64, cudaMemcpyDeviceToHost));
    print("written", back, 16);
    SAY(cudaMemcpy2DFromArray(back, 8, array, 4, 2, 8, 2, cudaMemcpyDeviceToHost));
    print("a corner", back, 4);
    SAY(cudaMemcpyToArray(array, 8, 3, host, 36, cudaMemcpyHostToDevice));
    SAY(cudaDestroySurfaceObject(surface));
    SAY(cudaFreeArray(array));

    for (unsigned layered : {0, cudaArrayLayered}) {
        cudaMemcpy3DParms copy = {};
        copy.extent = make_cudaExtent(4, 2, 2), copy.kind = cudaMemcpyHostToDevice;
        SAY(cudaMalloc3DArray(&copy.dstArray, &floats, copy.extent, layered));
        copy.srcPtr = make_cudaPitchedPtr(host, 16, 4, 2);
        SAY(cudaMemcpy3D(&copy));
        cudaTextureObject_t texture = texture_of(resource_of(copy.dstArray), smooth);
        (layered ? sample_layer : sample_3d)<<<1, 4>>>(texture, out);
        print(layered ? "layers" : "a volume", out, 4);
        SAY(cudaDestroyTextureObject(texture));
    }

    cudaChannelFormatDesc bytes = cudaCreateChannelDesc<unsigned char>(), three = {32, 32, 32, 0, cudaChannelFormatKindFloat};
    cudaTextureDesc scaled = plain;
    cudaTextureObject_t texture;
    unsigned char levels[4] = {0, 51, 102, 255};
    scaled.readMode = cudaReadModeNormalizedFloat;
    SAY(cudaMallocArray(&array, &three, 4));
    MUST(cudaMallocArray(&array, &bytes, 4, 1));
    MUST(cudaMemcpy2DToArray(array, 0, 0, levels, 4, 4, 1, cudaMemcpyHostToDevice));
    sample<<<1, 4>>>(texture_of(resource_of(array), scaled), out, 1);
    print("bytes as floats", out, 4);
    resource = resource_of(array);
    SAY(cudaCreateTextureObject(&texture, &resource, &smooth, nullptr));
    MUST(cudaMallocArray(&resource.res.array.array, &floats, 4));
    SAY(cudaCreateTextureObject(&texture, &resource, &scaled, nullptr));
}
