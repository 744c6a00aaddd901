// A kernel that launches a kernel. Its PTX loads only after linking with libcudadevrt.a.

// ANCHOR: kernels
// nvrtc: -rdc=true

extern "C" __global__ void child(unsigned *data, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] *= 2;
}

// Launch this with one thread: every thread that gets here starts a grid of its own.
extern "C" __global__ void parent(unsigned *data, size_t n, unsigned threads, int *status) {
    if (n > 0)
        child<<<(n + threads - 1) / threads, threads>>>(data, n);
    *status = cudaGetLastError();
}
// ANCHOR_END: kernels
