// Uses what link_library.cu defines. Both have a `twice<int>`, and a `Square`'s table.
// nvrtc: -rdc=true

struct Shape { virtual __device__ int area() const = 0; };
struct Square : Shape { int side = 3; __device__ int area() const { return side * side; } };
template <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }

extern __device__ int counter;
extern __constant__ int table[];
extern __device__ int (*chosen)(int);
extern __shared__ int scratch[];
__device__ int library_twice(int);
__device__ int area_of(const Shape&);
__device__ int library_own();
__device__ void put(int* out, int index);

static __device__ int own = 100;
__device__ int* counter_address = &counter;

extern "C" __global__ void use(int* out) {
    scratch[0] = 7;
    out[0] = twice(counter++) + library_twice(1);
    out[1] = table[2];
    out[2] = chosen(5);
    out[3] = area_of(Square());
    out[4] = own++ + library_own();
    out[5] = *counter_address;
    printf("from the user\n");
}

extern "C" __global__ void overrun(int* out) { put(out, 6); }
