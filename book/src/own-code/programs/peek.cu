#include <cstdio>

__global__ void answer(int *out) { *out = 42; }

int main() {
    int *device;
    cudaMalloc(&device, sizeof(int));
    answer<<<1, 1>>>(device);
    cudaDeviceSynchronize();
    printf("%d\n", *device);
}
