#include <cuda_runtime.h>
#include "../say.h"

void report(const int *device, int count) { print("values", device, count); }
