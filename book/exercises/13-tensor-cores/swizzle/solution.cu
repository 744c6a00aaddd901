// nvrtc: -arch=compute_80
__device__ unsigned pack(float low, float high) {
    unsigned pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

__device__ void mma(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ void ldmatrix(unsigned (&pairs)[4], const unsigned *row) {
    unsigned address = __cvta_generic_to_shared(row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                 : "r"(address) : "memory");
}

// A tile has 16 rows of 16 pairs. This is the index of one pair.
__device__ int place(int row, int pair) {
    return row * 16 + (pair ^ row / 2 % 4 * 4);
}

extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ __align__(128) unsigned a_tile[16 * 16], b_tile[16 * 16];
    int lane = threadIdx.x, top = blockIdx.y * 16, left = blockIdx.x * 16;
    float sums[2][4] = {};
    for (int from = 0; from < k; from += 32) {
        for (int row = lane / 16, pair = lane % 16; row < 16; row += 2) {
            const float *x = &a[(top + row) * k + from + 2 * pair];
            const float *y = &b[(left + row) * k + from + 2 * pair];
            a_tile[place(row, pair)] = pack(x[0], x[1]);
            b_tile[place(row, pair)] = pack(y[0], y[1]);
        }
        __syncwarp();
        for (int step = 0; step < 2; step++) {
            int pair = 8 * step + lane / 16 * 4;
            unsigned from_a[4], from_b[4];
            ldmatrix(from_a, &a_tile[place(lane % 16, pair)]);
            ldmatrix(from_b, &b_tile[place(lane % 16, pair)]);
            mma(sums[0], from_a, from_b[0], from_b[2]);
            mma(sums[1], from_a, from_b[1], from_b[3]);
        }
        __syncwarp();
    }
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 4; i++)
            c[(top + lane / 4 + i / 2 * 8) * n + left + 8 * j + lane % 4 * 2 + i % 2] = sums[j][i];
}
