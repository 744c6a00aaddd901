
// The maths library works in pairs of doubles, whose sum has about 100 bits. So a plain Taylor
// series gives a result that is good to a double's last place. This part has those series.

namespace __prelude {
struct Pair {
    double high, low;
    PRELUDE_METHOD constexpr Pair(double high, double low = 0) : high(high), low(low) {}
};

// Functions, because a kernel cannot refer to a constant that is a struct.
PRELUDE_FUNCTION Pair pi() { return {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53}; }
PRELUDE_FUNCTION Pair ln2() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }
PRELUDE_FUNCTION Pair ln10() { return {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}; }
PRELUDE_FUNCTION Pair root_of_pi() { return {0x1.c5bf891b4ef6bp+0, -0x1.618f13eb7ca89p-54}; }
PRELUDE_FUNCTION Pair root_of_half() { return {0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55}; }

// These two lose nothing. The intrinsics keep their steps from being fused.
PRELUDE_FUNCTION Pair sum(double a, double b) {
    double high = __dadd_rn(a, b), part = __dsub_rn(high, a);
    return {high, __dsub_rn(a, high - part) + __dsub_rn(b, part)};
}
PRELUDE_FUNCTION Pair product(double a, double b) {
    double high = __dmul_rn(a, b);
    return {high, fma(a, b, -high)};
}

// The same as sum(), if `low` is much the smaller.
PRELUDE_FUNCTION Pair joined(double high, double low) {
    double total = __dadd_rn(high, low);
    return {total, __dsub_rn(low, __dsub_rn(total, high))};
}

PRELUDE_FUNCTION Pair operator-(Pair a) { return {-a.high, -a.low}; }
PRELUDE_FUNCTION Pair operator+(Pair a, Pair b) {
    Pair highs = sum(a.high, b.high);
    return joined(highs.high, highs.low + (a.low + b.low));
}
PRELUDE_FUNCTION Pair operator-(Pair a, Pair b) { return a + -b; }
PRELUDE_FUNCTION Pair operator*(Pair a, Pair b) {
    Pair highs = product(a.high, b.high);
    return joined(highs.high, fma(a.high, b.low, fma(a.low, b.high, highs.low)));
}
PRELUDE_FUNCTION Pair operator/(Pair a, Pair b) {
    double guess = a.high / b.high;
    return joined(guess, (fma(-guess, b.high, a.high) + fma(-guess, b.low, a.low)) / b.high);
}
PRELUDE_FUNCTION Pair root(Pair a) {
    double guess = sqrt(a.high);
    return guess == 0 ? Pair(0) : joined(guess, (fma(-guess, guess, a.high) + a.low) / (2 * guess));
}
PRELUDE_FUNCTION Pair scaled(Pair a, double power) { return {a.high * power, a.low * power}; }

// The sum of x^k / (first + step * k)!, for k from 0.
template <int first, int step, int terms> PRELUDE_FUNCTION double factorial_series(double x) {
    double total = 0, factorial = 1;
#pragma unroll
    for (int n = 2; n <= first + step * (terms - 1); n++) factorial *= n;
#pragma unroll
    for (int n = first + step * (terms - 1); n >= first; n -= step) {
        total = fma(total, x, 1 / factorial);
        factorial /= step == 1 ? n : n * (n - 1);
    }
    return total;
}

// The sum of x^k / (first + 2k), for k from 0.
template <int first, int terms> PRELUDE_FUNCTION double odd_series(double x) {
    double total = 0;
#pragma unroll
    for (int k = terms - 1; k >= 0; k--) total = fma(total, x, 1.0 / (first + 2 * k));
    return total;
}

// e^x is (1 + fraction) * 2^exponent.
struct Power {
    Pair fraction;
    int exponent;
    PRELUDE_METHOD double times(Pair factor) const { return ldexp(((fraction + 1) * factor).high, exponent); }
    PRELUDE_METHOD double value() const { return ldexp((fraction + 1).high, exponent); }
    // For an exponent that a double can have.
    PRELUDE_METHOD Pair minus_one() const {
        double power = power_of_two(exponent);
        return scaled(fraction, power) + sum(power, -1);
    }
};

