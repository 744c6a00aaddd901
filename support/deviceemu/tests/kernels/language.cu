// What one thread can do in CUDA C++. Each kernel turns four random words into two.
typedef unsigned long long u64;
typedef unsigned int u32;

#define ROW (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) extern "C" __global__ void test_##name(const ulonglong4* in, ulonglong2* out)
#define KERNEL_WITH(name, ...) \
    extern "C" __global__ void test_##name(const ulonglong4* in, ulonglong2* out, __VA_ARGS__)
#define OPERANDS [[maybe_unused]] u64 a = in[ROW].x, b = in[ROW].y, c = in[ROW].z, d = in[ROW].w
#define RESULT(r, s) out[ROW] = make_ulonglong2(r, s)

KERNEL(narrow_integers) {
    OPERANDS;
    signed char p = a;
    unsigned char q = b;
    short r = c;
    unsigned short s = d;
    RESULT(p * q + r / (p | 1) + (short)(r * 3) % (s | 1), (signed char)(p >> 2) ^ (unsigned short)(s << 3));
}

KERNEL(division_by_constants) {
    OPERANDS;
    RESULT(a / 10 + (long long)b / -7 + a % 1000003, (int)c / 3 + (u32)d % 641 + (int)d % 16);
}

KERNEL(wide_integers) {
    OPERANDS;
    RESULT(__umul64hi(a, b) ^ __mul64hi(c, d), a / (b | 1) + (long long)c % (long long)(d >> 1 | 1));
}

KERNEL(bit_intrinsics) {
    OPERANDS;
    RESULT(__popcll(a) + 64 * __clzll(b) + 4096 * __ffsll(c) + __brevll(d),
           __byte_perm(a, b, c) ^ __funnelshift_l(a, b, d) ^ __sad(a, b, c) ^ __mul24(a, b) ^ __hadd((int)c, (int)d));
}

KERNEL(packed_intrinsics) {
    OPERANDS;
    RESULT(__vadd4(a, b) ^ (u64)__vabsdiffu4(c, d) << 32, __vmaxs2(a, b) ^ (u64)__vcmpeq4(c, d) << 32 ^ __vsadu4(a, d));
}

KERNEL(bit_fields) {
    OPERANDS;
    union {
        u64 word;
        struct { int p : 5; u32 q : 11; int r : 16; u32 s : 1; } fields;
    } u = {a};
    u.fields.q = b;
    u.fields.p += 3;
    RESULT(u.word, u.fields.p * u.fields.r);
}

KERNEL(half_conversions) {
    OPERANDS;
    unsigned short h;
    float back;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"((int)a * 0x1p-16f));
    asm("{ .reg .f16 t; mov.b16 t, %1; cvt.f32.f16 %0, t; }" : "=f"(back) : "h"(h));
    RESULT(h, __float_as_uint(back));
}

KERNEL(vector_loads) {
    const char* row = (const char*)(in + ROW);
    char4 p = *(const char4*)row;
    ushort4 q = *(const ushort4*)(row + 8);
    int4 r = __ldg((const int4*)(row + 16));
    uchar2 s = *(const uchar2*)(row + 6);
    char* result = (char*)(out + ROW);
    *(uchar4*)result = make_uchar4(p.w, p.z + s.x, p.y >> 1, p.x + s.y);
    *(short2*)(result + 4) = make_short2(q.x + q.w, q.y - q.z);
    *(int2*)(result + 8) = make_int2(r.x ^ r.w, r.y + r.z);
}

KERNEL(local_array) {
    OPERANDS;
    unsigned char bytes[24];
    for (int k = 0; k < 24; k++) bytes[k] = (k < 8 ? a : k < 16 ? b : c) >> k % 8 * 8;
    for (int k = 1; k < 24; k++)
        for (int j = k; j > 0 && bytes[j - 1] > bytes[j]; j--) {
            unsigned char t = bytes[j];
            bytes[j] = bytes[j - 1];
            bytes[j - 1] = t;
        }
    u64 copy = 0;
    memcpy(&copy, bytes + d % 16, 7);
    memset(bytes, 1, d % 24);
    RESULT(copy, bytes[a % 24]);
}

struct Entry { char tag; double weight; short pair[2]; const char* name; };
__device__ int primes[8] = {2, 3, 5, 7, 11, -13};
__device__ int zeroed[4];
__device__ int* third_prime = &primes[2];
__device__ Entry entries[2] = {{'a', 1.5, {-1, 2}, "first"}, {'b', -0.1, {3, -4}, "second"}};
__constant__ float factors[2][2] = {{0.5f, -2.f}, {1e-3f, 7.f}};
__constant__ int limits[4] = {9, 8, 7, 6};
__constant__ int* prime_pointers[2] = {primes + 1, primes + 5};

KERNEL(initialised_variables) {
    OPERANDS;
    static const short squares[5] = {0, 1, 4, 9, 16};
    const Entry& e = entries[b & 1];
    RESULT(primes[a & 7] + zeroed[a & 3] + 100 * *third_prime + 10000 * *prime_pointers[c & 1] + squares[d % 5],
           __double_as_longlong(e.weight) + e.tag + e.pair[c & 1] + e.name[d % 5] + __float_as_uint(factors[a & 1][b & 1]));
}

__device__ __noinline__ int read_anywhere(const int* p) {
    return *p * 16 + __isGlobal(p) + 2 * __isShared(p) + 4 * __isConstant(p) + 8 * __isLocal(p);
}

