extern "C" __global__ void neighbours(const float *before, float *after, int width, int height,
                                      size_t pitch_in_bytes) {
    // Your code goes here.
}
