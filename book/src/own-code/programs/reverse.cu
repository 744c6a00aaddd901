#include <cstdio>

// ANCHOR: kernel
__global__ void reverse(int *numbers, int n) {
    __shared__ int copy[256];
    copy[threadIdx.x] = numbers[threadIdx.x];
    numbers[threadIdx.x] = copy[n - 1 - threadIdx.x];
}
// ANCHOR_END: kernel

int main() {
    const int n = 100;
    int host[n], *device;
    for (int i = 0; i < n; i++) host[i] = i;
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    reverse<<<1, 128>>>(device, n);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d, %d, ..., %d\n", host[0], host[1], host[n - 1]);
}
