extern "C" __global__ void
merge(const float *tops, const float *sums, const float *mixes, float *out, int parts, int n) {
    // Your code goes here.
}
