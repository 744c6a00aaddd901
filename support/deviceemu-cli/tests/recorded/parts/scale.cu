__device__ int factor = 3;
__device__ int scaled(int value) { return value * factor; }

// The other file has a kernel of this name too.
static __global__ void child(int *values) { values[threadIdx.x] = scaled(values[threadIdx.x]); }
void scale_again(int *values) { child<<<1, 4>>>(values); }
