// A failed assertion is an error that a program may expect.
#include "say.h"
#include <cassert>

__global__ void check(int n) { assert(n > 0); }

int main() {
    check<<<1, 1>>>(1);
    SAY(cudaDeviceSynchronize());
    check<<<1, 1>>>(0);
    SAY(cudaDeviceSynchronize());
    SAY(cudaDeviceSynchronize());
}
