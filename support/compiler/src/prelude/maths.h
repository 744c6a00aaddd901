
// The maths library, for doubles. Each function deals with its special cases, and then uses pairs.

namespace __prelude {
// Below this, sin(x) and its like round to x.
constexpr double TINY = 0x1p-28;

// e^(x * factor), for any x.
PRELUDE_FUNCTION double exp_of_product(double x, Pair factor) {
    if (isnan(x)) return x;
    double rough = x * factor.high;
    return exponential(fabs(rough) > 2000 ? rough : factor * x).value();
}

// ln(x) / divisor, for any x.
PRELUDE_FUNCTION double log_over(double x, Pair divisor) {
    if (x > 0 && x < INF) return (logarithm(x) / divisor).high;
    return x == 0 ? -INF : x > 0 ? x : NOT_A_NUMBER;
}

// The angle of the point (x, y), from 0 to pi. Both are finite, y is not negative, and one is not 0.
PRELUDE_FUNCTION double direction(Pair y, Pair x) {
    bool is_left = signbit(x.high), is_steep = y.high > fabs(x.high);
    if (is_left) x = -x;
    Pair angle = arctangent(is_steep ? x / y : y / x);
    if (is_steep) angle = scaled(pi(), 0.5) - angle;
    return (is_left ? pi() - angle : angle).high;
}

// From here on erfc has a short continued fraction. Below it, erf has a short series.
constexpr double ERF_TAIL = 1.5;

PRELUDE_FUNCTION Pair small_erf(Pair x) {
    Pair square = x * x;
    double tail = 1;
    for (int n = 61; n > 9; n -= 2) tail = fma(tail, 2 * square.high / n, 1.0);
    Pair total = tail;
    for (int n = 9; n > 1; n -= 2) total = total * square / (0.5 * n) + 1;
    return (exponential(-square).minus_one() + 1) * total / scaled(root_of_pi(), 0.5) * x;
}

PRELUDE_FUNCTION double large_erfc(Pair x) {
    if (x.high > 28) return 0;
    double tail = x.high;
    for (int n = 16 + (int)(300 / (x.high * x.high)); n > 1; n--) tail = x.high + 0.5 * n / tail;
    return exponential(-(x * x)).times(Pair(1) / (root_of_pi() * (x + 0.5 / tail)));
}

PRELUDE_FUNCTION double any_erfc(Pair x) {
    if (!(fabs(x.high) >= ERF_TAIL)) return isnan(x.high) ? x.high : (Pair(1) - small_erf(x)).high;
    double tail = large_erfc(x.high < 0 ? -x : x);
    return x.high < 0 ? 2 - tail : tail;
}

// For an x from 1 to 200. It is Stirling's series, after x has been raised to 20.
PRELUDE_FUNCTION Pair log_gamma(Pair x) {
    Pair passed = 1;
    for (; x.high < 20; x = x + 1) passed = passed * x;
    double r = 1 / (x.high * x.high);
    double tail = 1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r * (1.0 / 1188 - r * 691 / 360360))));
    return (x - 0.5) * logarithm(x) - x + tail / x.high + logarithm(root_of_pi() / root_of_half() / passed);
}
}

PRELUDE_FUNCTION double exp(double x) { return isnan(x) ? x : __prelude::exponential(x).value(); }
PRELUDE_FUNCTION double exp2(double x) { return __prelude::exp_of_product(x, __prelude::ln2()); }
PRELUDE_FUNCTION double exp10(double x) { return __prelude::exp_of_product(x, __prelude::ln10()); }
PRELUDE_FUNCTION double expm1(double x) {
    if (x == 0 || isnan(x)) return x;
    __prelude::Power power = __prelude::exponential(fmax(x, -50.0));
    return x > 50 ? power.value() : power.minus_one().high;
}

