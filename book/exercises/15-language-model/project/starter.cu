extern "C" __global__ void
project(const float *weights, const float *x, float *y, int rows, int cols) {
    // Your code goes here.
}
