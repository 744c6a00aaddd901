// Calls before `main` and after it; and the order of the host's and the kernels' output.
#include "say.h"

__global__ void greet(int when) { printf("kernel %d\n", when); }

struct Buffer {
    int *memory;
    Buffer() { SAY(cudaMalloc(&memory, 4)); }
    ~Buffer() {
        SAY(cudaMemset(memory, 0, 4));
        SAY(cudaFree(memory));
    }
} buffer;

int main() {
    printf("host 1\n");
    greet<<<1, 1>>>(2);
    cudaDeviceSynchronize();
    printf("host 3\n");
    atexit([] {
        greet<<<1, 1>>>(4);
        SAY(cudaDeviceSynchronize());
    });
}
