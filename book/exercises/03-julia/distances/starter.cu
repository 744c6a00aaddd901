extern "C" __global__ void distances(float *pixels, int width, int height, float cx, float cy) {
    // Your code goes here.
}
