// Mistakes that only a kernel of Thrust's makes.
#include <thrust/device_ptr.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>

int main(int argc, char **) {
    int *device;
    cudaMalloc(&device, 100);
    thrust::device_ptr<int> start(device);
    try {
        if (argc == 1) thrust::fill(start, start + 100, 7); //~ too_long
        else return thrust::reduce(start, start + 25) == 0; //~ unwritten
    } catch (...) {
    }
}
