// What cannot be done ends in a message, and spoils no later request.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";

import { array, kernel, marked, ptxOf, refused, run } from "./kernels.js";
import { module, playground } from "./tools.js";

const x = array("x", "int", 4);
const n = { name: "n", type: "int", value: 4 };
const fill = await kernel("int *x, int n", "x[threadIdx.x] = n;");

test("a launch that is too large is refused", async () => {
  await refused(run(fill, [2 ** 20, 2 ** 15, 2 ** 15], 1024, [x, n]), /too large for a page: it has \d+ threads/);
  await refused(run(fill, 1, 1025, [x, n]), /1025 threads, and the limit is 1024/);
  await refused(run(fill, 1, 4, [{ ...x, length: 2 ** 32 + 4 }, n]), /`x`.*must be from 0 to 1048576/);
  await refused(run(fill, 1, 4, [x, n], { shared_bytes: 1 << 20 }), /this kernel's limit is 49152/);

  const names = [..."abcde"];
  const five = await kernel(names.map((name) => `int *${name}`).join(), "");
  await refused(run(five, 1, 1, names.map((name) => array(name, "int", 2 ** 20))), /arrays have 5242880 values/);

  const source = '__device__ int big[1 << 30];\nextern "C" __global__ void k() { big[threadIdx.x] = 1; }';
  await refused(run({ file: "k.cu", source, ptx: await ptxOf("k.cu", source) }, 1, 1), /variables are too large/);
});

test("each mistake in a description is named", async () => {
  for (const [grid, args, message] of [
    [0, [x, n], /`grid\.x`: it is 0/],
    [[1, 1, 1, 1], [x, n], /one, two or three sides/],
    ["n +", [x, n], /in `n \+`/],
    [1, [x], /number of arguments is 1, and it must be 2/],
    [1, [n, x], /size of argument 1 is 4, and it must be 8/],
    [1, [x, { ...n, type: "float" }], /`n` has the wrong type: the kernel takes an integer/],
    [1, [{ ...x, type: "double *" }, n], /`x` has the wrong type: the kernel takes `int \*x`/],
    ["m", [x, n], /no argument that is one number is named `m`/],
    [1, [x, { ...n, type: "bool" }], /`bool` is not a type/],
    [1, [x, { ...n, value: undefined }], /`n` needs a `value`/],
    [1, [x, { ...n, value: 2 ** 31 }], /cannot hold 2147483648/],
    [1, [{ ...x, lenght: 4 }, n], /unknown field `lenght`/],
  ]) {
    await refused(run(fill, grid, 4, args), message);
  }
  await refused(playground.run({ ...fill, launch: { kernel: "other", grid: 1, block: 1 } }), /no kernel `other`; it has k/);
  await refused(run({ ...fill, ptx: "no PTX" }, 1, 4, [x, n]), /begins with `\.version`/);
  await refused(playground.ask({ dance: {} }), /unknown variant `dance`/);
});

test("a panic is a message, and the next request is served", async () => {
  const message = /this is a bug in it[^]*a panic was asked for/;
  await assert.rejects(playground.ask({ panic: {} }), { kind: "crashed", message });
  assert.deepEqual((await run(fill, 1, 4, [x, n])).arrays[0].values, ["4", "4", "4", "4"]);
});

test("so is a stack that overflows", async () => {
  const chain = Array.from({ length: 100_000 }, (_, i) => ({ name: `a${i}`, type: "int", value: `a${i + 1}` }));
  await assert.rejects(run(fill, "a0", 1, chain), { kind: "crashed", message: /ran out of memory/ });
});

test("an endless loop is a hang, and endless recursion overflows the stack", async () => {
  const spin = await kernel("volatile int *x", "while (*x == 0) {}");
  const ran = await run(spin, 2, 32, [{ ...x, value: 0 }]);
  assert.deepEqual([ran.completed, ...marked(ran)], [false, ["hang", 2]]);

  const source = `__device__ int f(int n) { return n == -1 ? 1 : f(n + 1) * 3 + f(n + 2); }
    extern "C" __global__ void k(int *x) { *x = f(*x); }`;
  const deep = await run({ file: "k.cu", source, ptx: await ptxOf("k.cu", source) }, 1, 1, [{ ...x, value: 0 }]);
  assert.deepEqual(marked(deep), [["stack-overflow", 1]]);
});

test("an answer that is only very slow is stopped with its worker", async () => {
  const source = `extern "C" __global__ void pairs(const float *x, float *y, size_t n) {
    size_t i = 2 * (size_t)(blockIdx.x * blockDim.x + threadIdx.x);
    for (int turn = 0; turn < 20000 && i < n; turn++) (void)*(volatile const float *)x;
    for (size_t j = i; j < i + 2 && j < n; j++) y[j] = 2 * x[j];
  }`;
  const answer = { exercise: "pairs", source, ptx: await ptxOf("pairs.cu", source), seed: 1 };
  const worker = new Worker(new URL("worker.js", import.meta.url), { workerData: { module, answer } });
  const said = [];
  worker.on("message", (message) => said.push(message));
  await once(worker, "message");
  await worker.terminate();
  assert.ok(said.every((message) => "number" in message), "it gave a verdict");
});
