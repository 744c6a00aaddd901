// Access patterns whose counts can be worked out on paper. findings/kernels.rs explains
// `KERNEL`. A mark such as `//= global load: requests 4, sectors 16` gives totals of the next line.
// Every launch has four warps.

#define KERNEL(name, ...) extern "C" __global__ void name(int *out, const int *in, int *fresh, int n)
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(coalesced, 2, 64, 8192) {
    //= global load: requests 4, lanes 128, bytes 512, sectors 16, fewest_sectors 16
    //= global store: requests 4, sectors 16
    out[I] = in[I];
}

KERNEL(shifted, 2, 64, 8192) {
    //= global load: requests 4, sectors 20, fewest_sectors 16
    out[I] = in[I + 1];
}

KERNEL(strided, 2, 64, 8192) {
    //= global load: requests 4, sectors 32, fewest_sectors 16
    int a = in[2 * I];
    //= global load: requests 4, sectors 128, fewest_sectors 16
    int b = in[1024 + 33 * I];
    out[I] = a + b;
}

KERNEL(reversed, 2, 64, 8192) {
    //= global load: requests 4, sectors 16
    out[I] = in[127 - I];
}

KERNEL(same_address, 2, 64, 8192) {
    //= global load: requests 4, bytes 512, sectors 4, fewest_sectors 4
    out[I] = in[blockIdx.x];
}

KERNEL(widths, 2, 64, 8192) {
    //= global load: requests 4, bytes 128, sectors 4
    int narrow = ((const unsigned char *)in)[4096 + I];
    //= global load: requests 4, bytes 2048, sectors 64, fewest_sectors 64
    int4 wide = ((const int4 *)in)[I];
    out[I] = narrow + wide.x + wide.y + wide.z + wide.w;
}

KERNEL(guarded, 2, 64, 70) {
    if (I < n)
        //= global store: requests 3, lanes 70, sectors 9
        out[I] = n;
}

KERNEL(both_sides, 2, 64, 8192) {
    if (threadIdx.x % 4 == 0)
        //= global atomic: requests 4, lanes 32, collisions 0
        atomicAdd(&out[I], 1);
    else
        //= global store: requests 4, lanes 96, sectors 16, fewest_sectors 12
        out[1024 + I] = 1;
    //= global store: requests 4, lanes 128
    out[2048 + I] = 2;
}

KERNEL(uneven_loop, 2, 64, 8192) {
    int sum = 0;
#pragma unroll 1
    for (int k = 0; k < threadIdx.x % 32; k++)
        //= global load: requests 124, lanes 1984, sectors 124
        sum += in[k];
    //= global store: requests 4, lanes 128
    out[I] = sum;
}

KERNEL(banks, 4, 32, 8192) {
    __shared__ int words[33 * 32];
#pragma unroll 1
    for (int k = threadIdx.x; k < 33 * 32; k += 32)
        //= shared store: requests 132, passes 132, conflicts 0
        words[k] = k;
    __syncthreads();
    //= shared load: requests 4, passes 8, conflicts 4
    int two_way = words[2 * threadIdx.x];
    //= shared load: requests 4, passes 128, conflicts 124
    int column = words[32 * threadIdx.x];
    //= shared load: requests 4, passes 4, conflicts 0
    int padded = words[33 * threadIdx.x];
    //= shared load: requests 4, passes 4, conflicts 0
    int broadcast = words[blockIdx.x];
    //= shared load: requests 4, passes 8, conflicts 4
    int two_words = words[threadIdx.x / 16 * 32];
    out[I] = two_way + column + padded + broadcast + two_words;
}

KERNEL(bytes_of_a_word, 2, 64, 8192) {
    __shared__ unsigned char bytes[64];
    //= shared store: requests 4, passes 4, conflicts 0
    bytes[threadIdx.x] = in[I];
    __syncthreads();
    out[I] = bytes[63 - threadIdx.x];
}

