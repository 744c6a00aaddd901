#include <cstdio>
#include <mma.h>
using namespace nvcuda::wmma;

// One warp multiplies two matrices of 16 × 16.
__global__ void one_tile(const half *a, const half *b, float *c) {
    fragment<matrix_a, 16, 16, 16, half, row_major> from_a;
    fragment<matrix_b, 16, 16, 16, half, row_major> from_b;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    load_matrix_sync(from_a, a, 16);
    load_matrix_sync(from_b, b, 16);
    mma_sync(sums, from_a, from_b, sums);
    store_matrix_sync(c, sums, 16, mem_row_major);
}

int main() {
    half values[256], *a;
    float first, *c;
    for (half &value : values)
        value = 0.5f;
    cudaMalloc(&a, sizeof values);
    cudaMalloc(&c, 256 * sizeof(float));
    cudaMemcpy(a, values, sizeof values, cudaMemcpyHostToDevice);
    one_tile<<<1, 32>>>(a, a, c);
    if (cudaMemcpy(&first, c, sizeof first, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    printf("16 terms of 0.5 × 0.5 come to %g\n", first);
    cudaFree(a);
    cudaFree(c);
}
