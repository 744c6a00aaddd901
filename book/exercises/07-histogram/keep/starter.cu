extern "C" __global__ void keep(const unsigned *values, size_t n, unsigned limit, unsigned *kept,
                                unsigned *count) {
    // Your code goes here.
}
