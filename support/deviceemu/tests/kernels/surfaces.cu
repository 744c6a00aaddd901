// Kernels on a surface of 64 integers, for tests in which the host chooses the mistake.
#define KERNEL extern "C" __global__ void

KERNEL paint(cudaSurfaceObject_t surface, int step) {
    surf1Dwrite((int)threadIdx.x, surface, step * threadIdx.x);  // paint's store
}

// With `waits`, each thread has written its own element before another reads it.
KERNEL mirror(cudaSurfaceObject_t surface, int* out, int waits) {
    surf1Dwrite((int)threadIdx.x, surface, 4 * threadIdx.x);  // mirror's store
    if (waits) __syncthreads();
    out[threadIdx.x] = surf1Dread<int>(surface, 4 * (63 - threadIdx.x));  // mirror's load
}

KERNEL look_up(cudaSurfaceObject_t surface, int* out) {
    int index = surf1Dread<int>(surface, 4 * threadIdx.x, cudaBoundaryModeZero);  // look_up's load
    out[index & 63] = 1;
}
