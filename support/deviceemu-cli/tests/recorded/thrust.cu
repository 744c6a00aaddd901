// nvcc: --extended-lambda -arch=sm_90
// Thrust's common algorithms, at a size that takes several blocks and ends in a part of one.
#include <cstdio>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/inner_product.h>
#include <thrust/merge.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
using Numbers = thrust::device_vector<int>;

void digest(const char *name, const Numbers &numbers, size_t count) {
    thrust::host_vector<int> host(numbers.begin(), numbers.begin() + count);
    unsigned hash = 0;
    for (int value : host) hash = hash * 31 + value;
    printf("%s: %zu numbers, %08x\n", name, count, hash);
}

int main() {
    const int n = 20011;
    Numbers keys(n), values(n), out(2 * n), sums(n);
    auto is_odd = [] __host__ __device__(int x) { return x % 2 == 1; };
    thrust::sequence(values.begin(), values.end());
    thrust::transform(values.begin(), values.end(), keys.begin(), [] __host__ __device__(int i) { return int(i * 2654435761u % 1000); });
    printf("sum %d\n", thrust::reduce(keys.begin(), keys.end()));
    printf("odd %d\n", (int)thrust::count_if(keys.begin(), keys.end(), is_odd));
    printf("largest at %d\n", int(thrust::max_element(keys.begin(), keys.end()) - keys.begin()));
    printf("dot %lld\n", thrust::inner_product(keys.begin(), keys.end(), values.begin(), 0LL));
    thrust::inclusive_scan(keys.begin(), keys.end(), out.begin());
    digest("scan", out, n);
    digest("copy_if", out, thrust::copy_if(keys.begin(), keys.end(), out.begin(), is_odd) - out.begin());
    thrust::stable_sort(values.begin(), values.end(), [] __host__ __device__(int a, int b) { return a % 7 > b % 7; });
    digest("merge sort", values, n);
    thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
    digest("radix sort", keys, n), digest("its values", values, n);
    auto ends = thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), sums.begin());
    digest("reduce_by_key", sums, ends.second - sums.begin());
    thrust::merge(keys.begin(), keys.end(), keys.begin(), keys.end(), out.begin());
    digest("merge", out, 2 * n);
    digest("unique", out, thrust::unique(out.begin(), out.end()) - out.begin());
    digest("in both", sums, thrust::set_intersection(keys.begin(), keys.end(), out.begin(), out.begin() + 700, sums.begin()) - sums.begin());
    printf("500 is at %d\n", int(thrust::lower_bound(keys.begin(), keys.end(), 500) - keys.begin()));
}
