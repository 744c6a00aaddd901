struct Lamp {
    float power;
    float2 place;
    float glow;
};

extern "C" __global__ void shine(const Lamp *lamps, size_t n, float *out) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = lamps[i].power * (lamps[i].place.x - lamps[i].place.y) + lamps[i].glow;
}
