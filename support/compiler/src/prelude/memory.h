
// Atomics, loads and stores with a hint for the caches, and address spaces.

#define PRELUDE_ATOMIC(name, opcode, T, t)                                                          \
    PRELUDE_FUNCTION T name(T *cell, T value) {                                                     \
        asm volatile(opcode " %0, [%1], %2;" : "=" t(value) : "l"(cell), t(value) : "memory");      \
        return value;                                                                               \
    }
#define PRELUDE_SWAP_IF(name, opcode, T, t)                                                         \
    PRELUDE_FUNCTION T name(T *cell, T expected, T value) {                                         \
        asm volatile(opcode " %0, [%1], %2, %3;"                                                    \
                     : "=" t(value) : "l"(cell), t(expected), t(value) : "memory");                 \
        return value;                                                                               \
    }
// Those that every integer type has. `sum` is the type that PTX adds it as.
#define PRELUDE_INTEGER_ATOMICS(scope, atom, T, t, bits, type, sum)   \
    PRELUDE_ATOMIC(atomicAdd##scope, atom ".add" sum, T, t)           \
    PRELUDE_ATOMIC(atomicMin##scope, atom ".min" type, T, t)          \
    PRELUDE_ATOMIC(atomicMax##scope, atom ".max" type, T, t)          \
    PRELUDE_ATOMIC(atomicAnd##scope, atom ".and" bits, T, t)          \
    PRELUDE_ATOMIC(atomicOr##scope, atom ".or" bits, T, t)            \
    PRELUDE_ATOMIC(atomicXor##scope, atom ".xor" bits, T, t)          \
    PRELUDE_ATOMIC(atomicExch##scope, atom ".exch" bits, T, t)        \
    PRELUDE_SWAP_IF(atomicCAS##scope, atom ".cas" bits, T, t)
#define PRELUDE_ATOMICS(scope, atom)                                                                \
    PRELUDE_INTEGER_ATOMICS(scope, atom, int, "r", ".b32", ".s32", ".u32")                          \
    PRELUDE_INTEGER_ATOMICS(scope, atom, unsigned, "r", ".b32", ".u32", ".u32")                     \
    PRELUDE_INTEGER_ATOMICS(scope, atom, unsigned long long, "l", ".b64", ".u64", ".u64")           \
    PRELUDE_ATOMIC(atomicMin##scope, atom ".min.s64", long long, "l")                               \
    PRELUDE_ATOMIC(atomicMax##scope, atom ".max.s64", long long, "l")                               \
    PRELUDE_ATOMIC(atomicAdd##scope, atom ".add.f32", float, "f")                                   \
    PRELUDE_ATOMIC(atomicAdd##scope, atom ".add.f64", double, "d")                                  \
    PRELUDE_ATOMIC(atomicExch##scope, atom ".exch.b32", float, "f")                                 \
    PRELUDE_ATOMIC(atomicInc##scope, atom ".inc.u32", unsigned, "r")                                \
    PRELUDE_ATOMIC(atomicDec##scope, atom ".dec.u32", unsigned, "r")                                \
    PRELUDE_SWAP_IF(atomicCAS##scope, atom ".cas.b16", unsigned short, "h")                         \
    PRELUDE_FUNCTION int atomicSub##scope(int *cell, int value) {                                   \
        return atomicAdd##scope(cell, 0u - value);                                                  \
    }                                                                                               \
    PRELUDE_FUNCTION unsigned atomicSub##scope(unsigned *cell, unsigned value) {                    \
        return atomicAdd##scope(cell, 0u - value);                                                  \
    }

PRELUDE_ATOMICS(, "atom")
PRELUDE_ATOMICS(_block, "atom.cta")
PRELUDE_ATOMICS(_system, "atom.sys")

namespace __prelude {
// Whether one instruction can move a T.
template <class T> constexpr bool is_one_access = sizeof(T) == alignof(T) && sizeof(T) <= 16;
// Keeps an argument from having a say in what T is.
template <class T> struct Same { typedef T Type; };
}

// Each moves the bytes of a T in the first words of w.
#define PRELUDE_LOAD(name, opcode)                                                                  \
    template <class T> PRELUDE_FUNCTION T name(const T *p) {                                        \
        static_assert(__prelude::is_one_access<T>, #name " cannot load this type");                 \
        uint4 w = {};                                                                               \
        if (sizeof(T) == 1) asm volatile(opcode ".u8 %0, [%1];" : "=r"(w.x) : "l"(p));              \
        if (sizeof(T) == 2) asm volatile(opcode ".u16 %0, [%1];" : "=r"(w.x) : "l"(p));             \
        if (sizeof(T) == 4) asm volatile(opcode ".u32 %0, [%1];" : "=r"(w.x) : "l"(p));             \
        if (sizeof(T) == 8) asm volatile(opcode ".v2.u32 {%0, %1}, [%2];" : "=r"(w.x), "=r"(w.y) : "l"(p)); \
        if (sizeof(T) == 16)                                                                        \
            asm volatile(opcode ".v4.u32 {%0, %1, %2, %3}, [%4];"                                   \
                         : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w) : "l"(p));                    \
        return __prelude::bits_as<T>(w);                                                            \
    }
#define PRELUDE_STORE(name, opcode)                                                                 \
    template <class T> PRELUDE_FUNCTION void name(T *p, typename __prelude::Same<T>::Type value) {  \
        static_assert(__prelude::is_one_access<T>, #name " cannot store this type");                \
        uint4 w = __prelude::bits_as<uint4>(value);                                                 \
        if (sizeof(T) == 1) asm volatile(opcode ".u8 [%0], %1;" ::"l"(p), "r"(w.x) : "memory");     \
        if (sizeof(T) == 2) asm volatile(opcode ".u16 [%0], %1;" ::"l"(p), "r"(w.x) : "memory");    \
        if (sizeof(T) == 4) asm volatile(opcode ".u32 [%0], %1;" ::"l"(p), "r"(w.x) : "memory");    \
        if (sizeof(T) == 8)                                                                         \
            asm volatile(opcode ".v2.u32 [%0], {%1, %2};" ::"l"(p), "r"(w.x), "r"(w.y) : "memory"); \
        if (sizeof(T) == 16)                                                                        \
            asm volatile(opcode ".v4.u32 [%0], {%1, %2, %3, %4};"                                   \
                         ::"l"(p), "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w) : "memory");              \
    }

PRELUDE_LOAD(__ldg, "ld.global.nc")
PRELUDE_LOAD(__ldca, "ld.global.ca")
PRELUDE_LOAD(__ldcg, "ld.global.cg")
PRELUDE_LOAD(__ldcs, "ld.global.cs")
PRELUDE_LOAD(__ldlu, "ld.global.lu")
PRELUDE_LOAD(__ldcv, "ld.global.cv")
PRELUDE_STORE(__stwb, "st.global.wb")
PRELUDE_STORE(__stcg, "st.global.cg")
PRELUDE_STORE(__stcs, "st.global.cs")
PRELUDE_STORE(__stwt, "st.global.wt")

#define PRELUDE_SPACE(is_in, name, space)                                                           \
    PRELUDE_UNARY(__cvta_generic_to_##name, "cvta.to." space ".u64", size_t, "l", const void *, "l") \
    PRELUDE_UNARY(__cvta_##name##_to_generic, "cvta." space ".u64", void *, "l", size_t, "l")       \
    PRELUDE_FUNCTION unsigned is_in(const void *pointer) {                                          \
        unsigned result;                                                                            \
        asm("{ .reg .pred q; isspacep." space " q, %1;" PRELUDE_GIVE_Q " }" : "=r"(result) : "l"(pointer)); \
        return result;                                                                              \
    }

PRELUDE_SPACE(__isGlobal, global, "global")
PRELUDE_SPACE(__isShared, shared, "shared")
PRELUDE_SPACE(__isConstant, constant, "const")
PRELUDE_SPACE(__isLocal, local, "local")
