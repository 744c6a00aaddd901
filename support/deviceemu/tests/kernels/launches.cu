// What the conformance tests ask of cooperative launches, the heap and the device runtime.
// nvrtc: -rdc=true

#define KERNEL extern "C" __global__ void
#define SAY(x) printf("%s: %d\n", #x, (int)(x))

KERNEL has_workspace(int* out) {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    *out = high || low;
}

KERNEL allocate(int** out, size_t bytes) { *out = (int*)malloc(bytes); }
KERNEL release(int** cell) { free(*cell); }
KERNEL put(int** cell, int value) { **cell = value; }
KERNEL get(int** cell, int* out) { *out = **cell; }

KERNEL digit(int* out, int value) { *out = 10 * *out + value; }
KERNEL count(int* out) { atomicAdd(out, 1); }

KERNEL two_digits(int* out, int first) {
    digit<<<1, 1, 0, cudaStreamTailLaunch>>>(out, first + 1);
    digit<<<1, 1>>>(out, first);
}

KERNEL in_order(int* out) {
    two_digits<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 5);
    digit<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 7);
    *out = 1;
    two_digits<<<1, 1>>>(out, 2);
    digit<<<1, 1>>>(out, 4);
}

struct Mixed { char small; double large; short last[3]; };

KERNEL take(char first, Mixed mixed, long long* out, float last) {
    extern __shared__ int cells[];
    cells[99] = gridDim.y * 10 + blockDim.z;
    if (blockIdx.y + threadIdx.z == 0) *out = first + mixed.small + mixed.large + mixed.last[2] + last + cells[99];
}

KERNEL pass(long long* out) {
    take<<<dim3(1, 2), dim3(1, 1, 3), 400>>>(100, Mixed{-1, 1e10, {0, 0, 3000}}, out, 5e4f);
}

KERNEL by_hand(int* out) {
    struct Arguments { int* out; int value; };
    auto arguments = (Arguments*)cudaGetParameterBuffer(alignof(Arguments), sizeof(Arguments));
    *arguments = {out, 8};
    out[1] = cudaLaunchDevice((void*)digit, arguments, dim3(1), dim3(1), 0, 0);
}

KERNEL nest(int* out, int depth) {
    out[0] = depth;
    if (depth < 3000) nest<<<1, 1>>>(out, depth + 1);
    if (int error = cudaGetLastError()) out[1] = error;
}

KERNEL launch_in_a_loop(int* out, int times) {
    for (int i = 0; i < times; i++) count<<<1, 1>>>(out);
    out[1] = cudaGetLastError();
}

KERNEL errors(int* out) {
    count<<<1, 2000>>>(out);
    SAY(cudaPeekAtLastError());
    SAY(cudaGetLastError());
    SAY(cudaGetLastError());
    count<<<0, 1>>>(out);
    SAY(cudaGetLastError());
    count<<<1, 1, 100000>>>(out);
    SAY(cudaGetLastError());

    cudaStream_t stream;
    cudaEvent_t event;
    SAY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SAY(cudaEventCreateWithFlags(&event, 0));
    SAY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    SAY(cudaEventRecord(event, cudaStreamTailLaunch));
    SAY(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
    SAY(cudaMemsetAsync(out, 1, 3, stream));
    SAY(cudaEventRecord(event, stream));
    SAY(cudaStreamWaitEvent(0, event, 0));
    SAY(cudaMemcpyAsync(out + 1, out, 4, cudaMemcpyHostToDevice, 0));
    SAY(cudaMemcpyAsync(out + 1, out, 2, cudaMemcpyDeviceToDevice, 0));
    SAY(cudaEventDestroy(event));
    SAY(cudaStreamDestroy(stream));
    SAY(cudaGetLastError());

    void* memory;
    int device;
    SAY(cudaMalloc(&memory, 1 << 30));
    SAY(cudaMalloc(&memory, 0));
    SAY(cudaMalloc(&memory, 4));
    SAY(cudaFree(memory));
    SAY(cudaFree(nullptr));
    SAY(cudaGetDevice(&device));
    SAY(device);
    int codes[] = {0, 1, 2, 9, 21, 69, 98, 400, 12345};
    for (int code : codes) printf("%s: %s\n", cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
}
