// Planted mistakes with barriers, warp masks and waiting. findings/kernels.rs explains the marks.
// Never run these on a GPU: several would hang it.
#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)
#define ALL 0xffffffffu

KERNEL(a_warp_goes_round_a_barrier, 1, 64, 64) {
    int x = in[threadIdx.x];
    if (threadIdx.x < 32) {  //~ divergent-barrier: skips it
        fresh[threadIdx.x] = x;
        __syncthreads();  //~ divergent-barrier
    }
    out[threadIdx.x] = x * 3;
}

KERNEL(some_lanes_go_round_a_barrier, 1, 32, 32) {
    int x = in[threadIdx.x];
    if (threadIdx.x % 2) {  //~ divergent-barrier: skips it
        fresh[threadIdx.x] = x;
        __syncthreads();  //~ divergent-barrier
    }
    out[threadIdx.x] = x * 3;
}

KERNEL(barrier_inside_the_reduction_step, 1, 64, 64) {
    __shared__ int sums[64];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    for (int step = blockDim.x / 2; step; step /= 2) {
        if (t < step) {  //~ divergent-barrier: skips it
            sums[t] += sums[t + step];
            __syncthreads();  //~ divergent-barrier
        }
    }
    if (t == 0) *out = sums[0];
}

KERNEL(a_barrier_in_each_branch, 1, 64, 64) {
    if (threadIdx.x < 32) {
        out[threadIdx.x] = 1;
        __syncthreads();  //~ divergent-barrier
        fresh[threadIdx.x] = n;
    } else {
        atomicAdd(&out[threadIdx.x], 2);
        __syncthreads();  //~ divergent-barrier
        atomicAdd(&out[threadIdx.x], 3);
    }
}

KERNEL(barrier_in_a_strided_loop, 1, 64, 100) {
    int sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {  //~ divergent-barrier: skips it
        sum += in[i];
        __syncthreads();  //~ divergent-barrier
    }
    out[threadIdx.x] = sum;
}

KERNEL(warps_loop_a_different_number_of_times, 1, 64, 64) {
    for (int k = 0; k <= threadIdx.x / 32; k++) {
        out[threadIdx.x] += k;
        __syncthreads();  //~ divergent-barrier
    }
    __syncthreads();  //~ divergent-barrier
    fresh[threadIdx.x] = 1;
}

KERNEL(full_mask_inside_a_guard, 1, 32, 20) {
    int x = 0;
    if (threadIdx.x < n) x = __shfl_down_sync(ALL, in[threadIdx.x], 1);  //~ warp-mask
    atomicAdd(out, x);
}

KERNEL(full_mask_vote_in_a_branch, 1, 32, 32) {
    unsigned votes = 0;
    if (threadIdx.x % 2) votes = __ballot_sync(ALL, in[threadIdx.x] > 100);  //~ warp-mask
    out[threadIdx.x] = votes;
}

KERNEL(shuffle_by_a_lane_outside_its_mask, 1, 32, 32) {
    out[threadIdx.x] = __shfl_xor_sync(0xffff, in[threadIdx.x], 1);  //~ warp-mask
}

KERNEL(vote_by_a_lane_outside_its_mask, 1, 32, 32) {
    out[threadIdx.x] = __any_sync(0xfffffff, in[threadIdx.x] > 100);  //~ warp-mask
}

KERNEL(masked_lanes_wait_at_a_barrier, 1, 64, 64) {
    int x = in[threadIdx.x];
    if (threadIdx.x < 16) x += __shfl_xor_sync(ALL, x, 1);  //~ warp-mask
    __syncthreads();
    out[threadIdx.x] = x;
}

KERNEL(a_flag_that_nobody_sets, 2, 32, 1) {
    while (atomicAdd(out, 0) == 0) {}  //~ hang
}

KERNEL(a_lock_that_is_never_released, 1, 64, 1) {
    while (atomicCAS(out, 0, 1) != 0) {}  //~ hang
}

KERNEL(waiting_for_a_warp_that_waits_at_a_barrier, 1, 64, 1) {
    if (threadIdx.x == 0)
        while (atomicAdd(out, 0) == 0) {}  //~ hang
    __syncthreads();                       //~ hang
    if (threadIdx.x == 32) atomicExch(out, 1);
}

KERNEL(an_unsigned_countdown, 1, 32, 32) {
    for (unsigned k = n; k >= 0; k--) out[threadIdx.x] += in[k % 32];  //~ hang
}

KERNEL(barrier_in_a_loop_that_ends_the_kernel, 1, 64, 100) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) {  //~ divergent-barrier: skips it
        out[i] = in[i];
        __syncthreads();  //~ divergent-barrier
    }
}

KERNEL(shuffle_from_a_lane_outside_the_mask, 1, 32, 32) {
    if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(0xffff, in[threadIdx.x], 20);  //~ warp-mask
}
