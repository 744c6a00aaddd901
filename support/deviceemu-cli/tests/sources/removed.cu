// What older tutorials use. It does not compile.
texture<float, 1> heat;

int main() {
    cudaDeviceProp card;
    cudaThreadSynchronize();
    cudaMemPrefetchAsync(&card, 4, 0, 0);
    return card.deviceOverlap + card.clockRate;
}
