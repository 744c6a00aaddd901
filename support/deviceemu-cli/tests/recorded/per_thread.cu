// nvcc: --default-stream per-thread
// Each host thread has a default stream, and an error, of its own.
#include "say.h"
#include <thread>

__global__ void add(int *to, int amount) { *to += amount; }

int main() {
    int sums[4];
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([i, &sums] {
            int *sum;
            MUST(cudaMalloc(&sum, 4));
            MUST(cudaMemset(sum, 0, 4));
            for (int round = 0; round < 50; round++) add<<<1, 1>>>(sum, i);
            MUST(cudaMemcpy(&sums[i], sum, 4, cudaMemcpyDeviceToHost));
        });
    for (auto &thread : threads) thread.join();
    print("sums", sums, 4);
    // The legacy stream cannot be captured.
    cudaGraph_t graph;
    SAY(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SAY(cudaStreamEndCapture(0, &graph));
}
