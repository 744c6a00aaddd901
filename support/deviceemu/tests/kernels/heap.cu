// `malloc` and `new` in a kernel, with and without mistakes. findings/kernels.rs explains the marks.

#define KERNEL(name, ...) extern "C" __global__ void name(int* out, const int* in, int* fresh, int n)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

// Keeps the compiler from seeing where a pointer goes, and leaving the allocation out.
template <class T> __device__ T* hidden(T* pointer) {
    asm volatile("" : "+l"(pointer)::"memory");
    return pointer;
}

KERNEL(copy_through_memory_of_its_own, 4, 64, 256) {
    int* own = hidden(new int[INDEX + 1]);
    own[INDEX] = in[INDEX];
    out[INDEX] = hidden(own)[INDEX];
    delete[] own;
    free(hidden((int*)nullptr));
}

KERNEL(reverse_through_memory_of_the_block, 1, 128, 128) {
    __shared__ int* cells;
    if (threadIdx.x == 0) cells = (int*)malloc(n * sizeof(int));
    __syncthreads();
    cells[INDEX] = in[INDEX];
    __syncthreads();
    out[INDEX] = cells[n - 1 - INDEX];
    __syncthreads();
    if (threadIdx.x == 0) free(cells);
}

// It takes 100 MB in all, so later threads get the very memory that earlier ones freed.
KERNEL(copy_through_memory_that_is_used_again, 200, 1, 200) {
    int* own = hidden(new int[1 << 17]);
    own[0] = in[INDEX];
    out[INDEX] = hidden(own)[0];
    delete[] own;
}

KERNEL(copy_if_too_much_is_refused, 1, 32, 32) {
    if (!hidden(malloc(9 << 20)) && !hidden(malloc(-n))) out[INDEX] = in[INDEX];
}

KERNEL(copy_through_aligned_memory, 1, 32, 32) {
    int* own = hidden((int*)__nv_aligned_device_malloc(4, 256));
    *own = in[INDEX];
    out[INDEX] = *hidden(own) + (size_t)own % 256;
    free(own);
}

struct Node { Node* next; int value; };

KERNEL(sum_of_a_list, 1, 1, 100) {
    Node* list = nullptr;
    for (int i = 0; i < n; i++) list = new Node{list, in[i]};
    while (Node* first = list) {
        out[0] += first->value;
        list = first->next;
        delete first;
    }
}

KERNEL(one_past_the_end, 1, 32, 32) {
    int* own = hidden(new int[n]);
    own[n] = 1;  //~ out-of-bounds: memory from `malloc` or `new` (128 bytes)
}

KERNEL(use_after_free, 1, 32, 32) {
    int* own = hidden(new int);
    for (int round = 0; round < n; round++) {
        *hidden(own) = round;  //~ bad-pointer: which was freed at
        if (round == 5) delete own;
    }
}

KERNEL(every_thread_frees, 1, 32, 32) {
    __shared__ int* cells;
    if (threadIdx.x == 0) cells = new int[n];
    __syncthreads();
    delete[] cells;  //~ bad-pointer: freed twice
}

KERNEL(frees_the_middle, 1, 1, 32) {
    free(hidden(new int[n]) + 1);  //~ bad-pointer: did not give
}

KERNEL(frees_what_the_host_allocated, 1, 1, 32) {
    free(out);  //~ bad-pointer: did not give
}

KERNEL(the_heap_runs_out, 4, 256, 5000) {
    int* own = hidden(new int[n]);
    own[INDEX] = 1;  //~ bad-pointer: the heap's 8388608 bytes had no room
}

KERNEL(reads_what_nothing_wrote, 1, 32, 32) {
    int* own = hidden(new int[n]);
    if (own[INDEX] > 0) out[INDEX] = 1;  //~ uninitialized
}

KERNEL(reads_what_an_earlier_owner_wrote, 200, 1, 200) {
    int* own = hidden(new int[1 << 17]);
    if (INDEX == n - 1 && own[0] > 0) out[0] = 1;  //~ uninitialized
    hidden(own)[0] = 1;
    delete[] hidden(own);
}

KERNEL(threads_share_a_cell, 1, 64, 64) {
    __shared__ int* cell;
    if (threadIdx.x == 0) cell = new int;
    __syncthreads();
    *cell = in[INDEX];  //~ race
}

KERNEL(frees_without_waiting, 1, 64, 64) {
    __shared__ int* cells;
    if (threadIdx.x == 0) cells = new int[n];
    __syncthreads();
    cells[INDEX] = in[INDEX];  //~ race
    if (INDEX == n - 1) delete[] cells;  //~ race: before freeing it
}
