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

extern "C" __global__ void
product(const float *a, const float *b, float *c, int m, int n, int k) {
    int top = blockIdx.y * 16, left = blockIdx.x * 8;
    int y = threadIdx.x / 4, x = threadIdx.x % 4 * 2;
    auto of_a = [&](int row, int term) {
        return pack(a[row * k + term], a[row * k + term + 1]);
    };
    auto of_b = [&](int term, int column) {
        return pack(b[term * n + column], b[(term + 1) * n + column]);
    };

    float sums[4] = {};
    for (int from = 0; from < k; from += 16) {
        int row = top + y, term = from + x;
        unsigned from_a[4] = {of_a(row, term), of_a(row + 8, term),
                              of_a(row, term + 8), of_a(row + 8, term + 8)};
        mma(sums, from_a, of_b(term, left + y), of_b(term + 8, left + y));
    }
    for (int i = 0; i < 4; i++)
        c[(top + y + i / 2 * 8) * n + left + x + i % 2] = sums[i];
}
