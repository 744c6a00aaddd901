extern "C" __global__ void largest(const float *matrix, size_t columns, float *out) {
    // Your code goes here.
}
