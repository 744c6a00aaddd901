// Planted mistakes with addresses and unwritten memory. findings/kernels.rs explains the marks.
#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)

KERNEL(store_without_a_guard, 4, 256, 1000) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i;  //~ out-of-bounds: 4000
}

KERNEL(load_without_a_guard, 4, 256, 1000) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int x = in[i];  //~ out-of-bounds
    atomicAdd(out, x);
}

KERNEL(guard_off_by_one, 5, 256, 1024) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n) out[i] = i;  //~ out-of-bounds: 4096
}

KERNEL(left_of_the_first, 1, 64, 64) {
    int i = threadIdx.x;
    out[i] = in[i - 1];  //~ out-of-bounds
}

KERNEL(wide_load_over_the_end, 1, 16, 62) {
    int4 v = ((const int4*)in)[threadIdx.x];  //~ out-of-bounds
    out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

KERNEL(signed_byte_in_global, 1, 256, 256) {
    signed char byte = in[threadIdx.x];
    atomicAdd(&out[byte], 1);  //~ out-of-bounds
}

KERNEL(signed_byte_in_shared, 1, 256, 256) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    signed char byte = in[threadIdx.x];
    atomicAdd(&bins[byte], 1);  //~ out-of-bounds
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

KERNEL(dynamic_size_left_at_zero, 1, 64, 64) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = in[threadIdx.x];  //~ out-of-bounds: shared_mem_bytes
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  //~ out-of-bounds: shared_mem_bytes
}

KERNEL(dynamic_size_in_elements, 1, 64, 64, 64) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = in[threadIdx.x];  //~ out-of-bounds: shared_mem_bytes
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];  //~ out-of-bounds: shared_mem_bytes
}

KERNEL(into_the_next_shared_array, 1, 64, 64) {
    __shared__ int first[64], second[64];
    int t = threadIdx.x;
    first[t] = in[t];
    second[t] = t;
    __syncthreads();
    int right = first[t + 1];  //~ out-of-bounds
    out[t] = right + second[63 - t];
}

KERNEL(into_the_previous_shared_array, 1, 64, 64) {
    __shared__ int first[64], second[64];
    int t = threadIdx.x;
    first[t] = in[t];
    second[t] = t;
    __syncthreads();
    int left = second[t - 1];  //~ out-of-bounds
    out[t] = left + first[63 - t];
}

__constant__ int weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__device__ int totals[8];

KERNEL(past_a_constant_table, 1, 9, 9) {
    out[threadIdx.x] = weights[threadIdx.x];  //~ out-of-bounds
}

KERNEL(past_a_device_variable, 1, 9, 9) {
    totals[threadIdx.x] = 1;  //~ out-of-bounds
}

KERNEL(past_a_local_array, 1, 32, 32) {
    int counts[8] = {};
    for (int k = 0; k < n; k++) counts[in[k] & 7]++;
    out[threadIdx.x] = counts[threadIdx.x];  //~ out-of-bounds
}

__device__ __noinline__ int fetch(const int* from, int at) {
    return from[at];  //~ out-of-bounds
}

KERNEL(inside_a_call, 1, 64, 60) {
    int x = fetch(in, threadIdx.x);
    atomicAdd(out, x);
}

KERNEL(int4_from_an_odd_element, 1, 8, 64) {
    int4 v = ((const int4*)(in + 1))[threadIdx.x];  //~ misaligned
    out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

KERNEL(word_from_an_odd_byte, 1, 8, 64) {
    const char* bytes = (const char*)in;
    out[threadIdx.x] = *(const int*)(bytes + threadIdx.x);  //~ misaligned
}

KERNEL(double_after_an_int_in_shared, 1, 8, 8, 256) {
    extern __shared__ int tile[];
    double* sums = (double*)(tile + 1);
    sums[threadIdx.x] = in[threadIdx.x];  //~ misaligned
    __syncthreads();
    out[threadIdx.x] = sums[7 - threadIdx.x];  //~ misaligned
}

KERNEL(unwritten_global, 1, 64, 64) {
    out[threadIdx.x] = fresh[threadIdx.x] + 1;  //~ uninitialized
}

KERNEL(half_written_global, 1, 64, 64) {
    if (threadIdx.x < 63) fresh[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = 2 * fresh[63 - threadIdx.x];  //~ uninitialized
}

KERNEL(one_byte_of_a_word_written, 1, 64, 64) {
    ((char*)fresh)[4 * threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = 2 * fresh[threadIdx.x];  //~ uninitialized
}

KERNEL(unwritten_global_plainly_copied, 1, 64, 64) {
    out[threadIdx.x] = fresh[threadIdx.x];  //~ uninitialized
}

KERNEL(global_bins_never_cleared, 2, 256, 512) {
    atomicAdd(&fresh[in[blockIdx.x * blockDim.x + threadIdx.x]], 1);  //~ uninitialized
}

KERNEL(shared_bins_never_cleared, 1, 256, 256) {
    __shared__ int bins[256];
    atomicAdd(&bins[in[threadIdx.x]], 1);  //~ uninitialized
    __syncthreads();
    if (threadIdx.x == 0) out[0] = bins[in[0]];
}

KERNEL(tail_of_the_tile_unwritten, 2, 64, 100) {
    __shared__ int tile[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) tile[threadIdx.x] = in[i];
    __syncthreads();
    if (threadIdx.x < 32) atomicAdd(out, tile[threadIdx.x + 32]);  //~ uninitialized
}

KERNEL(shared_left_by_an_earlier_block, 8, 32, 8) {
    __shared__ int tile[32];
    if (blockIdx.x < 7) tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = tile[n] + 1;  //~ uninitialized
}
