// Every thread applies each atomic operation once, each to a cell of its own.

// ANCHOR: multiply
// There is no atomic multiplication, but compare-and-swap can build any operation.
__device__ void atomic_multiply(unsigned *cell, unsigned factor) {
    unsigned found = 1, guess;
    do {
        guess = found;
        found = atomicCAS(cell, guess, guess * factor);
    } while (found != guess);
}
// ANCHOR_END: multiply

// ANCHOR: tour
extern "C" __global__ void tour(unsigned *cells) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&cells[0], i);
    atomicSub(&cells[1], i);
    atomicMin(&cells[2], 50 + i);
    atomicMax(&cells[3], 50 + i);
    atomicInc(&cells[4], 5);  // 0, 1, ... 5, then 0 again
    atomicDec(&cells[5], 5);  // 5, 4, ... 0, then 5 again
    atomicAnd(&cells[6], ~(1u << i));
    atomicOr(&cells[7], 1u << i);
    atomicXor(&cells[8], 3u << i);
    atomic_multiply(&cells[9], 3);

    // Each returns what the cell held before, so exactly one thread gets the 7.
    if (atomicExch(&cells[10], 42) == 7)
        atomicAdd(&cells[11], 1);
}
// ANCHOR_END: tour
