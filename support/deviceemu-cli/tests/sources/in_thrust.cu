// A mistake that only a kernel of Thrust's makes.
#include <thrust/device_ptr.h>
#include <thrust/fill.h>

int main() {
    int *device;
    cudaMalloc(&device, 100);
    thrust::device_ptr<int> start(device);
    try {
        thrust::fill(start, start + 100, 7); //~ in_thrust
    } catch (...) {
    }
}
