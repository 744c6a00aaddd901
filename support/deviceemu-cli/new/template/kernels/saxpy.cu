#include "grid.cuh"

// y = a * x + y, with a thread for each of the n elements.
extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
    int i = thread_index();
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}