KERNEL(generic_pointers) {
    OPERANDS;
    __shared__ int tile[64];
    extern __shared__ int dynamic[];
    int own[4] = {(int)a & 255, 1, 2, 3};
    tile[threadIdx.x] = b & 255;
    dynamic[threadIdx.x] = c & 255;
    const int* places[5] = {primes + (a & 7), tile + threadIdx.x, dynamic + threadIdx.x, limits + (b & 3), own + (c & 3)};
    RESULT(read_anywhere(places[d % 5]), *places[a % 5]);
}

struct Mixed { signed char p; short q; float r; u64 s; unsigned char tail[3]; };
struct alignas(16) Aligned { int v[8]; };

KERNEL_WITH(parameters, signed char p, Mixed m, unsigned short q, Aligned table, float r, double s) {
    OPERANDS;
    RESULT(p + m.p * m.q + m.s + m.tail[a % 3] + q, table.v[b & 7] + __float_as_uint(r) + __double_as_longlong(s) + __float_as_uint(m.r));
}

__device__ __noinline__ Mixed stir(Mixed m, signed char by, bool flip, int& count) {
    count += m.tail[by & 1];
    return {(signed char)(m.p + by), (short)(flip ? -m.q : m.q), -m.r, m.s * 3, {m.tail[2], m.tail[0], m.tail[1]}};
}
__device__ __noinline__ short narrow(u64 x) { return x >> 3; }
__device__ __noinline__ int4 spread(double2 x) { return make_int4(x.x, x.y, 3, x.x < x.y); }

KERNEL(struct_calls) {
    OPERANDS;
    int count = 0;
    Mixed m = {(signed char)a, (short)b, (float)(short)c, d, {1, 2, 3}};
    for (int k = 0; k <= (a & 3); k++) m = stir(m, b >> k, c >> k & 1, count);
    int4 v = spread(make_double2((short)a, (short)b));
    RESULT(m.p + m.q + (int)m.r + m.s + m.tail[0], count + narrow(d) + v.x - v.y + v.z * v.w);
}

KERNEL(switches) {
    OPERANDS;
    switch (a % 13) {
        case 0: b += c; break;
        case 1: b *= c;
        case 2: b ^= d; break;
        case 3: b = c / (d | 1); break;
        case 4: b = __brevll(b); break;
        case 5: RESULT(5, 5); return;
        case 6: b >>= c & 63; break;
        case 7: b -= d; break;
        case 8: b = ~b;
        case 9: b <<= 3; break;
        case 11: b = 11; break;
        default: b = 0;
    }
    switch ((int)c & 0x1011) {
        case 0x1000: d++; break;
        case 0x11: d--; break;
        case 1: d = 0;
    }
    RESULT(b, d);
}

KERNEL(tangled_loops) {
    OPERANDS;
    u64 sum = 0;
    int k = 0;
    if (d & 1) goto middle;
    for (; k < (a & 15); k++) {
        if (b >> k & 1) continue;
        for (int j = 0; j < 9; j++) {
            if ((c >> (j + k) & 7) == 5) goto done;
            if ((c >> j & 3) == 2) break;
            sum += j * k;
        }
    middle:
        sum = sum * 3 + 1;
    }
done:
    RESULT(sum, k);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ u32 pong(u32 n, const u32* outer);
__device__ __noinline__ u32 ping(u32 n, const u32* outer) {
    u32 frame[3] = {n, outer[n % 3] + 1, n * n};
    return n ? pong(n - 1, frame) * 3 + frame[outer[0] % 3] : outer[1];
}
__device__ __noinline__ u32 pong(u32 n, const u32* outer) { return n ? ping(n - 1, outer) ^ n : 7; }

KERNEL(recursion) {
    OPERANDS;
    u32 first[3] = {(u32)c, (u32)d, 1};
    RESULT(fibonacci(a % 7), ping(b % 6, first));
}

__device__ u64 plus(u64 x, u64 y) { return x + y; }
__device__ u64 times(u64 x, u64 y) { return x * y; }
__device__ u64 larger(u64 x, u64 y) { return max(x, y); }
typedef u64 (*Operation)(u64, u64);
__device__ Operation operations[3] = {plus, times, larger};
__device__ __noinline__ u64 apply(Operation f, u64 x) { return f ? f(x, 3) : 0; }

KERNEL(function_pointers) {
    OPERANDS;
    RESULT(operations[a % 3](b, c), apply(d & 1 ? plus : d & 2 ? times : nullptr, b));
}

struct Shape {
    int size;
    __device__ Shape(int size) : size(size) {}
    __device__ virtual int area() const = 0;
    __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
    using Shape::Shape;
    __device__ int area() const override { return size * size; }
    __device__ int corners() const override { return 4; }
};
struct Disc : Shape {
    using Shape::Shape;
    __device__ int area() const override { return 3 * size * size; }
};
__device__ __noinline__ int measure(const Shape& shape) { return shape.area() * 8 + shape.corners(); }

KERNEL(virtual_calls) {
    OPERANDS;
    Square square(a & 255);
    Disc disc(b & 255);
    auto pick = [&](u64 bit) -> const Shape& { return bit & 1 ? (const Shape&)square : disc; };
    RESULT(measure(pick(c)), pick(d).area());
}
