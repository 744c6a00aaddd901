// Chapter 4's reductions. Each block leaves its share of the total in partials[blockIdx.x].
// The tuned kernels go on to add those up, and leave the whole total in partials[0].

// ANCHOR: helpers
__device__ size_t thread_index() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ size_t thread_count() { return (size_t)gridDim.x * blockDim.x; }
// ANCHOR_END: helpers

// ANCHOR: tree
extern "C" __global__ void
dot_tree_f32(const float *a, const float *b, size_t n, double *partials) {
    // ANCHOR: share
    double total = 0;
    for (size_t i = thread_index(); i < n; i += thread_count())
        total += (double)a[i] * (double)b[i];
    // ANCHOR_END: share

    __shared__ double sums[1024];
    unsigned t = threadIdx.x;
    sums[t] = total;
    __syncthreads();

    for (unsigned live = blockDim.x; live > 1; live = (live + 1) / 2) {
        unsigned partner = t + (live + 1) / 2;
        if (partner < live)
            sums[t] += sums[partner];
        __syncthreads();
    }
    if (t == 0)
        partials[blockIdx.x] = sums[0];
}
// ANCHOR_END: tree

// ANCHOR: sum
extern "C" __global__ void sum_tree(const float *x, size_t n, double *partials) {
    extern __shared__ double cells[];
    unsigned t = threadIdx.x;
    double total = 0;
    for (size_t i = thread_index(); i < n; i += thread_count())
        total += x[i];
    cells[t] = total;
    __syncthreads();

    for (unsigned live = blockDim.x; live > 1; live = (live + 1) / 2) {
        unsigned partner = t + (live + 1) / 2;
        if (partner < live)
            cells[t] += cells[partner];
        __syncthreads();
    }
    if (t == 0)
        partials[blockIdx.x] = cells[0];
}
// ANCHOR_END: sum

// ANCHOR: template
// The sum of this thread's products. The inputs are of type T, and the sum of type Sum.
template <typename Sum, typename T>
__device__ Sum my_share(const T *a, const T *b, size_t n) {
    Sum total = 0;
    for (size_t i = thread_index(); i < n; i += thread_count())
        total += (Sum)a[i] * (Sum)b[i];
    return total;
}

template <typename Sum, typename T>
__device__ void dot_tree(const T *a, const T *b, size_t n, double *partials) {
    __shared__ Sum sums[1024];
    unsigned t = threadIdx.x;
    sums[t] = my_share<Sum>(a, b, n);
    __syncthreads();

    for (unsigned live = blockDim.x; live > 1; live = (live + 1) / 2) {
        unsigned partner = t + (live + 1) / 2;
        if (partner < live)
            sums[t] += sums[partner];
        __syncthreads();
    }
    if (t == 0)
        partials[blockIdx.x] = sums[0];
}
// ANCHOR_END: template

// ANCHOR: float
extern "C" __global__ void
dot_float_f32(const float *a, const float *b, size_t n, double *partials) {
    dot_tree<float>(a, b, n, partials);
}
// ANCHOR_END: float

extern "C" __global__ void
dot_float_f64(const double *a, const double *b, size_t n, double *partials) {
    dot_tree<float>(a, b, n, partials);
}

extern "C" __global__ void
dot_tree_f64(const double *a, const double *b, size_t n, double *partials) {
    dot_tree<double>(a, b, n, partials);
}

// ANCHOR: warp_sum
// All 32 lanes call this, and lane 0 gets the sum of their values.
__device__ double warp_sum(double value) {
    for (unsigned distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}
// ANCHOR_END: warp_sum

// ANCHOR: block_sum
// All of a block's threads call this, and thread 0 gets the sum. blockDim.x is a multiple of 32.
__device__ double block_sum(double value) {
    __shared__ double warp_sums[32];
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0)
        warp_sums[warp] = value;
    __syncthreads();
    if (warp == 0)
        value = warp_sum(lane < blockDim.x / 32 ? warp_sums[lane] : 0);
    __syncthreads(); // The next call must not refill warp_sums while warp 0 reads it.
    return value;
}

template <typename T>
__device__ void dot_shuffle(const T *a, const T *b, size_t n, double *partials) {
    double total = block_sum(my_share<double>(a, b, n));
    if (threadIdx.x == 0)
        partials[blockIdx.x] = total;
}
// ANCHOR_END: block_sum

