// The maths library, and plain arithmetic that a compiler may fuse.
//
// F32(name, operands, error) and F64 run on every kind of value, and TAME32 on small
// ones. The error is the CUDA programming guide's, in units of the last place. It counts only
// where the PTX holds an approximate instruction: any other result must be the GPU's exactly.
typedef unsigned long long u64;

template <class T> struct Operands { T a, b alignas(8), c alignas(8), d alignas(8); };

__device__ inline u64 encode(float x) { return __float_as_uint(x); }
__device__ inline u64 encode(double x) { return __double_as_longlong(x); }
__device__ inline u64 encode(int x) { return x; }
__device__ inline u64 encode(long long x) { return x; }

#define TEST(name, T) extern "C" __global__ void name(const Operands<T>* in, u64* out)
#define F32(name, operands, error) TEST(test_##name, float)
#define F64(name, operands, error) TEST(test_##name, double)
#define TAME32(name, operands, error) TEST(test_##name, float)
#define PLAIN32(name) TEST(test_##name, float)
#define PLAIN64(name) TEST(test_##name, double)

// The expression may leave a second result in `s` or `n`.
#define GIVE(...)                                                     \
    int i = blockIdx.x * blockDim.x + threadIdx.x, n = 0;             \
    [[maybe_unused]] auto a = in[i].a, b = in[i].b, c = in[i].c, d = in[i].d; \
    decltype(a) s = 0;                                                \
    out[2 * i] = encode((__VA_ARGS__));                               \
    out[2 * i + 1] = encode(s) + n

F32(sqrtf, 1, 0) { GIVE(sqrtf(a)); }
F32(rsqrtf, 1, 2) { GIVE(rsqrtf(a)); }
F32(cbrtf, 1, 1) { GIVE(cbrtf(a)); }
F32(expf, 1, 2) { GIVE(expf(a)); }
F32(exp2f, 1, 2) { GIVE(exp2f(a)); }
F32(exp10f, 1, 2) { GIVE(exp10f(a)); }
F32(expm1f, 1, 1) { GIVE(expm1f(a)); }
F32(logf, 1, 1) { GIVE(logf(a)); }
F32(log2f, 1, 1) { GIVE(log2f(a)); }
F32(log10f, 1, 2) { GIVE(log10f(a)); }
F32(log1pf, 1, 1) { GIVE(log1pf(a)); }
F32(sinf, 1, 2) { GIVE(sinf(a)); }
F32(cosf, 1, 2) { GIVE(cosf(a)); }
F32(tanf, 1, 4) { GIVE(tanf(a)); }
F32(sinpif, 1, 1) { GIVE(sinpif(a)); }
F32(asinf, 1, 2) { GIVE(asinf(a)); }
F32(acosf, 1, 2) { GIVE(acosf(a)); }
F32(atanf, 1, 2) { GIVE(atanf(a)); }
F32(atan2f, 2, 3) { GIVE(atan2f(a, b)); }
F32(sinhf, 1, 3) { GIVE(sinhf(a)); }
F32(coshf, 1, 2) { GIVE(coshf(a)); }
F32(tanhf, 1, 2) { GIVE(tanhf(a)); }
F32(asinhf, 1, 3) { GIVE(asinhf(a)); }
F32(atanhf, 1, 3) { GIVE(atanhf(a)); }
F32(powf, 2, 4) { GIVE(powf(a, b)); }
F32(hypotf, 2, 3) { GIVE(hypotf(a, b)); }
F32(erff, 1, 2) { GIVE(erff(a)); }
F32(erfcf, 1, 4) { GIVE(erfcf(a)); }
F32(erfinvf, 1, 2) { GIVE(erfinvf(a)); }
F32(normcdff, 1, 5) { GIVE(normcdff(a)); }
F32(tgammaf, 1, 5) { GIVE(tgammaf(a)); }
F32(fmodf, 2, 0) { GIVE(fmodf(a, b)); }
F32(remainderf, 2, 0) { GIVE(remainderf(a, b)); }
F32(roundf, 1, 0) { GIVE(roundf(a)); }
F32(rintf, 1, 0) { GIVE(rintf(a)); }
F32(floorf, 1, 0) { GIVE(floorf(a)); }
F32(ceilf, 1, 0) { GIVE(ceilf(a)); }
F32(truncf, 1, 0) { GIVE(truncf(a)); }
F32(llroundf, 1, 0) { GIVE(llroundf(a)); }
F32(ilogbf, 1, 0) { GIVE(ilogbf(a)); }
F32(fminf, 2, 0) { GIVE(fminf(a, b)); }
F32(fdimf, 2, 0) { GIVE(fdimf(a, b)); }
F32(nextafterf, 2, 0) { GIVE(nextafterf(a, b)); }
F32(frexpf, 1, 0) { GIVE(frexpf(a, &n)); }
F32(modff, 1, 0) { GIVE(modff(a, &s)); }
F32(ldexpf, 1, 0) { GIVE(ldexpf(a, i % 600 - 300)); }
F32(dividef, 2, 0) { GIVE(a / b); }
F32(classifyf, 1, 0) { GIVE(isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * !!signbit(a)); }

