// Allocating, copying and setting, rightly and wrongly.
#include "say.h"

__device__ int table[4] = {1, 2, 3, 4};
__constant__ float scale[2];
static __device__ int hidden = 5;
int not_a_symbol;

__global__ void use_symbols(float *out) {
    out[threadIdx.x] = table[threadIdx.x] * scale[threadIdx.x % 2] + hidden;
    table[threadIdx.x] += 10;
}

void directions() {
    int pageable[2] = {1, 2}, *pinned, *device = zeros<int>(2);
    MUST(cudaMallocHost(&pinned, 8));
    const char *names[] = {"pageable", "pinned", "device"};
    int *places[] = {pageable, pinned, device};
    for (int from = 0; from < 3; from++)
        for (int to = 0; to < 3; to++) {
            printf("%s to %s, of each kind:", names[from], names[to]);
            for (int kind = 0; kind <= 5; kind++) {
                // A real runtime would read or write a device address on the host.
                if (kind == cudaMemcpyHostToHost && (from == 2 || to == 2)) printf(" -");
                else printf(" %d", cudaMemcpy(places[to] + 1, places[from], 4, (cudaMemcpyKind)kind));
            }
            printf("\n");
        }
    cudaGetLastError();
    SAY(cudaMemcpy(device, pageable, 0, cudaMemcpyHostToDevice));
    SAY(cudaMemcpy(nullptr, pageable, 4, cudaMemcpyHostToDevice));
    SAY(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost));
    SAY(cudaMemset(pageable, 0, 4));
    SAY(cudaFree(pageable));
    SAY(cudaFree(device + 1));
    SAY(cudaFreeHost(device));
    SAY(cudaFreeHost(nullptr));
    SAY(cudaFree(device));
    SAY(cudaFree(device));
    SAY(cudaFreeHost(pinned));
}

void nothing_to_allocate() {
    void *memory = &memory;
    size_t pitch = 1;
    SAY(cudaMalloc(&memory, 0));
    SHOW(memory == nullptr);
    SAY(cudaMallocHost(&memory, 0));
    SAY(cudaHostAlloc(&memory, 0, 0));
    SAY(cudaMallocPitch(&memory, &pitch, 0, 4));
    SHOW(pitch);
    SAY(cudaMallocAsync(&memory, 0, 0));
    SAY(cudaFreeAsync(nullptr, 0));
    SAY(cudaMalloc((void **)nullptr, 4));
    SAY(cudaFreeArray(nullptr));
}

void symbols() {
    float factors[2] = {2, 0.5f}, *out = zeros<float>(4);
    int values[4], nine = 9, *address;
    size_t size;
    SAY(cudaMemcpyToSymbol(scale, factors, sizeof factors));
    SAY(cudaMemcpyToSymbolAsync(table, &nine, 4, 8));
    use_symbols<<<1, 4>>>(out);
    print("scaled", out, 4);
    SAY(cudaMemcpyFromSymbol(values, table, 16));
    print("table", values, 4);
    SAY(cudaMemcpyFromSymbol(values, hidden, 4));
    SHOW(values[0]);
    SAY(cudaGetSymbolAddress((void **)&address, table));
    print("through its address", address, 4);
    SAY(cudaGetSymbolSize(&size, table));
    SHOW(size);
    SAY(cudaMemcpyToSymbol(table, out, 4, 0, cudaMemcpyDeviceToDevice));
    SAY(cudaMemcpyToSymbol(table, values, 4, 0, cudaMemcpyDeviceToHost));
    SAY(cudaMemcpyFromSymbol(values, table, 4, 0, cudaMemcpyHostToDevice));
    SAY(cudaMemcpyToSymbol(table, values, 8, 12));
    SAY(cudaMemcpyToSymbol(not_a_symbol, values, 4));
    SAY(cudaMemcpyToSymbol("table", values, 4));
    SAY(cudaGetSymbolAddress((void **)&address, not_a_symbol));
    SAY(cudaMemcpy(table, values, 4, cudaMemcpyHostToDevice));
}

