// Both kinds of managed memory. With an argument, it goes on to a second device.
#include <cstdio>

__managed__ int total = 5;
__global__ void add(int *more) { atomicAdd(&total, 1), atomicAdd(more, 2); }

int main(int argc, char **) {
    int *more, copy;
    cudaMallocManaged(&more, 4);
    total += 10, *more = 100;
    cudaMemPrefetchAsync(more, 4, {cudaMemLocationTypeDevice, 0}, 0);
    if (argc > 1) cudaSetDevice(1);
    add<<<2, 3>>>(more);
    cudaDeviceSynchronize();
    cudaMemcpyFromSymbol(&copy, total, 4);
    printf("%d %d %d\n", total, copy, *more);
}
