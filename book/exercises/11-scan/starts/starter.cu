extern "C" __global__ void starts(const unsigned *lengths, size_t columns, unsigned *out) {
    // Your code goes here.
}