// For any x but a NaN.
PRELUDE_FUNCTION Power exponential(Pair x) {
    if (fabs(x.high) > 2000) x = copysign(2000, x.high);
    double whole = rint(x.high * (1 / ln2().high));
    Pair rest = x - ln2() * whole, square = rest * rest;
    double tail = square.high * rest.high * factorial_series<3, 1, 13>(rest.high);
    return {rest + (scaled(square, 0.5) + tail), (int)whole};
}

// For a finite x above 0. It is 2 atanh((m - 1) / (m + 1)), where m is x brought near to 1.
PRELUDE_FUNCTION Pair logarithm(Pair x) {
    int exponent;
    double near_one = frexp(x.high, &exponent);
    if (near_one < root_of_half().high) near_one *= 2, exponent--;
    Pair above = sum(near_one - 1, x.low * (near_one / fmax(x.high, 0x1p-1022)));
    Pair ratio = above / (above + 2), square = ratio * ratio;
    Pair tail = square * (Pair(1) / 3 + square.high * odd_series<5, 12>(square.high));
    return ln2() * exponent + scaled(ratio + ratio * tail, 2);
}

// For an x from 0 to 1. The angle is halved twice, to make the series short.
PRELUDE_FUNCTION Pair arctangent(Pair x) {
    if (x.high < 0x1p-40) return x;
    x = x / (root(x * x + 1) + 1);
    x = x / (root(x * x + 1) + 1);
    double square = x.high * x.high;
    return scaled(x - x.high * square * odd_series<3, 12>(-square), 4);
}

// An angle, as a number of quarter turns and at most half of one more.
struct Angle {
    int quarters;
    Pair rest;
    // With `more` at 1, it is the cosine.
    PRELUDE_METHOD Pair sine(int more = 0) const {
        Pair square = rest * rest, result = 0;
        double x = square.high;
        if ((quarters + more) & 1) result = Pair(1) - scaled(square, 0.5) + x * x * factorial_series<4, 2, 8>(-x);
        else result = rest - rest * (x * factorial_series<3, 2, 9>(-x));
        return (quarters + more) & 2 ? -result : result;
    }
};

// Payne and Hanek's way: of all the bits of 2/pi, only 192 matter to a given x.
PRELUDE_FUNCTION Angle huge_angle(double x) {
    // The whole part, and then the fraction.
    static const u64 two_over_pi[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
        0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
        0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
        0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
    };
    u64 bits = __double_as_longlong(x), digits = bits << 12 >> 12 | 1ULL << 52, window[3];
    int first = (bits >> 52 & 2047) - 1075 + 62, shift = first % 64;
#pragma unroll
    for (int k = 0; k < 3; k++)
        window[k] = two_over_pi[first / 64 + k] << shift | two_over_pi[first / 64 + k + 1] >> 1 >> (63 - shift);
    // The product's top two bits count quarter turns, and the others are the fraction of one.
    u64 carried = __umul64hi(digits, window[2]), low = digits * window[1] + carried;
    u64 high = digits * window[0] + __umul64hi(digits, window[1]) + (low < carried);
    i64 fraction = (i64)(high << 2) >> 2;
    Pair rest = sum((fraction >> 32) * 0x1p-30, (u32)fraction * 0x1p-62) + (low >> 32) * 0x1p-94 + (u32)low * 0x1p-126;
    int quarters = (high - fraction) >> 62;
    rest = rest * scaled(pi(), 0.5);
    return x < 0 ? Angle{-quarters, -rest} : Angle{quarters, rest};
}

// Of a finite number of radians.
PRELUDE_FUNCTION Angle angle(double x) {
    if (fabs(x) > 0x1p30) return huge_angle(x);
    // The last term has the bits of pi / 2 that a pair has no room for.
    double whole = rint(x * (2 / pi().high)), rest = fma(-whole, pi().high / 2, x);
    return {(int)whole, Pair(rest) - product(whole, pi().low / 2) - whole * -0x1.f1976b7ed8fbcp-110};
}

// Of a finite multiple of pi.
PRELUDE_FUNCTION Angle half_turns(double x) {
    x -= 2 * rint(x / 2);
    double whole = rint(2 * x);
    return {(int)whole, pi() * (x - whole / 2)};
}
}
