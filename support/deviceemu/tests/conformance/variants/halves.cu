// Every function of cuda_fp16.h, or with -DBRAIN of cuda_bf16.h, in a kernel of its own.
// A kernel's name starts with the kinds of its operands: `t` is the type, and `p` a pair of it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define JOIN(a, b, c) a##b##c
#define EXPAND_AND_JOIN(a, b, c) JOIN(a, b, c)
// The name of a function that has the type's own name in its middle.
#define NAMED(before, after) EXPAND_AND_JOIN(before, NAME, after)
#ifdef BRAIN
#define NAME bfloat16
typedef __nv_bfloat16 t;
typedef __nv_bfloat162 p;
#else
#define NAME half
typedef __half t;
typedef __half2 p;
#endif
typedef float f32;
typedef double f64;
typedef unsigned long long u64;

template <class T> __device__ T from(u64 word) {
    T value;
    memcpy((void*)&value, &word, sizeof value);
    return value;
}

template <class T> __device__ u64 bits(T value) {
    u64 word = 0;
    memcpy(&word, &value, sizeof value);
    return word;
}

// `cell` is memory of the thread's own, and `operand` is where `a` came from.
#define CASE(kinds, T, name, result)                                          \
    extern "C" __global__ void kinds##__##name(const u64* in, u64* out) {     \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                        \
        T a = from<T>(in[4 * i]), b = from<T>(in[4 * i + 1]);                 \
        T c = from<T>(in[4 * i + 2]);                                         \
        T *cell = (T*)&out[2 * i + 1], *operand = (T*)&in[4 * i];             \
        out[2 * i + 1] = 0;                                                   \
        out[2 * i] = bits(result);                                            \
    }
#define ONE(T, name, result) CASE(T, T, name, result)
#define TWO(T, name, result) CASE(T##_##T, T, name, result)
#define THREE(T, name, result) CASE(T##_##T##_##T, T, name, result)

#define UNARY(f) ONE(t, f, __h##f(a)) ONE(p, f, __h##f##2(a))
UNARY(abs) UNARY(neg) UNARY(isnan)
ONE(t, isinf, __hisinf(a))

#define BINARY(f, how) TWO(t, f##how, __h##f##how(a, b)) TWO(p, f##how, __h##f##2##how(a, b))
#define ARITHMETIC(f) BINARY(f, ) BINARY(f, _rn) BINARY(f, _sat)
ARITHMETIC(add) ARITHMETIC(sub) ARITHMETIC(mul)
BINARY(min, ) BINARY(max, ) BINARY(min, _nan) BINARY(max, _nan)
TWO(t, div, __hdiv(a, b)) TWO(p, div, __h2div(a, b))

#define FUSED(how) THREE(t, fma##how, __hfma##how(a, b, c)) THREE(p, fma##how, __hfma2##how(a, b, c))
THREE(t, operators, a * b + c) THREE(p, operators, a * b - c)
#if !defined(BRAIN) || __CUDA_ARCH__ >= 800
FUSED() FUSED(_sat) FUSED(_relu) THREE(p, cmadd, __hcmadd(a, b, c))
#endif

#define COMPARE(f) BINARY(f, ) TWO(p, f##_mask, __h##f##2_mask(a, b)) TWO(p, both_##f, __hb##f##2(a, b))
COMPARE(eq) COMPARE(ne) COMPARE(lt) COMPARE(le) COMPARE(gt) COMPARE(ge)
COMPARE(equ) COMPARE(neu) COMPARE(ltu) COMPARE(leu) COMPARE(gtu) COMPARE(geu)

#define MATHS(f) ONE(t, f, h##f(a)) ONE(p, f, h2##f(a))
MATHS(trunc) MATHS(ceil) MATHS(floor) MATHS(rint) MATHS(sqrt) MATHS(rsqrt) MATHS(rcp)
MATHS(log) MATHS(log2) MATHS(log10) MATHS(exp) MATHS(exp2) MATHS(exp10)
MATHS(sin) MATHS(cos) MATHS(tanh)
ONE(t, tanh_approx, htanh_approx(a)) ONE(p, tanh_approx, h2tanh_approx(a).y)

#define INTEGER(name, how) \
    ONE(t, to_##name##how, NAMED(__, 2##name##how)(a)) ONE(u64, from_##name##how, NAMED(__##name##2, how)(a))
#define ROUNDED(how)                                                                   \
    INTEGER(short, how) INTEGER(ushort, how) INTEGER(int, how) INTEGER(uint, how)      \
    INTEGER(ll, how) INTEGER(ull, how) ONE(f32, from_float##how, NAMED(__float2, how)(a))
ROUNDED(_rn) ROUNDED(_rz) ROUNDED(_rd) ROUNDED(_ru)
ONE(t, to_char, NAMED(__, 2char_rz)(a)) ONE(t, to_uchar, NAMED(__, 2uchar_rz)(a))
ONE(t, to_float, NAMED(__, 2float)(a)) ONE(p, to_floats, NAMED(__, 22float2)(a))
ONE(p, low_float, __low2float(a)) ONE(p, high_float, __high2float(a))
ONE(f32, from_float, NAMED(__float2, )(a)) ONE(f64, from_double, NAMED(__double2, )(a))
ONE(f32, both_from_float, NAMED(__float2, 2_rn)(a)) TWO(f32, from_floats, NAMED(__floats2, 2_rn)(a, b))

ONE(p, swap, __lowhigh2highlow(a)) TWO(t, pack, NAMED(__halves2, 2)(a, b))
ONE(p, low, NAMED(__low2, )(a)) ONE(p, low_twice, NAMED(__low2, 2)(a)) TWO(p, lows, NAMED(__lows2, 2)(a, b))
ONE(p, high, NAMED(__high2, )(a)) ONE(p, high_twice, NAMED(__high2, 2)(a)) TWO(p, highs, NAMED(__highs2, 2)(a, b))

#define SHUFFLE(T, f) ONE(T, f, __##f##_sync(~0u, a, 3, 16))
#define LOAD(T, f) ONE(T, f, __##f(operand))
#define STORE(T, f) ONE(T, f, (__##f(cell, a), 0))
#define MOVES(T)                                                                    \
    SHUFFLE(T, shfl) SHUFFLE(T, shfl_up) SHUFFLE(T, shfl_down) SHUFFLE(T, shfl_xor) \
    LOAD(T, ldg) LOAD(T, ldca) LOAD(T, ldcg) LOAD(T, ldcs) LOAD(T, ldlu) LOAD(T, ldcv) \
    STORE(T, stwb) STORE(T, stcg) STORE(T, stcs) STORE(T, stwt)                     \
    TWO(T, atomicAdd, (*cell = a, atomicAdd(cell, b)))
MOVES(t) MOVES(p)
