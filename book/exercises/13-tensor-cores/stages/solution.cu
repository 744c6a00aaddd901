// nvrtc: -arch=compute_80
__device__ void copy_async(float *to, const float *from) {
    unsigned cell = __cvta_generic_to_shared(to);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"(cell), "l"(from) : "memory");
}

__device__ void commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int N> __device__ void wait_for_all_but() {
    asm volatile("cp.async.wait_group %0;" :: "n"(N) : "memory");
}

extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tiles[2][16][16], b_tiles[2][16][16];
    int x = threadIdx.x, y = threadIdx.y, steps = k / 16;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    auto start_step = [&](int step) {
        if (step < steps) {
            copy_async(&a_tiles[step % 2][y][x], &a[row * k + 16 * step + x]);
            copy_async(&b_tiles[step % 2][y][x], &b[(16 * step + y) * n + col]);
        }
        commit();
    };

    float sum = 0;
    start_step(0);
    for (int step = 0; step < steps; step++) {
        start_step(step + 1);
        wait_for_all_but<1>();
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += a_tiles[step % 2][y][i] * b_tiles[step % 2][i][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}
