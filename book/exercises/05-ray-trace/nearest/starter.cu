// Declare the struct and the array here.

extern "C" __global__ void nearest(const float2 *points, size_t n, unsigned count,
                                   unsigned *labels) {
    // Your code goes here.
}
