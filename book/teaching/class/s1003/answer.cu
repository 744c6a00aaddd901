// Set out[i] to the mean of in[i - 1], in[i] and in[i + 1], for any grid.
// At each end, the missing neighbour counts as in[i] itself.
extern "C" __global__ void smooth(const float *in, size_t n, float *out) {
    // Your code goes here.
}