// The two hints are those of the tuned kernels, below.
extern "C" __global__ void __launch_bounds__(1024, 2)
dot_shuffle_f32(const float *__restrict__ a, const float *__restrict__ b, size_t n,
                double *partials) {
    dot_shuffle(a, b, n, partials);
}

extern "C" __global__ void __launch_bounds__(1024, 2)
dot_shuffle_f64(const double *__restrict__ a, const double *__restrict__ b, size_t n,
                double *partials) {
    dot_shuffle(a, b, n, partials);
}

// ANCHOR: ticket
__device__ unsigned tickets = 0;

// This is `atomicInc(&tickets, limit)`, ordered as if it had a `__threadfence()` on each side.
__device__ unsigned take_ticket(unsigned limit) {
    unsigned ticket;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(ticket) : "l"(&tickets), "r"(limit) : "memory");
    return ticket;
}
// ANCHOR_END: ticket

// ANCHOR: grid_sum
// All of the grid's threads call this, and the sum of their values ends in partials[0].
__device__ void grid_sum(double value, double *partials) {
    value = block_sum(value);
    bool last = false;
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = value;
        last = take_ticket(gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__syncthreads_or(last))
        return;

    double total = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
        total += partials[block];
    total = block_sum(total);
    if (threadIdx.x == 0)
        partials[0] = total;
}
// ANCHOR_END: grid_sum

// ANCHOR: tuned
__device__ bool aligned(const void *p) { return (size_t)p % 16 == 0; }
__device__ const float4 *wide(const float *p) { return (const float4 *)p; }
__device__ const double2 *wide(const double *p) { return (const double2 *)p; }

__device__ double dot(float4 p, float4 q) {
    return (double)p.x * q.x + (double)p.y * q.y + (double)p.z * q.z + (double)p.w * q.w;
}
__device__ double dot(double2 p, double2 q) { return p.x * q.x + p.y * q.y; }

template <typename T>
__device__ void dot_tuned(const T *a, const T *b, size_t n, double *partials) {
    size_t width = 16 / sizeof(T);
    size_t vectors = aligned(a) && aligned(b) ? n / width : 0;
    size_t step = blockDim.x, i = 2 * step * blockIdx.x + threadIdx.x;
    double total = 0;
    for (; i + step < vectors; i += 2 * thread_count())
        total += dot(wide(a)[i], wide(b)[i]) + dot(wide(a)[i + step], wide(b)[i + step]);
    if (i < vectors)
        total += dot(wide(a)[i], wide(b)[i]);

    size_t done = vectors * width;
    grid_sum(total + my_share<double>(a + done, b + done, n - done), partials);
}
// ANCHOR_END: tuned

// __launch_bounds__ asks for few enough registers to fill an SM that can hold 2048 threads.
// ANCHOR: hints
extern "C" __global__ void __launch_bounds__(1024, 2)
dot_tuned_f32(const float *__restrict__ a, const float *__restrict__ b, size_t n,
              double *partials) {
    dot_tuned(a, b, n, partials);
}
// ANCHOR_END: hints

extern "C" __global__ void __launch_bounds__(1024, 2)
dot_tuned_f64(const double *__restrict__ a, const double *__restrict__ b, size_t n,
              double *partials) {
    dot_tuned(a, b, n, partials);
}

// ANCHOR: sum_tuned
__device__ double sum(float4 p) { return ((double)p.x + p.y) + ((double)p.z + p.w); }

extern "C" __global__ void __launch_bounds__(1024, 2)
sum_tuned(const float *__restrict__ x, size_t n, double *partials) {
    const float4 *v = wide(x);
    size_t vectors = aligned(x) ? n / 4 : 0;
    unsigned step = blockDim.x;
    size_t i = (size_t)4 * step * blockIdx.x + threadIdx.x;
    double total = 0;
    for (; i + 3 * step < vectors; i += 4 * thread_count())
        total += sum(v[i]) + sum(v[i + step]) + sum(v[i + 2 * step]) + sum(v[i + 3 * step]);
    for (; i < vectors; i += step)
        total += sum(v[i]);
    for (i = 4 * vectors + thread_index(); i < n; i += thread_count())
        total += x[i];
    grid_sum(total, partials);
}
// ANCHOR_END: sum_tuned

// For the tests: one block's sum of x and of its squares, from two calls in a row.
extern "C" __global__ void two_sums(const double *x, double *sums) {
    double mine = x[threadIdx.x];
    double plain = block_sum(mine), squares = block_sum(mine * mine);
    if (threadIdx.x == 0) {
        sums[0] = plain;
        sums[1] = squares;
    }
}
