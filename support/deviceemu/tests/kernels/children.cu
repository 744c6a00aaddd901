// Launches from a kernel, with and without mistakes. findings/kernels.rs explains the marks.
// Never run these on a GPU: one has no end.
// nvrtc: -rdc=true

#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)
#define CHILD extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

CHILD child_reverse(int* to, const int* from, int n) { to[INDEX] = from[n - 1 - INDEX]; }
CHILD child_copy(int* to, const int* from) { to[INDEX] = from[INDEX]; }
CHILD child_add(int* sum, int value) { atomicAdd(sum, value); }
CHILD child_free(int* cells) { delete[] cells; }

CHILD child_sort(int* cells, int n) {
    int last = n - 1, split = 0;
    for (int i = 0; i < n; i++) {
        if (i < last && cells[i] >= cells[last]) continue;
        int moved = cells[i];
        cells[i] = cells[split];
        cells[split++] = moved;
    }
    // An empty grid is refused, and nothing is lost by that.
    child_sort<<<split > 2, 1, 0, cudaStreamFireAndForget>>>(cells, split - 1);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (n - split > 1) child_sort<<<1, 1, 0, stream>>>(cells + split, n - split);
    cudaStreamDestroy(stream);
}

CHILD child_sum(int* sum, const int* in, int n) {
    *sum += in[0];
    if (n > 1) child_sum<<<1, 1, 0, cudaStreamTailLaunch>>>(sum, in + 1, n - 1);
}

KERNEL(reverse_what_the_block_wrote, 1, 64, 64) {
    fresh[INDEX] = in[INDEX];
    __syncthreads();
    if (INDEX == 0) child_reverse<<<2, n / 2>>>(out, fresh, n);
}

KERNEL(reverse_what_the_grid_wrote, 4, 32, 128) {
    if (INDEX == 0) child_reverse<<<1, n, 0, cudaStreamTailLaunch>>>(out, fresh, n);
    fresh[INDEX] = in[INDEX];
}

KERNEL(reverse_in_one_stream, 1, 1, 64) {
    child_copy<<<1, n>>>(fresh, in);
    child_reverse<<<1, n>>>(out, fresh, n);
}

KERNEL(reverse_after_an_event, 1, 1, 64) {
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaMemcpyAsync(fresh, in, n * sizeof(int), cudaMemcpyDeviceToDevice, stream);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(0, event, 0);
    child_reverse<<<1, n>>>(out, fresh, n);
}

KERNEL(copy_through_the_heap, 2, 32, 64) {
    int* own = new int[1];
    *own = in[INDEX];
    child_copy<<<1, 1>>>(out + INDEX, own);
    child_free<<<1, 1>>>(own);
}

KERNEL(sum_by_a_child_for_each, 4, 64, 256) {
    child_add<<<1, 1, 0, cudaStreamFireAndForget>>>(out, in[INDEX]);
}

KERNEL(sum_by_a_long_loop, 1, 1, 3000) {
    for (int i = 0; i < n; i++) child_add<<<1, 1>>>(out, in[i]);
}

KERNEL(sum_by_more_tail_launches_than_can_be_pending, 1, 1, 3000) {
    child_sum<<<1, 1>>>(out, in, n);
}

KERNEL(sort_by_recursion, 1, 1, 300) {
    child_copy<<<1, n, 0, cudaStreamTailLaunch>>>(out, fresh);
    child_copy<<<1, n>>>(fresh, in);
    child_sort<<<1, 1>>>(fresh, n);
}

KERNEL(count_after_a_memset, 1, 1, 64) {
    cudaMemsetAsync(fresh, 0, n * sizeof(int), 0);
    for (int i = 0; i < n; i++) child_add<<<1, 1>>>(fresh, in[i] % 2);
    child_copy<<<1, n>>>(out, fresh);
}

KERNEL(copy_after_a_refusal_that_is_checked, 1, 1, 64) {
    child_copy<<<1, 2000>>>(out, in);
    if (cudaGetLastError() == cudaErrorInvalidConfiguration) child_copy<<<1, n>>>(out, in);
}

CHILD child_overrun(int* out) { out[INDEX] = 1; }  //~ out-of-bounds

KERNEL(the_child_is_checked, 1, 1, 32) {
    child_overrun<<<1, n + 1>>>(out);
}

CHILD child_write(int* out) { *out = 1; }  //~ race

KERNEL(the_parent_does_not_wait, 1, 1, 32) {
    child_write<<<1, 1>>>(out);
    fresh[0] = out[0];  //~ race: cudaStreamTailLaunch
}

CHILD child_read(int* to, int* from) { to[INDEX] = from[INDEX]; }  //~ race
CHILD child_pass_on(int* to, int* from, int n) { child_read<<<1, n>>>(to, from); }

KERNEL(no_barrier_before_the_launch, 1, 64, 64) {
    out[INDEX] = in[INDEX];  //~ race: a kernel and its child
    if (INDEX == n - 1) child_pass_on<<<1, 1>>>(fresh, out, n);
}

CHILD child_increment(int* out) { *out += 1; }  //~ stream-race: each block has a default stream

KERNEL(two_blocks_launch, 2, 1, 32) {
    child_increment<<<1, 1>>>(out);
}

KERNEL(passes_a_local_array, 1, 1, 32) {
    int own[4] = {in[0], in[1], in[2], in[3]};
    child_copy<<<1, 4>>>(out, n ? own : in);  //~ bad-pointer: local memory
}

KERNEL(passes_a_shared_array, 1, 1, 32) {
    __shared__ int cells[4];
    child_copy<<<1, 4>>>(n ? cells : out, in);  //~ bad-pointer: shared memory
}

CHILD child_use(int* cells) { *cells = 1; }  //~ bad-pointer: freed by an earlier launch

KERNEL(frees_what_the_child_needs, 1, 1, 32) {
    int* own = new int[1];
    child_use<<<1, 1>>>(own);
    delete[] own;
}

KERNEL(clears_too_much, 1, 1, 32) {
    cudaMemsetAsync(out, 0, n * sizeof(int) + 1, 0);  //~ out-of-bounds
}

KERNEL(a_refusal_is_not_checked, 1, 1, 32) {
    child_copy<<<1, 2000>>>(out, in);  //~ bad-launch: the limit is 1024
}

KERNEL(too_many_threads_launch, 40, 256, 32) {
    child_add<<<1, 1>>>(out, 1);  //~ bad-launch: 2048 launches
}

KERNEL(too_many_launches_from_each_thread, 4, 256, 4) {
    for (int i = 0; i < n; i++) child_add<<<1, 1>>>(out, 1);  //~ bad-launch: 2048 launches
}

CHILD child_nest() { child_nest<<<1, 1>>>(); }  //~ bad-launch: 2048 launches

KERNEL(endless_nesting, 1, 1, 32) {
    child_nest<<<1, 1>>>();
}

CHILD child_again() { child_again<<<1, 1, 0, cudaStreamTailLaunch>>>(); }  //~ hang

KERNEL(endless_tail_launches, 1, 1, 32) {
    child_again<<<1, 1>>>();
}
