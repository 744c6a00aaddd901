// Kernels for the tests of driver calls: faults, limits, ordering and printing.
typedef unsigned long long u64;
#define KERNEL extern "C" __global__ void

__device__ int counters[5] = {1, 2, 3, 4, 5};
__constant__ int scale;

KERNEL nothing() {}
KERNEL store(int* p) { *p = 7; }
KERNEL scaled(int* p) { *p = counters[4] * scale; }
KERNEL digit(int* p, int d) { *p = *p * 10 + d; }
KERNEL trap() { __trap(); }
KERNEL __launch_bounds__(128) bounded() {}
__global__ void mangled() {}

KERNEL with_shared(int* p) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (p) *p = tile[blockDim.x - 1];
}

KERNEL shared_store(int*, int at) {
    extern __shared__ int dynamic[];
    ((volatile int*)dynamic)[at] = 1;
}

KERNEL geometry(u64* sum) {
    u64 thread = threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z;
    u64 block = blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z;
    atomicAdd(sum, (thread + blockDim.y) * (thread + block + gridDim.z) * (block + blockDim.z * gridDim.y));
}

// Takes a GPU some milliseconds, so that work which should wait for it would be seen not to.
KERNEL slow_digit(int* p, int d) {
    unsigned x = d;
    for (int k = 0; k < 400000; k++) x = x * x + 12345;
    *p = *p * 10 + (x == 2 ? 0 : d);
}

KERNEL asserts(int*, int limit) { assert(threadIdx.x + blockIdx.x < limit && "too far"); }

KERNEL prints(int* returned) {
    const double inf = __longlong_as_double(0x7ff0000000000000), nan = __longlong_as_double(0x7ff8000000000000);
    const char* volatile null = nullptr;
    char own[4] = {'o', 'w', 'n', 0};
    returned[0] = printf("plain\n");
    returned[1] = printf("%d %i %u %x %X %o %c %%\n", -1, 42, -1, 255, 255, 8, 'z');
    returned[2] = printf(null);
    returned[3] = printf("100%%\n");
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%8.3d] [%08.3d] [%.0d]\n", 42, 42, -42, 42, 42, 7, -7, 7, 0);
    printf("[%#x] [%#X] [%#o] [%#x] [%#010x] [%-#6x] [%+u]\n", 255, 255, 8, 0, 255, 10, 1);
    printf("%lld %llu %llx %ld %lu\n", -1LL << 63, ~0ULL, 0x123456789abcdefULL, -5L, ~0UL);
    printf("%hd %hu %hx\n", 70000, -1, 0x12345);
    printf("%d %lld %d %f %c %s\n", 1, 2LL, 3, 4.0f, '5', "6");
    printf("%f %.0f %.0f %.2f %10.3f %-10.1f| %+f %010.2f %#.0f %lf\n", 3.14159f, 0.5, 1.5, 2.675, -1.0, 9.99, 0.0, -3.5, 2.0, -0.0);
    printf("%f %.20f %f\n", 1e22, 0.1, 1e-7);
    printf("%e %E %.0e %.2e %e %12.1e\n", 12345.678, 1e-300, 25.0, 9.999, 0.0, 5e-324);
    printf("%g %g %g %g %g %G %.3g %#g %.0g %g\n", 100000.0, 1e6, 1e-4, 1e-5, 0.5, 1e-10, 999.9, 1.0, 15.0, 0.0);
    printf("%a %A %.2a %a\n", 1.0, 255.5, 0.1, 0.0);
    printf("%f %f %f %e %G %E [%6f] [%06f] %+f\n", inf, -inf, nan, nan, inf, nan, inf, inf, nan);
    printf("[%s] [%8s] [%-8s] [%.2s] [%s] [%s] [%3c] [%-3c]\n", "text", "right", "left", "cut", "", "%d", 'a', 'b');
    printf("%s\n", own);
    printf("[%s]\n", null);
    printf("%p %p [%12p]\n", (void*)0x1234, (void*)0, (void*)0xab);
    printf("caf\xc3\xa9\ttab\n");
    printf("no newline, ");
    printf("then one\n");
    printf("star [%*d]\n", 5, 42);
    printf("star [%.*f]\n", 2, 3.14159);
    printf("size [%zu]\n", (size_t)1 << 40);
    printf("capital [%F]\n", 1.5);
    printf("unknown [%y] [%d]\n", 1, 2);
    printf("ends in %");
    printf("\n");
}

KERNEL prints_in_a_warp() {
    printf("first %d\n", threadIdx.x);
    printf("second %d\n", threadIdx.x);
}

KERNEL prints_and_traps() {
    printf("before the trap\n");
    __trap();
}
