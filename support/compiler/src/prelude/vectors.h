
// The vector types, and the variables that say where a thread is.

namespace __prelude {
// What a vector is made of. A scalar is made of itself.
template <class T> struct ElementOf { typedef T Type; };
}

#define PRELUDE_VECTOR(name, T, align, ...) \
    struct __align__(align) name { T __VA_ARGS__; }; \
    template <> struct __prelude::ElementOf<name> { typedef T Type; };
#define PRELUDE_VECTORS(name, T)                                                           \
    PRELUDE_VECTOR(name##1, T, sizeof(T), x)                                               \
    PRELUDE_VECTOR(name##2, T, 2 * sizeof(T), x, y)                                        \
    PRELUDE_VECTOR(name##3, T, sizeof(T), x, y, z)                                         \
    PRELUDE_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, x, y, z, w)             \
    PRELUDE_FUNCTION name##1 make_##name##1(T x) { return {x}; }                           \
    PRELUDE_FUNCTION name##2 make_##name##2(T x, T y) { return {x, y}; }                   \
    PRELUDE_FUNCTION name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }           \
    PRELUDE_FUNCTION name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

PRELUDE_VECTORS(char, signed char)
PRELUDE_VECTORS(uchar, unsigned char)
PRELUDE_VECTORS(short, short)
PRELUDE_VECTORS(ushort, unsigned short)
PRELUDE_VECTORS(int, int)
PRELUDE_VECTORS(uint, unsigned)
PRELUDE_VECTORS(long, long)
PRELUDE_VECTORS(ulong, unsigned long)
PRELUDE_VECTORS(longlong, long long)
PRELUDE_VECTORS(ulonglong, unsigned long long)
PRELUDE_VECTORS(float, float)
PRELUDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    PRELUDE_METHOD constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    PRELUDE_METHOD constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    PRELUDE_METHOD constexpr operator uint3() const { return {x, y, z}; }
};

// Reading a property calls its function, so the variable itself is never read, or defined.
#define PRELUDE_AXIS(special, axis)                       \
    __declspec(property(get = __##axis)) unsigned axis;   \
    PRELUDE_FUNCTION unsigned __##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); }
#define PRELUDE_POSITION(name, special)                                            \
    struct __##name {                                                              \
        PRELUDE_AXIS(special, x)                                                   \
        PRELUDE_AXIS(special, y)                                                   \
        PRELUDE_AXIS(special, z)                                                   \
        PRELUDE_METHOD operator uint3() const { return {__x(), __y(), __z()}; }    \
        PRELUDE_METHOD operator dim3() const { return {__x(), __y(), __z()}; }     \
    };                                                                             \
    extern const __device__ __attribute__((weak)) __##name name;

PRELUDE_POSITION(threadIdx, tid)
PRELUDE_POSITION(blockIdx, ctaid)
PRELUDE_POSITION(blockDim, ntid)
PRELUDE_POSITION(gridDim, nctaid)
constexpr int warpSize = 32;
