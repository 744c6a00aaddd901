
// Barriers, fences and the functions of a warp. clang has __syncthreads() already.

PRELUDE_FUNCTION void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
PRELUDE_FUNCTION void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
PRELUDE_FUNCTION void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }
PRELUDE_FUNCTION void __syncwarp(unsigned mask = ~0u) { asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory"); }

PRELUDE_FUNCTION unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

// `code` has each thread's vote in the predicate p, and the mask in %2. It leaves its result in %0.
#define PRELUDE_VOTE(code, mask)                                           \
    unsigned result;                                                       \
    asm volatile("{ .reg .pred p, q; setp.ne.u32 p, %1, 0;\n" code " }"    \
                 : "=r"(result) : "r"(vote), "r"(mask) : "memory");        \
    return result;
#define PRELUDE_GIVE_Q " selp.u32 %0, 1, 0, q;"

PRELUDE_FUNCTION int __syncthreads_count(int vote) { PRELUDE_VOTE("bar.red.popc.u32 %0, 0, p;", 0) }
PRELUDE_FUNCTION int __syncthreads_and(int vote) { PRELUDE_VOTE("bar.red.and.pred q, 0, p;" PRELUDE_GIVE_Q, 0) }
PRELUDE_FUNCTION int __syncthreads_or(int vote) { PRELUDE_VOTE("bar.red.or.pred q, 0, p;" PRELUDE_GIVE_Q, 0) }
PRELUDE_FUNCTION unsigned __ballot_sync(unsigned mask, int vote) { PRELUDE_VOTE("vote.sync.ballot.b32 %0, p, %2;", mask) }
PRELUDE_FUNCTION int __all_sync(unsigned mask, int vote) { PRELUDE_VOTE("vote.sync.all.pred q, p, %2;" PRELUDE_GIVE_Q, mask) }
PRELUDE_FUNCTION int __any_sync(unsigned mask, int vote) { PRELUDE_VOTE("vote.sync.any.pred q, p, %2;" PRELUDE_GIVE_Q, mask) }
PRELUDE_FUNCTION int __uni_sync(unsigned mask, int vote) { PRELUDE_VOTE("vote.sync.uni.pred q, p, %2;" PRELUDE_GIVE_Q, mask) }

// A value of 64 bits goes as two words.
#define PRELUDE_SHUFFLE(T, name, mode, last_lane)                                               \
    PRELUDE_FUNCTION T name(unsigned mask, T value, int lane, int width = 32) {                 \
        uint2 words = __prelude::bits_as<uint2>(value);                                         \
        int bounds = (32 - width) << 8 | last_lane;                                             \
        asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                               \
                     : "=r"(words.x) : "r"(words.x), "r"(lane), "r"(bounds), "r"(mask));        \
        if (sizeof(T) == 8)                                                                     \
            asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                           \
                         : "=r"(words.y) : "r"(words.y), "r"(lane), "r"(bounds), "r"(mask));    \
        return __prelude::bits_as<T>(words);                                                    \
    }
#define PRELUDE_WARP_FUNCTIONS(T, Bits, type, constraint)                                       \
    PRELUDE_SHUFFLE(T, __shfl_sync, "idx", 31)                                                  \
    PRELUDE_SHUFFLE(T, __shfl_up_sync, "up", 0)                                                 \
    PRELUDE_SHUFFLE(T, __shfl_down_sync, "down", 31)                                            \
    PRELUDE_SHUFFLE(T, __shfl_xor_sync, "bfly", 31)                                             \
    PRELUDE_FUNCTION unsigned __match_any_sync(unsigned mask, T value) {                        \
        asm volatile("match.any.sync." type " %0, %1, %2;"                                      \
                     : "=r"(mask) : constraint(__prelude::bits_as<Bits>(value)), "r"(mask));    \
        return mask;                                                                            \
    }                                                                                           \
    PRELUDE_FUNCTION unsigned __match_all_sync(unsigned mask, T value, int *are_same) {         \
        asm volatile("match.all.sync." type " %0, %1, %2;"                                      \
                     : "=r"(mask) : constraint(__prelude::bits_as<Bits>(value)), "r"(mask));    \
        *are_same = mask != 0;                                                                  \
        return mask;                                                                            \
    }

PRELUDE_WARP_FUNCTIONS(int, unsigned, "b32", "r")
PRELUDE_WARP_FUNCTIONS(unsigned, unsigned, "b32", "r")
PRELUDE_WARP_FUNCTIONS(float, unsigned, "b32", "r")
PRELUDE_WARP_FUNCTIONS(long, long long, "b64", "l")
PRELUDE_WARP_FUNCTIONS(unsigned long, long long, "b64", "l")
PRELUDE_WARP_FUNCTIONS(long long, long long, "b64", "l")
PRELUDE_WARP_FUNCTIONS(unsigned long long, long long, "b64", "l")
PRELUDE_WARP_FUNCTIONS(double, long long, "b64", "l")

#if __CUDA_ARCH__ >= 800
#define PRELUDE_REDUCE(operation, T, type)                                                          \
    PRELUDE_FUNCTION T __reduce_##operation##_sync(unsigned mask, T value) {                        \
        asm volatile("redux.sync." #operation type " %0, %1, %2;" : "=r"(value) : "r"(value), "r"(mask)); \
        return value;                                                                               \
    }
PRELUDE_REDUCE(add, int, ".s32")
PRELUDE_REDUCE(min, int, ".s32")
PRELUDE_REDUCE(max, int, ".s32")
PRELUDE_REDUCE(add, unsigned, ".u32")
PRELUDE_REDUCE(min, unsigned, ".u32")
PRELUDE_REDUCE(max, unsigned, ".u32")
PRELUDE_REDUCE(and, unsigned, ".b32")
PRELUDE_REDUCE(or, unsigned, ".b32")
PRELUDE_REDUCE(xor, unsigned, ".b32")
#endif
