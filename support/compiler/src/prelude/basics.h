// What NVRTC gives a kernel without an #include, for clang. This part has CUDA's keywords.
//
// Where it can, the prelude uses inline PTX, which means the same to every release of clang.
// Its own names are in the namespace __prelude, and its own macros start with PRELUDE_.
#pragma clang system_header

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
// `used` keeps the optimiser from splitting a shared variable that is outside any function. Inside
// one, clang ignores it, and like NVRTC deletes a variable that is only written or only read.
#define __shared__ __attribute__((shared, used))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define NULL __null

// With `nodebug`, a function's instructions belong to the line that calls it.
#define PRELUDE_METHOD __device__ inline __attribute__((always_inline, nodebug))
#define PRELUDE_FUNCTION static PRELUDE_METHOD

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;

namespace __prelude {
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

// The same bytes, as another type. If that is larger, the rest are zeros.
template <class To, class From> PRELUDE_FUNCTION To bits_as(const From &from) {
    To to = {};
    __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

template <size_t BYTES> __host__ __device__ constexpr size_t alignment() { return BYTES; }
template <class T> __host__ __device__ constexpr size_t alignment() { return alignof(T); }
}

// An older clang refuses `alignas` after `__shared__` and its kin.
#if __clang_major__ < 21
#define alignas(...) __attribute__((aligned(__prelude::alignment<__VA_ARGS__>())))
#endif

extern "C" {
__device__ int printf(const char *format, ...);
__device__ void *malloc(size_t bytes);
__device__ void free(void *pointer);
__device__ void __assertfail(const char *text, const char *file, unsigned line, const char *function, size_t);
}

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#endif

PRELUDE_METHOD void *operator new(size_t bytes) { return malloc(bytes); }
PRELUDE_METHOD void *operator new[](size_t bytes) { return malloc(bytes); }
PRELUDE_METHOD void *operator new(size_t, void *place) noexcept { return place; }
PRELUDE_METHOD void *operator new[](size_t, void *place) noexcept { return place; }
PRELUDE_METHOD void operator delete(void *pointer) noexcept { free(pointer); }
PRELUDE_METHOD void operator delete[](void *pointer) noexcept { free(pointer); }
PRELUDE_METHOD void operator delete(void *pointer, size_t) noexcept { free(pointer); }
PRELUDE_METHOD void operator delete[](void *pointer, size_t) noexcept { free(pointer); }

PRELUDE_FUNCTION void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
PRELUDE_FUNCTION void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

PRELUDE_FUNCTION void __trap() { asm volatile("trap;"); }
PRELUDE_FUNCTION void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" ::"r"(time)); }
PRELUDE_FUNCTION long long clock64() {
    long long now;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
    return now;
}
PRELUDE_FUNCTION clock_t clock() { return clock64(); }

// Each of these defines a function that is one instruction. A type is followed by its constraint.
#define PRELUDE_UNARY(name, opcode, Result, r, A, a) \
    PRELUDE_FUNCTION Result name(A x) {              \
        Result result;                               \
        asm(opcode " %0, %1;" : "=" r(result) : a(x)); \
        return result;                               \
    }
#define PRELUDE_BINARY(name, opcode, T, t)                     \
    PRELUDE_FUNCTION T name(T x, T y) {                        \
        T result;                                              \
        asm(opcode " %0, %1, %2;" : "=" t(result) : t(x), t(y)); \
        return result;                                         \
    }
#define PRELUDE_TERNARY(name, opcode, T, t)                              \
    PRELUDE_FUNCTION T name(T x, T y, T z) {                             \
        T result;                                                        \
        asm(opcode " %0, %1, %2, %3;" : "=" t(result) : t(x), t(y), t(z)); \
        return result;                                                   \
    }