F64(sqrt, 1, 0) { GIVE(sqrt(a)); }
F64(rsqrt, 1, 1) { GIVE(rsqrt(a)); }
F64(cbrt, 1, 1) { GIVE(cbrt(a)); }
F64(exp, 1, 1) { GIVE(exp(a)); }
F64(exp2, 1, 1) { GIVE(exp2(a)); }
F64(expm1, 1, 1) { GIVE(expm1(a)); }
F64(log, 1, 1) { GIVE(log(a)); }
F64(log2, 1, 1) { GIVE(log2(a)); }
F64(sin, 1, 2) { GIVE(sin(a)); }
F64(cos, 1, 2) { GIVE(cos(a)); }
F64(tan, 1, 2) { GIVE(tan(a)); }
F64(sinpi, 1, 2) { GIVE(sinpi(a)); }
F64(asin, 1, 2) { GIVE(asin(a)); }
F64(atan, 1, 2) { GIVE(atan(a)); }
F64(atan2, 2, 2) { GIVE(atan2(a, b)); }
F64(sinh, 1, 2) { GIVE(sinh(a)); }
F64(tanh, 1, 1) { GIVE(tanh(a)); }
F64(pow, 2, 2) { GIVE(pow(a, b)); }
F64(hypot, 2, 2) { GIVE(hypot(a, b)); }
F64(erf, 1, 2) { GIVE(erf(a)); }
F64(fmod, 2, 0) { GIVE(fmod(a, b)); }
F64(round, 1, 0) { GIVE(round(a)); }
F64(rint, 1, 0) { GIVE(rint(a)); }
F64(floor, 1, 0) { GIVE(floor(a)); }
F64(llround, 1, 0) { GIVE(llround(a)); }
F64(ilogb, 1, 0) { GIVE(ilogb(a)); }
F64(fmin, 2, 0) { GIVE(fmin(a, b)); }
F64(nextafter, 2, 0) { GIVE(nextafter(a, b)); }
F64(frexp, 1, 0) { GIVE(frexp(a, &n)); }
F64(modf, 1, 0) { GIVE(modf(a, &s)); }
F64(ldexp, 1, 0) { GIVE(ldexp(a, i % 600 - 300)); }
F64(divide, 2, 0) { GIVE(a / b); }
F64(classify, 1, 0) { GIVE(isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * !!signbit(a)); }

F32(saturate, 1, 0) { GIVE(__saturatef(a)); }
TAME32(fast_sin, 1, 3) { GIVE(__sinf(a)); }
TAME32(fast_cos, 1, 3) { GIVE(__cosf(a)); }
TAME32(fast_tan, 1, 3) { GIVE(__tanf(a)); }
TAME32(fast_exp, 1, 3) { GIVE(__expf(a)); }
TAME32(fast_log, 1, 3) { GIVE(__logf(a)); }
TAME32(fast_pow, 2, 8) { GIVE(__powf(a, b)); }
TAME32(fast_divide, 2, 2) { GIVE(__fdividef(a, b)); }

template <class T> __device__ T in_a_branch(T a, T b, T c, T d, u64* out) {
    T product = a * b;
    if (d > 0) {
        *(volatile u64*)out = 1;
        return c - product;
    }
    return product - d;
}

template <class T> __device__ T orbit(T a, T b, int steps) {
    T x = 0, y = 0;
    for (int k = 0; k < steps && x * x + y * y < 4; k++) {
        T next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
    }
    return x - y;
}

template <class T> __device__ T repeated(T a, T b, T c, int steps) {
    for (int k = 0; k < steps; k++) c -= a * b;
    return c;
}

PLAIN32(sum32) { GIVE(a * b + c); }
PLAIN32(difference32) { GIVE(a * b - c); }
PLAIN32(subtracted32) { GIVE(c - a * b); }
PLAIN32(cross32) { GIVE(a * b - c * d); }
PLAIN32(dot32) { GIVE(a * b + c * d); }
PLAIN32(lerp32) { GIVE(a * (1 - c) + b * c); }
PLAIN32(kept32) { GIVE(s = a * b, s - c); }
PLAIN32(twice32) { GIVE(s = a * b - d, a * b - c); }
PLAIN32(butterfly32) { GIVE(s = a * b + c * d, a * b - c * d); }
PLAIN32(branch32) { GIVE(in_a_branch(a, b, c, d, out + 2 * i)); }
PLAIN32(orbit32) { GIVE(orbit(a, b, i % 40)); }
PLAIN32(repeated32) { GIVE(repeated(a, b, c, i % 9)); }
PLAIN64(sum64) { GIVE(a * b + c); }
PLAIN64(difference64) { GIVE(a * b - c); }
PLAIN64(subtracted64) { GIVE(c - a * b); }
PLAIN64(cross64) { GIVE(a * b - c * d); }
PLAIN64(dot64) { GIVE(a * b + c * d); }
PLAIN64(lerp64) { GIVE(a * (1 - c) + b * c); }
PLAIN64(kept64) { GIVE(s = a * b, s - c); }
PLAIN64(twice64) { GIVE(s = a * b - d, a * b - c); }
PLAIN64(butterfly64) { GIVE(s = a * b + c * d, a * b - c * d); }
PLAIN64(branch64) { GIVE(in_a_branch(a, b, c, d, out + 2 * i)); }
PLAIN64(orbit64) { GIVE(orbit(a, b, i % 40)); }
PLAIN64(repeated64) { GIVE(repeated(a, b, c, i % 9)); }