PRELUDE_FUNCTION double log(double x) { return __prelude::log_over(x, 1); }
PRELUDE_FUNCTION double log2(double x) { return __prelude::log_over(x, __prelude::ln2()); }
PRELUDE_FUNCTION double log10(double x) { return __prelude::log_over(x, __prelude::ln10()); }
PRELUDE_FUNCTION double log1p(double x) {
    using namespace __prelude;
    if (fabs(x) < 0x1p-54 || x == INF) return x;
    return x > -1 ? logarithm(sum(1, x)).high : x == -1 ? -INF : NOT_A_NUMBER;
}

PRELUDE_FUNCTION double pow(double x, double y) {
    using namespace __prelude;
    if (y == 0 || x == 1 || (x == -1 && isinf(y))) return 1;
    if (isnan(x) || isnan(y)) return x + y;
    bool is_whole = y == trunc(y), is_odd = is_whole && y / 2 != trunc(y / 2);
    double size;
    if (x == 0 || isinf(x)) size = (x == 0) == (y < 0) ? INF : 0;
    else if (x < 0 && !is_whole) return NOT_A_NUMBER;
    else size = exp_of_product(y, logarithm(fabs(x)));
    return is_odd ? copysign(size, x) : size;
}

PRELUDE_FUNCTION double cbrt(double x) {
    if (x == 0 || !isfinite(x)) return x;
    return copysign(__prelude::exponential(__prelude::logarithm(fabs(x)) / 3).value(), x);
}

PRELUDE_FUNCTION double rsqrt(double x) {
    double guess = 1 / sqrt(x);
    if (!(x > 0 && isfinite(x))) return guess;
    return fma(guess / 2, (__prelude::Pair(1) - __prelude::product(x, guess) * guess).high, guess);
}

PRELUDE_FUNCTION double hypot(double x, double y) {
    using namespace __prelude;
    if (isinf(x) || isinf(y)) return INF;
    int exponent;
    frexp(fmax(fabs(x), fabs(y)), &exponent);
    x = ldexp(x, -exponent), y = ldexp(y, -exponent);
    return ldexp(root(product(x, x) + product(y, y)).high, exponent);
}

// Of an infinity, these give x - x, which is a NaN.
PRELUDE_FUNCTION double sin(double x) { return x == 0 ? x : isfinite(x) ? __prelude::angle(x).sine().high : x - x; }
PRELUDE_FUNCTION double cos(double x) { return isfinite(x) ? __prelude::angle(x).sine(1).high : x - x; }
PRELUDE_FUNCTION double tan(double x) {
    if (x == 0 || !isfinite(x)) return x == 0 ? x : x - x;
    __prelude::Angle angle = __prelude::angle(x);
    return (angle.sine() / angle.sine(1)).high;
}
PRELUDE_FUNCTION double sinpi(double x) { return x == trunc(x) || isnan(x) ? x * 0 : __prelude::half_turns(x).sine().high; }
PRELUDE_FUNCTION double cospi(double x) { return isfinite(x) ? __prelude::half_turns(x).sine(1).high + 0.0 : x - x; }

PRELUDE_FUNCTION double atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return x + y;
    if (isinf(x) || isinf(y)) x = copysign(isinf(x), x), y = copysign(isinf(y), y);
    if (y == 0) x = copysign(1, x);
    // The remainder of a division of tiny numbers would be lost.
    double scale = fmax(fabs(x), fabs(y)) < 0x1p500 ? 0x1p200 : 1;
    return copysign(__prelude::direction(fabs(y) * scale, x * scale), y);
}
PRELUDE_FUNCTION double atan(double x) { return atan2(x, 1.0); }
PRELUDE_FUNCTION double asin(double x) {
    using namespace __prelude;
    return copysign(direction(fabs(x), root(sum(1, -x) * sum(1, x))), x);
}
PRELUDE_FUNCTION double acos(double x) {
    using namespace __prelude;
    return direction(root(sum(1, -x) * sum(1, x)), x);
}

