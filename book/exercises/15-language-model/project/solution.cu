extern "C" __global__ void
project(const float *weights, const float *x, float *y, int rows, int cols) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int col = lane; col < cols; col += 32)
        sum += weights[row * cols + col] * x[col];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, distance);
    if (lane == 0)
        y[row] += fmaxf(sum, 0.0f);
}