void rows_and_boxes() {
    unsigned char host[24], back[24] = {}, *rows;
    for (int i = 0; i < 24; i++) host[i] = i;
    size_t pitch;
    MUST(cudaMallocPitch(&rows, &pitch, 6, 4));
    SAY(cudaMemcpy2D(rows, pitch, host, 6, 6, 4, cudaMemcpyHostToDevice));
    SAY(cudaMemset2D(rows + pitch + 1, pitch, 0x163, 2, 2));
    SAY(cudaMemcpy2DAsync(back, 6, rows, pitch, 6, 4, cudaMemcpyDeviceToHost));
    MUST(cudaDeviceSynchronize());
    print("rows", back, 24);
    SAY(cudaMemcpy2D(rows, pitch, host, 5, 6, 4, cudaMemcpyHostToDevice));
    SAY(cudaMemset2D(rows, 2, 0, 6, 2));

    cudaPitchedPtr box;
    SAY(cudaMalloc3D(&box, make_cudaExtent(4, 3, 2)));
    SHOW(box.xsize * 10 + box.ysize);
    SAY(cudaMemset3D(box, 7, make_cudaExtent(4, 3, 2)));
    SAY(cudaMemset3D(box, 8, make_cudaExtent(1, 2, 2)));
    cudaMemcpy3DParms in = {}, out = {};
    in.srcPtr = make_cudaPitchedPtr(host, 4, 4, 3), in.dstPtr = box, in.kind = cudaMemcpyHostToDevice;
    in.srcPos = make_cudaPos(1, 0, 0), in.dstPos = make_cudaPos(2, 1, 0), in.extent = make_cudaExtent(2, 2, 2);
    SAY(cudaMemcpy3D(&in));
    out.srcPtr = box, out.dstPtr = make_cudaPitchedPtr(back, 4, 4, 3), out.kind = cudaMemcpyDeviceToHost;
    out.extent = make_cudaExtent(4, 3, 2);
    SAY(cudaMemcpy3D(&out));
    print("box", back, 24);
    out.srcPtr.ptr = nullptr;
    SAY(cudaMemcpy3D(&out));
}

void describe(const char *name, void *pointer) {
    cudaPointerAttributes is;
    MUST(cudaPointerGetAttributes(&is, pointer));
    printf("%s: type %d, device %d, on the device %d, on the host %d\n", name, is.type, is.device,
           is.devicePointer == pointer, is.hostPointer == pointer);
}

void pointers() {
    int *pinned, *mapped, *own = (int *)aligned_alloc(4096, 4096);
    unsigned flags;
    describe("pageable", own);
    describe("device", zeros<int>(2) + 1);
    SAY(cudaHostAlloc(&pinned, 64, cudaHostAllocMapped | cudaHostAllocPortable));
    describe("pinned", pinned);
    SAY(cudaHostGetFlags(&flags, pinned));
    SHOW(flags);
    SAY(cudaHostGetDevicePointer(&mapped, pinned, 0));
    SAY(cudaHostGetDevicePointer(&mapped, own, 0));
    SAY(cudaHostRegister(own, 4096, cudaHostRegisterDefault));
    SAY(cudaHostRegister(own, 4096, cudaHostRegisterDefault));
    SAY(cudaHostUnregister(own));
    SAY(cudaHostUnregister(own));
}

void pools() {
    cudaMemPool_t pool, own;
    cudaMemPoolProps properties = {};
    unsigned long long threshold = 1 << 20, read = 0;
    int *memory;
    SAY(cudaDeviceGetDefaultMemPool(&pool, 0));
    SAY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    SAY(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &read));
    SHOW(read);
    SAY(cudaMallocAsync(&memory, 8, 0));
    SAY(cudaMemsetAsync(memory, 1, 8));
    print("from the pool", memory, 2);
    SAY(cudaFreeAsync(memory, 0));
    properties.allocType = cudaMemAllocationTypePinned, properties.location.type = cudaMemLocationTypeDevice;
    SAY(cudaMemPoolCreate(&own, &properties));
    SAY(cudaMallocFromPoolAsync(&memory, 8, own, 0));
    SAY(cudaFreeAsync(memory, 0));
    SAY(cudaDeviceSynchronize());
    SAY(cudaMemPoolTrimTo(own, 0));
    SAY(cudaMemPoolDestroy(own));
}

int main() {
    directions();
    nothing_to_allocate();
    symbols();
    rows_and_boxes();
    pointers();
    pools();
}
