extern "C" __global__ void cube(const float *input, float *output) {
    float x = input[threadIdx.x];
    output[threadIdx.x] = x * x * x;
}
