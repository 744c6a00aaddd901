extern "C" __global__ void reverse(const float *input, float *output) {
    // Your code goes here.
}
