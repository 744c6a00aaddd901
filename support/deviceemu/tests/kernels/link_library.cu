// Defines what link_user.cu uses.
// nvrtc: -rdc=true

struct Shape { virtual __device__ int area() const = 0; };
struct Square : Shape { int side = 3; __device__ int area() const { return side * side; } };
template <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }

extern __shared__ int scratch[];
static __device__ int own = 20;
static __device__ int negate(int x) { return -x; }

__device__ int counter = 4;
__constant__ int table[3] = {10, 20, 30};
__device__ int (*chosen)(int) = negate;

__device__ int library_twice(int x) { return twice(x); }
__device__ __noinline__ int area_of(const Shape& shape) { return shape.area(); }

__device__ int library_own() {
    printf("from the library\n");
    return own++ + scratch[0] + area_of(Square());
}

__device__ void put(int* out, int index) {
    out[index] = 1;  // put
}
