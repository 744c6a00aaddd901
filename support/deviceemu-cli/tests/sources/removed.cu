// What older tutorials use. It does not compile.
texture<float, 1> heat;

__global__ void sum(int *out) { *out = __shfl_down(*out, 1); }

int main() {
    cudaDeviceProp card;
    cudaThreadSynchronize();
    cudaMemPrefetchAsync(&card, 4, 0, 0);
    return card.deviceOverlap + card.clockRate;
}
