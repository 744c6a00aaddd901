extern "C" __global__ void coalesce(const float *matrix, const float *factors, float *scaled,
                                    size_t rows, size_t columns) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t threads = (size_t)gridDim.x * blockDim.x;
    for (size_t row = first; row < rows; row += threads) {
        for (size_t column = 0; column < columns; column++) {
            size_t i = row * columns + column;
            scaled[i] = matrix[i] * factors[row];
        }
    }
}