PRELUDE_FUNCTION double sinh(double x) {
    using namespace __prelude;
    if (!(fabs(x) >= TINY)) return x;
    Power power = exponential(fabs(x));
    if (fabs(x) > 50) return copysign(power.times(0.5), x);
    Pair above = power.minus_one();
    return copysign((above + above / (above + 1)).high / 2, x);
}
PRELUDE_FUNCTION double cosh(double x) {
    using namespace __prelude;
    if (isnan(x)) return x;
    Power power = exponential(fabs(x));
    if (fabs(x) > 50) return power.times(0.5);
    Pair whole = power.minus_one() + 1;
    return (whole + Pair(1) / whole).high / 2;
}
PRELUDE_FUNCTION double tanh(double x) {
    if (!(fabs(x) >= __prelude::TINY)) return x;
    __prelude::Pair above = __prelude::exponential(2 * fmin(fabs(x), 25.0)).minus_one();
    return copysign((above / (above + 2)).high, x);
}
PRELUDE_FUNCTION double asinh(double x) {
    using namespace __prelude;
    if (fabs(x) < TINY || !isfinite(x)) return x;
    Pair half = fabs(x) > 0x1p60 ? fabs(x) : scaled(root(product(x, x) + 1) + fabs(x), 0.5);
    return copysign((logarithm(half) + ln2()).high, x);
}
PRELUDE_FUNCTION double acosh(double x) {
    using namespace __prelude;
    if (!(x > 1 && x < INF)) return x == 1 ? 0 : x == INF ? x : NOT_A_NUMBER;
    return (logarithm(x > 0x1p60 ? x : scaled(root(sum(x, -1) * sum(x, 1)) + x, 0.5)) + ln2()).high;
}
PRELUDE_FUNCTION double atanh(double x) {
    using namespace __prelude;
    if (fabs(x) < TINY) return x;
    if (!(fabs(x) < 1)) return fabs(x) == 1 ? x * INF : NOT_A_NUMBER;
    return logarithm(sum(1, x) / sum(1, -x)).high / 2;
}

PRELUDE_FUNCTION double erf(double x) {
    using namespace __prelude;
    if (isnan(x)) return x;
    return copysign(fabs(x) < ERF_TAIL ? small_erf(x).high : 1 - large_erfc(fabs(x)), x);
}
PRELUDE_FUNCTION double erfc(double x) { return __prelude::any_erfc(x); }
PRELUDE_FUNCTION double normcdf(double x) {
    return fabs(x) > 40 ? x > 0 : __prelude::any_erfc(__prelude::root_of_half() * -x) / 2;
}

// Halley's method, from Winitzki's estimate.
PRELUDE_FUNCTION double erfinv(double y) {
    using namespace __prelude;
    double size = fabs(y), half_root = root_of_pi().high / 2;
    if (size < TINY) return y * half_root;
    if (!(size < 1)) return size == 1 ? y * INF : NOT_A_NUMBER;
    double spread = -log1p(-size * size), bend = 4.33 - spread / 2;
    double x = sqrt(sqrt(bend * bend + spread / 0.147) - bend);
#pragma unroll 1
    for (int step = 0; step < 4; step++) {
        double excess = x < ERF_TAIL ? (small_erf(x) - size).high : (1 - size) - large_erfc(x);
        double newton = excess * half_root * exp(x * x);
        x -= newton / (1 + x * newton);
    }
    return copysign(x, y);
}

PRELUDE_FUNCTION double tgamma(double x) {
    using namespace __prelude;
    if (fabs(x) < 0x1p-60) return 1 / x;
    if (isnan(x) || (x < 0 && x == trunc(x))) return NOT_A_NUMBER;
    if (x > 199) return INF;
    // Gamma(x) is Gamma(1 + x) / x, and also pi / (sin(pi x) Gamma(1 - x)).
    Pair logarithm = log_gamma(sum(1, fmin(fabs(x), 199.0)));
    return exponential(x > 0 ? logarithm : -logarithm).times(x > 0 ? Pair(1) / x : pi() / half_turns(x).sine());
}
