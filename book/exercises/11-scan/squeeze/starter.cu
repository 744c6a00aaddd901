extern "C" __global__ void squeeze(const unsigned *values, size_t columns, unsigned *kept,
                                   unsigned *counts) {
    // Your code goes here.
}
