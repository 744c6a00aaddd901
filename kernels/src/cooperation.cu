// Chapter 4's small demonstrations. Each runs as one block.

// ANCHOR: spaces
__device__ int scale = 10;                    // global: one for the whole module

extern "C" __global__ void spaces(const int *picks, int *out) {   // global: from the host
    __shared__ int board[8];                  // shared: one for each block
    int t = threadIdx.x;                      // a register: one for each thread
    int multiples[16];                        // local: one for each thread

    for (int k = 0; k < 16; k++)
        multiples[k] = k * t;
    board[t] = multiples[picks[t]];
    __syncthreads();
    out[t] = scale * board[7 - t];
}
// ANCHOR_END: spaces

// ANCHOR: votes
extern "C" __global__ void votes(unsigned limit, int *answers) {
    bool below = threadIdx.x < limit;
    int count = __syncthreads_count(below);
    bool all = __syncthreads_and(below);
    bool any = __syncthreads_or(below);
    // Every thread has the same three answers. One is enough to report them.
    if (threadIdx.x == 0) {
        answers[0] = count;
        answers[1] = all;
        answers[2] = any;
    }
}
// ANCHOR_END: votes