KERNEL(wide_banks, 4, 32, 8192) {
    __shared__ long long longs[64];
    __shared__ int4 quads[32];
    //= shared store: requests 4, passes 8, conflicts 0
    longs[threadIdx.x] = I;
    longs[32 + threadIdx.x] = n;
    //= shared store: requests 4, passes 16, conflicts 0
    quads[threadIdx.x] = ((const int4 *)in)[I];
    __syncthreads();
    //= shared load: requests 4, passes 16, conflicts 8
    ((long long *)out)[I] = longs[2 * threadIdx.x];
    ((int4 *)fresh)[I] = quads[31 - threadIdx.x];
}

KERNEL(collisions, 2, 64, 8192) {
    __shared__ int bins[64];
    bins[threadIdx.x] = 0;
    __syncthreads();
    //= shared atomic: requests 4, passes 32, conflicts 0, collisions 112
    atomicAdd(&bins[threadIdx.x % 4], in[I]);
    //= shared atomic: requests 4, passes 128, conflicts 4, collisions 120
    atomicAdd(&bins[threadIdx.x % 2 * 32], in[I]);
    __syncthreads();
    //= global atomic: requests 4, sectors 4, collisions 120
    atomicAdd(&out[threadIdx.x % 2], bins[threadIdx.x]);
}

KERNEL(counting, 2, 64, 8192) {
    __shared__ int bins[256];
    for (int bin = threadIdx.x; bin < 256; bin += 64)
        bins[bin] = 0;
    __syncthreads();
    //= shared atomic: requests 4, passes 4, conflicts 0, collisions 112
    atomicAdd(&bins[threadIdx.x % 4], 1);
    //= shared atomic: requests 4, passes 8, conflicts 4, collisions 120
    atomicAdd(&bins[threadIdx.x % 2 * 32], 1);
    atomicAdd(&bins[in[I]], 1);
    __syncthreads();
    out[I] = bins[threadIdx.x];
}

KERNEL(not_just_counting, 2, 64, 8192) {
    __shared__ int bins[256];
    for (int bin = threadIdx.x; bin < 256; bin += 64)
        bins[bin] = 0;
    __syncthreads();
    //= shared atomic: requests 4, passes 32, conflicts 0, collisions 112
    int ticket = atomicAdd(&bins[threadIdx.x % 4], 1);
    //= shared atomic: requests 4, passes 64, conflicts 0, collisions 120
    atomicAdd(&bins[threadIdx.x % 2], 2);
    atomicMax(&bins[in[I]], n);
    __syncthreads();
    out[I] = bins[threadIdx.x] + ticket;
}

__constant__ int table[32];

KERNEL(constants, 2, 64, 8192) {
    //= constant load: requests 4, passes 4
    int same = table[blockIdx.x];
    //= constant load: requests 4, passes 32
    int eight = table[threadIdx.x % 8];
    out[I] = same + eight;
}

__device__ __noinline__ int doubled(int value) {
    return 2 * value;
}

KERNEL(either_space, 2, 64, 8192) {
    __shared__ int near[64];
    near[threadIdx.x] = n;
    //= shared load: requests 4, lanes 64, conflicts 0
    //= global load: requests 4, lanes 64, sectors 16, fewest_sectors 8
    out[I] = doubled(*(threadIdx.x % 2 ? &near[threadIdx.x] : &in[I]));
}

KERNEL(own_array, 2, 64, 8192) {
    int own[16];
#pragma unroll 1
    for (int k = 0; k < 16; k++)
        //= local store: requests 64, lanes 2048
        own[k] = k * n;
    //= local load: requests 4
    out[I] = own[in[I] % 16];
}

KERNEL(swap_halves, 2, 64, 8192) {
    __shared__ int stage[64];
    stage[threadIdx.x] = in[I];
    __syncthreads();
    if (threadIdx.x < 40)
        out[I] = stage[threadIdx.x ^ 32];
}
