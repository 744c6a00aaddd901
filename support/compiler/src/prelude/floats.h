
// The intrinsics on floats, and the functions whose results are exact.

PRELUDE_FUNCTION int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
PRELUDE_FUNCTION unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
PRELUDE_FUNCTION float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
PRELUDE_FUNCTION float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
PRELUDE_FUNCTION long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
PRELUDE_FUNCTION double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
PRELUDE_FUNCTION int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
PRELUDE_FUNCTION int __double2loint(double x) { return __double_as_longlong(x); }
PRELUDE_FUNCTION double __hiloint2double(int high, int low) { return __prelude::bits_as<double>(make_int2(low, high)); }

// Those whose names end with a way of rounding: `end` is CUDA's name for it, and `mode` is PTX's.
#define PRELUDE_ROUNDED_ARITHMETIC(end, mode, letter, fma, T, t, type)              \
    PRELUDE_BINARY(__##letter##add##end, "add" mode type, T, t)                     \
    PRELUDE_BINARY(__##letter##sub##end, "sub" mode type, T, t)                     \
    PRELUDE_BINARY(__##letter##mul##end, "mul" mode type, T, t)                     \
    PRELUDE_BINARY(__##letter##div##end, "div" mode type, T, t)                     \
    PRELUDE_UNARY(__##letter##rcp##end, "rcp" mode type, T, t, T, t)                \
    PRELUDE_UNARY(__##letter##sqrt##end, "sqrt" mode type, T, t, T, t)              \
    PRELUDE_TERNARY(__##fma##end, "fma" mode type, T, t)
#define PRELUDE_ROUNDED_INTEGER(end, mode, name, T, t, type)                                \
    PRELUDE_UNARY(__float2##name##end, "cvt" mode "i" type ".f32", T, t, float, "f")        \
    PRELUDE_UNARY(__double2##name##end, "cvt" mode "i" type ".f64", T, t, double, "d")      \
    PRELUDE_UNARY(__##name##2float##end, "cvt" mode ".f32" type, float, "f", T, t)          \
    PRELUDE_UNARY(__##name##2double##end, "cvt" mode ".f64" type, double, "d", T, t)
#define PRELUDE_ROUNDED(end, mode)                                                  \
    PRELUDE_ROUNDED_ARITHMETIC(end, mode, f, fmaf, float, "f", ".f32")              \
    PRELUDE_ROUNDED_ARITHMETIC(end, mode, d, fma, double, "d", ".f64")              \
    PRELUDE_ROUNDED_INTEGER(end, mode, int, int, "r", ".s32")                       \
    PRELUDE_ROUNDED_INTEGER(end, mode, uint, unsigned, "r", ".u32")                 \
    PRELUDE_ROUNDED_INTEGER(end, mode, ll, long long, "l", ".s64")                  \
    PRELUDE_ROUNDED_INTEGER(end, mode, ull, unsigned long long, "l", ".u64")        \
    PRELUDE_UNARY(__double2float##end, "cvt" mode ".f32.f64", float, "f", double, "d")

PRELUDE_ROUNDED(_rn, ".rn")
PRELUDE_ROUNDED(_rz, ".rz")
PRELUDE_ROUNDED(_ru, ".rp")
PRELUDE_ROUNDED(_rd, ".rm")

// The fast functions.
PRELUDE_UNARY(__saturatef, "cvt.sat.f32.f32", float, "f", float, "f")
PRELUDE_UNARY(__sinf, "sin.approx.f32", float, "f", float, "f")
PRELUDE_UNARY(__cosf, "cos.approx.f32", float, "f", float, "f")
PRELUDE_UNARY(__log2f, "lg2.approx.f32", float, "f", float, "f")
PRELUDE_UNARY(exp2f, "ex2.approx.f32", float, "f", float, "f")
PRELUDE_UNARY(rsqrtf, "rsqrt.approx.f32", float, "f", float, "f")
PRELUDE_BINARY(__fdividef, "div.approx.f32", float, "f")
PRELUDE_FUNCTION float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
PRELUDE_FUNCTION float __expf(float x) { return exp2f(x * 1.44269504f); }
PRELUDE_FUNCTION float __exp10f(float x) { return exp2f(x * 3.32192809f); }
PRELUDE_FUNCTION float __logf(float x) { return __log2f(x) * 0.693147181f; }
PRELUDE_FUNCTION float __log10f(float x) { return __log2f(x) * 0.301029996f; }
PRELUDE_FUNCTION float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
PRELUDE_FUNCTION float fdividef(float x, float y) { return x / y; }
PRELUDE_FUNCTION void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

// The functions that are written the same way for both types. Those of float end with `f`.
#define PRELUDE_EXACT(T, f, Bits)                                                                   \
    PRELUDE_FUNCTION T fabs##f(T x) { return __builtin_fabs##f(x); }                                \
    PRELUDE_FUNCTION T sqrt##f(T x) { return __builtin_sqrt##f(x); }                                \
    PRELUDE_FUNCTION T floor##f(T x) { return __builtin_floor##f(x); }                              \
    PRELUDE_FUNCTION T ceil##f(T x) { return __builtin_ceil##f(x); }                                \
    PRELUDE_FUNCTION T trunc##f(T x) { return __builtin_trunc##f(x); }                              \
    PRELUDE_FUNCTION T rint##f(T x) { return __builtin_rint##f(x); }                                \
    PRELUDE_FUNCTION T nearbyint##f(T x) { return __builtin_rint##f(x); }                           \
    PRELUDE_FUNCTION T fmin##f(T x, T y) { return __builtin_fmin##f(x, y); }                        \
    PRELUDE_FUNCTION T fmax##f(T x, T y) { return __builtin_fmax##f(x, y); }                        \
    PRELUDE_FUNCTION T copysign##f(T x, T y) { return __builtin_copysign##f(x, y); }                \
    PRELUDE_FUNCTION T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                  \
    PRELUDE_FUNCTION T fdim##f(T x, T y) { return x <= y ? 0 : x - y; }                             \
    PRELUDE_FUNCTION T nan##f(const char *) { return __builtin_nan##f(""); }                        \
    PRELUDE_FUNCTION T abs(T x) { return fabs##f(x); }                                              \
    PRELUDE_FUNCTION T min(T x, T y) { return fmin##f(x, y); }                                      \
    PRELUDE_FUNCTION T max(T x, T y) { return fmax##f(x, y); }                                      \
    PRELUDE_FUNCTION bool isnan(T x) { return x != x; }                                             \
    PRELUDE_FUNCTION bool isinf(T x) { return fabs##f(x) == __builtin_inf##f(); }                   \
    PRELUDE_FUNCTION bool isfinite(T x) { return fabs##f(x) < __builtin_inf##f(); }                 \
    PRELUDE_FUNCTION bool signbit(T x) { return __builtin_bit_cast(Bits, x) < 0; }                  \
    PRELUDE_FUNCTION T round##f(T x) {                                                              \
        T whole = trunc##f(x);                                                                      \
        return fabs##f(x - whole) >= (T)0.5 ? whole + copysign##f(1, x) : whole;                    \
    }                                                                                               \
    PRELUDE_FUNCTION T modf##f(T x, T *whole) {                                                     \
        *whole = trunc##f(x);                                                                       \
        return copysign##f(isinf(x) ? 0 : x - trunc##f(x), x);                                      \
    }                                                                                               \
    PRELUDE_FUNCTION T nextafter##f(T x, T y) {                                                     \
        if (isnan(x) || isnan(y)) return x + y;                                                     \
        if (x == y) return y;                                                                       \
        if (x == 0) return copysign##f(__builtin_bit_cast(T, (Bits)1), y);                          \
        return __builtin_bit_cast(T, __builtin_bit_cast(Bits, x) + ((x < y) == (x > 0) ? 1 : -1));  \
    }                                                                                               \
    PRELUDE_FUNCTION long long llrint##f(T x) { return __##T##2ll_rn(x); }                          \
    PRELUDE_FUNCTION long long llround##f(T x) { return __##T##2ll_rz(round##f(x)); }               \
    PRELUDE_FUNCTION long lrint##f(T x) { return llrint##f(x); }                                    \
    PRELUDE_FUNCTION long lround##f(T x) { return llround##f(x); }

PRELUDE_EXACT(float, f, int)
PRELUDE_EXACT(double, , long long)
PRELUDE_FUNCTION double min(float x, double y) { return fmin(x, y); }
PRELUDE_FUNCTION double min(double x, float y) { return fmin(x, y); }
PRELUDE_FUNCTION double max(float x, double y) { return fmax(x, y); }
PRELUDE_FUNCTION double max(double x, float y) { return fmax(x, y); }

namespace __prelude {
constexpr double INF = __builtin_inf(), NOT_A_NUMBER = __builtin_nan("");
// For an exponent from -1022 to 1023.
PRELUDE_FUNCTION double power_of_two(int exponent) { return __longlong_as_double((i64)(exponent + 1023) << 52); }
}

PRELUDE_FUNCTION double frexp(double x, int *exponent) {
    *exponent = 0;
    if (x == 0 || !isfinite(x)) return x;
    bool is_tiny = fabs(x) < 0x1p-1022;
    long long bits = __double_as_longlong(is_tiny ? x * 0x1p64 : x);
    *exponent = (bits >> 52 & 2047) - (is_tiny ? 1086 : 1022);
    return __longlong_as_double((bits & ~(2047LL << 52)) | 1022LL << 52);
}

PRELUDE_FUNCTION double ldexp(double x, int exponent) {
    int own;
    x = frexp(x, &own);
    int total = max(-1100LL, min((long long)own + exponent, 1100LL));
    // Only the second product can be rounded.
    return __dmul_rn(x * __prelude::power_of_two(total / 2), __prelude::power_of_two(total - total / 2));
}

PRELUDE_FUNCTION int ilogb(double x) {
    int exponent;
    frexp(x, &exponent);
    return isinf(x) ? __INT_MAX__ : x == 0 || isnan(x) ? -__INT_MAX__ - 1 : exponent - 1;
}

PRELUDE_FUNCTION double logb(double x) { return x == 0 ? -__prelude::INF : isfinite(x) ? ilogb(x) : fabs(x); }

// Long division, a bit at a time. Each subtraction is exact.
PRELUDE_FUNCTION double fmod(double x, double y) {
    if (!isfinite(x) || isnan(y) || y == 0) return __prelude::NOT_A_NUMBER;
    double rest = fabs(x), divisor = fabs(y);
    if (rest < divisor) return x;
    for (double part = ldexp(divisor, ilogb(x) - ilogb(y));; part /= 2) {
        if (rest >= part) rest -= part;
        if (part == divisor) return copysign(rest, x);
    }
}

PRELUDE_FUNCTION double remainder(double x, double y) {
    double divisor = fabs(y), rest = fabs(fmod(x, 2 * divisor));
    // The quotient is now from 0 to 2, and a tie goes to the even one.
    if (2 * rest > divisor) {
        rest -= divisor;
        if (2 * rest >= divisor) rest -= divisor;
    }
    return signbit(x) ? -rest : rest;
}
