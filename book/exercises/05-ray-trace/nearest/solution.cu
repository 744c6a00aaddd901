struct Beacon {
    float x, y;
    unsigned label;
};

__constant__ Beacon beacons[100];

extern "C" __global__ void nearest(const float2 *points, size_t n, unsigned count,
                                   unsigned *labels) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += (size_t)gridDim.x * blockDim.x) {
        float2 point = points[i];
        float least = 3e38f;
        unsigned label = 0;
        for (unsigned b = 0; b < count; b++) {
            Beacon beacon = beacons[b];
            float dx = beacon.x - point.x, dy = beacon.y - point.y;
            float squared = dx * dx + dy * dy;
            if (squared < least) {
                least = squared;
                label = beacon.label;
            }
        }
        labels[i] = label;
    }
}
