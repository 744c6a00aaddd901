// The benchmark's yardstick: reads memory as fast as it can, and does next to nothing with it.
extern "C" __global__ void read_all(const uint4 *__restrict__ data, size_t n, unsigned *sink) {
    size_t stride = (size_t)gridDim.x * blockDim.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned mixed = 0;
    for (; i + stride < n; i += 2 * stride) {
        uint4 a = data[i], b = data[i + stride];
        mixed ^= a.x ^ a.y ^ a.z ^ a.w ^ b.x ^ b.y ^ b.z ^ b.w;
    }
    if (i < n)
        mixed ^= data[i].x ^ data[i].y ^ data[i].z ^ data[i].w;
    // This almost never happens, but the compiler cannot know that, and so keeps the loads.
    if (mixed == 0x5eed5eed)
        atomicAdd(sink, 1);
}

// The other yardstick: multiplies and adds as fast as it can, 512 operations in each turn, and
// touches no memory. Eight sums that don't depend on each other keep the arithmetic units busy.
extern "C" __global__ void multiply_all(float factor, float term, unsigned turns, unsigned *sink) {
    float sums[8], total = 0;
    for (int i = 0; i < 8; i++)
        sums[i] = threadIdx.x + i;
    for (unsigned turn = 0; turn < turns; turn++)
#pragma unroll
        for (int i = 0; i < 256; i++)
            sums[i % 8] = sums[i % 8] * factor + term;
    for (int i = 0; i < 8; i++)
        total += sums[i];
    if (total < 0)
        atomicAdd(sink, 1);
}

// A third: 64 exponentials in each turn. They have units of their own, which are far fewer.
extern "C" __global__ void
exponentiate_all(float factor, float term, unsigned turns, unsigned *sink) {
    float powers[4];
    for (int i = 0; i < 4; i++)
        powers[i] = threadIdx.x + i;
    for (unsigned turn = 0; turn < turns; turn++)
#pragma unroll
        for (int i = 0; i < 64; i++)
            asm volatile("ex2.approx.ftz.f32 %0, %1;"
                         : "=f"(powers[i % 4]) : "f"(term - factor * powers[i % 4]));
    if (powers[0] + powers[1] + powers[2] + powers[3] < 0)
        atomicAdd(sink, 1);
}
