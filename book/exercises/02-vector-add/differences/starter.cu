extern "C" __global__ void differences(const float *x, float *steps, size_t n) {
    // Your code goes here.
}
