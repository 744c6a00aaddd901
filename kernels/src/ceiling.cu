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
