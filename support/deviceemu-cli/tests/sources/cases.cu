// Small programs in one, chosen by the first argument. `//~ NAME` marks the line that case NAME names.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda/atomic>
#include <string>
#include <thread>
#include <unistd.h>

__global__ void fill(int *out) { out[threadIdx.x] = threadIdx.x; } //~ overrun
template <class T> __global__ void count(T *total) { ++*total; } //~ race
__global__ void load(int *out) { *out = cuda::atomic_ref<int, cuda::thread_scope_device>(out[4]).load(); } //~ in_header
__global__ void add_up(int *total) { atomicAdd(total, 1); }
__device__ int on_each_device = 1;
__global__ void say_and_add(int amount) { printf("%d\n", on_each_device += amount); }

int main(int, char **arguments) {
    auto is = [&](const char *name) { return !strcmp(arguments[1], name); };
    int *device, host[4];
    cudaMalloc(&device, sizeof host);
    if (!is("unset_total")) cudaMemset(device, 0, sizeof host);

    if (is("host_reads")) printf("%d\n", device[1]); //~ host_reads
    if (is("host_writes")) device[3] = 1; //~ host_writes
    if (is("host_memcpy")) memcpy(host, device, strlen(arguments[1])); //~ host_memcpy
    if (is("host_null")) *(volatile int *)arguments[2] = 1; //~ host_null
    if (is("no_room")) cudaMemcpy((void *)4096, device, 4, cudaMemcpyDeviceToHost); //~ no_room
    if (is("unchecked")) fill<<<1, 2000>>>(device); //~ unchecked
    if (is("unchecked_template")) count<<<0, 1>>>(device); //~ unchecked_template
    if (is("unchecked_abort")) fill<<<1, 2000>>>(device), abort(); //~ unchecked_abort
    if (is("checked")) fill<<<1, 2000>>>(device), cudaGetLastError();
    if (is("swapped")) cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost); //~ swapped
    if (is("short_buffer")) {
        size_t n = atoi(arguments[2]);
        float *whole = new float[n], *part = (float *)malloc(n), *data;
        // What lies before a pointer into an array may look like a buffer's size.
        for (size_t i = 0; i < n / 2; i++) ((size_t *)whole)[i] = 33;
        cudaMalloc(&data, 4 * n), cudaMemset(data, 0, 4 * n);
        printf("%d ", cudaMemcpy(data, whole + 4, 4 * (n - 4), cudaMemcpyHostToDevice));
        printf("%d ", cudaMemcpy(whole, data, 4 * n, cudaMemcpyDeviceToHost));
        printf("%d\n", cudaMemcpy(part, data, 4 * n, cudaMemcpyDeviceToHost)); //~ short_buffer
    }
    if (is("result_on_device")) cudaMalloc((void **)device, 4); //~ result_on_device
    if (is("copy_to_variable")) cudaMemcpy(&on_each_device, host, 4, cudaMemcpyHostToDevice);
    if (is("overrun")) fill<<<1, 5>>>(device);
    if (is("in_header")) load<<<1, 1>>>(device);
    if (is("unset_total")) add_up<<<1, 2>>>(device);
    if (is("host_pointer")) fill<<<1, 4>>>(host);
    if (is("missing_call")) cudaIpcGetMemHandle(nullptr, device); //~ missing_call
    if (is("interop")) cudaGraphicsMapResources(0, nullptr);
    if (is("race")) {
        count<<<1, 2>>>(device);
        std::string how = arguments[2];
        if (how == "no_wait") return 0;
        if (how == "reset") cudaDeviceReset();
        else cudaDeviceSynchronize();
        if (how == "exit") exit(0);
        if (how == "_exit") _exit(0);
        return atoi(arguments[2]);
    }
    if (is("two_devices")) {
        cudaSetDevice(1);
        std::thread([&] { cudaGetDevice(&host[0]), say_and_add<<<1, 1>>>(10), cudaDeviceSynchronize(); }).join();
        cudaGetDevice(&host[1]), say_and_add<<<1, 1>>>(100), cudaDeviceSynchronize();
        cudaDeviceEnablePeerAccess(0, 0);
        fill<<<1, 4>>>(device);
        cudaDeviceSynchronize();
        cudaMemcpy(&host[2], device + 3, 4, cudaMemcpyDeviceToHost);
        printf("%d %d %d\n", host[0], host[1], host[2]);
    }
    cudaDeviceSynchronize();
}
