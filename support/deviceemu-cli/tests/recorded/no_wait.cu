// A program that ends without waiting for its kernel.
#include <cstdio>

__global__ void greet() { printf("from the kernel\n"); }

int main() {
    greet<<<1, 1>>>();
    printf("from the host\n");
}
