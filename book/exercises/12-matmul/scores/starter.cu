extern "C" __global__ void
scores(const float *a, const float *b, float *c, int m, int n, int k) {
    // Your code goes here.
}
