// What the recorded programs share. Nothing that they print may depend on the card.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// Prints a call and its result, and clears the last error.
#define SAY(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), (void)cudaGetLastError())
// Prints an expression and its value.
#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
// A call that only prepares a case.
#define MUST(...) must(__VA_ARGS__, #__VA_ARGS__)
// Prints a launch and the error that it leaves.
#define LAUNCH(...) (__VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())))

inline void must(cudaError_t error, const char *call) {
    if (error == cudaSuccess) return;
    printf("%s failed: %s\n", call, cudaGetErrorName(error));
    exit(9);
}

template <class T> T *zeros(size_t count) {
    T *device;
    MUST(cudaMalloc(&device, count * sizeof(T)));
    MUST(cudaMemset(device, 0, count * sizeof(T)));
    MUST(cudaDeviceSynchronize());
    return device;
}

template <class T> void print(const char *name, const T *anywhere, size_t count) {
    std::vector<T> host(count);
    MUST(cudaMemcpy(host.data(), anywhere, count * sizeof(T), cudaMemcpyDefault));
    printf("%s:", name);
    for (T value : host) printf(" %.9g", (double)value);
    printf("\n");
}
