#include <cstdio>

__global__ void square(int *numbers, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) numbers[i] = i * i;
}

int main() {
    const int n = 1000;
    int host[n], *device;
    cudaMalloc(&device, sizeof host);
    square<<<(n + 255) / 256, 256>>>(device, n);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d squared is %d\n", n - 1, host[n - 1]);
    cudaFree(device);
}
