
// The intrinsics on integers.

#define PRELUDE_MIN_MAX(Result, A, B)                                                        \
    PRELUDE_FUNCTION Result min(A a, B b) { return (Result)a < (Result)b ? a : b; }          \
    PRELUDE_FUNCTION Result max(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define PRELUDE_INTEGER(T)                                                                   \
    PRELUDE_MIN_MAX(T, T, T)                                                                 \
    PRELUDE_MIN_MAX(unsigned T, unsigned T, unsigned T)                                      \
    PRELUDE_MIN_MAX(unsigned T, T, unsigned T)                                               \
    PRELUDE_MIN_MAX(unsigned T, unsigned T, T)                                               \
    PRELUDE_FUNCTION T abs(T a) { return a < 0 ? 0 - (unsigned T)a : a; }

PRELUDE_INTEGER(int)
PRELUDE_INTEGER(long)
PRELUDE_INTEGER(long long)
PRELUDE_FUNCTION long labs(long a) { return abs(a); }
PRELUDE_FUNCTION long long llabs(long long a) { return abs(a); }
PRELUDE_FUNCTION unsigned umin(unsigned a, unsigned b) { return min(a, b); }
PRELUDE_FUNCTION unsigned umax(unsigned a, unsigned b) { return max(a, b); }
PRELUDE_FUNCTION long long llmin(long long a, long long b) { return min(a, b); }
PRELUDE_FUNCTION long long llmax(long long a, long long b) { return max(a, b); }
PRELUDE_FUNCTION unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
PRELUDE_FUNCTION unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

PRELUDE_FUNCTION int __popc(unsigned a) { return __builtin_popcount(a); }
PRELUDE_FUNCTION int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
PRELUDE_FUNCTION int __clz(int a) { return a ? __builtin_clz(a) : 32; }
PRELUDE_FUNCTION int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
PRELUDE_FUNCTION int __ffs(int a) { return __builtin_ffs(a); }
PRELUDE_FUNCTION int __ffsll(long long a) { return __builtin_ffsll(a); }
PRELUDE_FUNCTION unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
PRELUDE_FUNCTION unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }

PRELUDE_BINARY(__mulhi, "mul.hi.s32", int, "r")
PRELUDE_BINARY(__umulhi, "mul.hi.u32", unsigned, "r")
PRELUDE_BINARY(__mul64hi, "mul.hi.s64", long long, "l")
PRELUDE_BINARY(__umul64hi, "mul.hi.u64", unsigned long long, "l")
PRELUDE_BINARY(__mul24, "mul24.lo.s32", int, "r")
PRELUDE_BINARY(__umul24, "mul24.lo.u32", unsigned, "r")
PRELUDE_TERNARY(__funnelshift_l, "shf.l.wrap.b32", unsigned, "r")
PRELUDE_TERNARY(__funnelshift_r, "shf.r.wrap.b32", unsigned, "r")
PRELUDE_TERNARY(__funnelshift_lc, "shf.l.clamp.b32", unsigned, "r")
PRELUDE_TERNARY(__funnelshift_rc, "shf.r.clamp.b32", unsigned, "r")
PRELUDE_TERNARY(__sad, "sad.s32", unsigned, "r")
PRELUDE_TERNARY(__usad, "sad.u32", unsigned, "r")

namespace __prelude {
PRELUDE_TERNARY(permute, "prmt.b32", unsigned, "r")
}
// The fourth bit of a selector would make PTX spread a sign.
PRELUDE_FUNCTION unsigned __byte_perm(unsigned a, unsigned b, unsigned selectors) {
    return __prelude::permute(a, b, selectors & 0x7777);
}

PRELUDE_FUNCTION int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
PRELUDE_FUNCTION int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
PRELUDE_FUNCTION unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
PRELUDE_FUNCTION unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }

// Works out `lane` from a and b, for each T in two words. `gather` adds it to the result.
#define PRELUDE_EACH_LANE(name, T, lane, gather)                          \
    PRELUDE_FUNCTION unsigned name(unsigned as, unsigned bs) {            \
        unsigned result = 0, bits = 8 * sizeof(T);                        \
        _Pragma("unroll") for (unsigned at = 0; at < 32; at += bits) {    \
            int a = (T)(as >> at), b = (T)(bs >> at);                     \
            unsigned value = (lane) & ((1 << bits) - 1);                  \
            result += gather;                                             \
        }                                                                 \
        return result;                                                    \
    }
#define PRELUDE_PACKED(name, sign, lane, gather)           \
    PRELUDE_EACH_LANE(name##2, sign short, lane, gather)   \
    PRELUDE_EACH_LANE(name##4, sign char, lane, gather)
#define PRELUDE_PACKED_BOTH(name, lane, gather)            \
    PRELUDE_PACKED(name##s, signed, lane, gather)          \
    PRELUDE_PACKED(name##u, unsigned, lane, gather)

PRELUDE_PACKED(__vadd, unsigned, a + b, value << at)
PRELUDE_PACKED(__vsub, unsigned, a - b, value << at)
PRELUDE_PACKED(__vcmpeq, unsigned, -(a == b), value << at)
PRELUDE_PACKED(__vcmpne, unsigned, -(a != b), value << at)
PRELUDE_PACKED_BOTH(__vcmplt, -(a < b), value << at)
PRELUDE_PACKED_BOTH(__vcmpgt, -(a > b), value << at)
PRELUDE_PACKED_BOTH(__vmin, min(a, b), value << at)
PRELUDE_PACKED_BOTH(__vmax, max(a, b), value << at)
PRELUDE_PACKED_BOTH(__vabsdiff, abs(a - b), value << at)
PRELUDE_PACKED_BOTH(__vsad, abs(a - b), value)
