extern "C" __global__ void reverse(const float *input, float *output) {
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned length = gridDim.x * blockDim.x;
    output[length - 1 - id] = input[id];
}
