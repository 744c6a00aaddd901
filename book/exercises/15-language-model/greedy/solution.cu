extern "C" __global__ void greedy(const float *logits, unsigned *token, int n) {
    __shared__ float tops[256];
    __shared__ int tokens[256];
    int me = threadIdx.x, best = 0;
    float top = logits[0];
    for (int i = me; i < n; i += 256) {
        float logit = logits[i];
        if (logit > top)
            top = logit, best = i;
    }
    tops[me] = top, tokens[me] = best;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (me < half) {
            int other = me + half;
            if (tops[other] > tops[me] || (tops[other] == tops[me] && tokens[other] < tokens[me]))
                tops[me] = tops[other], tokens[me] = tokens[other];
        }
    }
    if (me == 0)
        *token = tokens[0];
}
