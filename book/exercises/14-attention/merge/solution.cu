extern "C" __global__ void
merge(const float *tops, const float *sums, const float *mixes, float *out, int parts, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int query = blockIdx.x * blockDim.x + threadIdx.x; query < n; query += stride) {
        float top = tops[query];
        for (int part = 1; part < parts; part++)
            top = fmaxf(top, tops[part * n + query]);

        float sum = 0, mix = 0;
        for (int i = query; i < parts * n; i += n) {
            float shrink = expf(tops[i] - top);
            sum += shrink * sums[i];
            mix += shrink * mixes[i];
        }
        out[query] = mix / sum;
    }
}
