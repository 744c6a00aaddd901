
// The maths library for floats, and C++'s overloads of both.

// The commonest by far, so it does without doubles: 2^(x log2(e)), with the whole part taken out.
PRELUDE_FUNCTION float expf(float x) {
    x = fabsf(x) > 120 ? copysignf(120, x) : x;
    float whole = rintf(x * 0x1.715476p0f);
    float rest = fmaf(x, 0x1.4ae0cp-26f, fmaf(x, 0x1.715476p0f, -whole));
    int exponent = __float2int_rn(whole), half = exponent >> 1;
    return __fmul_rn(exp2f(rest) * __int_as_float((half + 127) << 23), __int_as_float((exponent - half + 127) << 23));
}

// With floats, name() is namef(). As in NVRTC, a call with an int, or with both types, is ambiguous.
#define PRELUDE_OVERLOAD_1(name) PRELUDE_FUNCTION float name(float x) { return name##f(x); }
#define PRELUDE_OVERLOAD_2(name) PRELUDE_FUNCTION float name(float x, float y) { return name##f(x, y); }
// The others are the double's function, rounded.
#define PRELUDE_BY_DOUBLE_1(name)                                                 \
    PRELUDE_FUNCTION float name##f(float x) { return name((double)x); }           \
    PRELUDE_OVERLOAD_1(name)
#define PRELUDE_BY_DOUBLE_2(name)                                                             \
    PRELUDE_FUNCTION float name##f(float x, float y) { return name((double)x, (double)y); }   \
    PRELUDE_OVERLOAD_2(name)

PRELUDE_FUNCTION int ilogbf(float x) { return ilogb((double)x); }
PRELUDE_FUNCTION float frexpf(float x, int *exponent) { return frexp((double)x, exponent); }
PRELUDE_FUNCTION float ldexpf(float x, int exponent) { return ldexp((double)x, exponent); }
PRELUDE_FUNCTION float scalbnf(float x, int exponent) { return ldexp((double)x, exponent); }
PRELUDE_FUNCTION double scalbn(double x, int exponent) { return ldexp(x, exponent); }

PRELUDE_OVERLOAD_1(fabs) PRELUDE_OVERLOAD_1(sqrt) PRELUDE_OVERLOAD_1(rsqrt)
PRELUDE_OVERLOAD_1(floor) PRELUDE_OVERLOAD_1(ceil) PRELUDE_OVERLOAD_1(trunc) PRELUDE_OVERLOAD_1(round)
PRELUDE_OVERLOAD_1(rint) PRELUDE_OVERLOAD_1(nearbyint) PRELUDE_OVERLOAD_1(exp) PRELUDE_OVERLOAD_1(exp2)
PRELUDE_OVERLOAD_2(fmin) PRELUDE_OVERLOAD_2(fmax) PRELUDE_OVERLOAD_2(fdim)
PRELUDE_OVERLOAD_2(copysign) PRELUDE_OVERLOAD_2(nextafter)

PRELUDE_BY_DOUBLE_1(exp10) PRELUDE_BY_DOUBLE_1(expm1) PRELUDE_BY_DOUBLE_1(cbrt) PRELUDE_BY_DOUBLE_1(logb)
PRELUDE_BY_DOUBLE_1(log) PRELUDE_BY_DOUBLE_1(log2) PRELUDE_BY_DOUBLE_1(log10) PRELUDE_BY_DOUBLE_1(log1p)
PRELUDE_BY_DOUBLE_1(sin) PRELUDE_BY_DOUBLE_1(cos) PRELUDE_BY_DOUBLE_1(tan)
PRELUDE_BY_DOUBLE_1(sinpi) PRELUDE_BY_DOUBLE_1(cospi)
PRELUDE_BY_DOUBLE_1(asin) PRELUDE_BY_DOUBLE_1(acos) PRELUDE_BY_DOUBLE_1(atan)
PRELUDE_BY_DOUBLE_1(sinh) PRELUDE_BY_DOUBLE_1(cosh) PRELUDE_BY_DOUBLE_1(tanh)
PRELUDE_BY_DOUBLE_1(asinh) PRELUDE_BY_DOUBLE_1(acosh) PRELUDE_BY_DOUBLE_1(atanh)
PRELUDE_BY_DOUBLE_1(erf) PRELUDE_BY_DOUBLE_1(erfc) PRELUDE_BY_DOUBLE_1(erfinv)
PRELUDE_BY_DOUBLE_1(normcdf) PRELUDE_BY_DOUBLE_1(tgamma)
PRELUDE_BY_DOUBLE_2(pow) PRELUDE_BY_DOUBLE_2(hypot) PRELUDE_BY_DOUBLE_2(atan2)
PRELUDE_BY_DOUBLE_2(fmod) PRELUDE_BY_DOUBLE_2(remainder)

PRELUDE_FUNCTION float pow(float x, int y) { return pow((double)x, (double)y); }
PRELUDE_FUNCTION double pow(double x, int y) { return pow(x, (double)y); }
PRELUDE_FUNCTION float fma(float x, float y, float z) { return fmaf(x, y, z); }
PRELUDE_FUNCTION float frexp(float x, int *exponent) { return frexpf(x, exponent); }
PRELUDE_FUNCTION float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
PRELUDE_FUNCTION float modf(float x, float *whole) { return modff(x, whole); }

PRELUDE_FUNCTION void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
PRELUDE_FUNCTION void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
PRELUDE_FUNCTION void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
PRELUDE_FUNCTION void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
PRELUDE_FUNCTION void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
