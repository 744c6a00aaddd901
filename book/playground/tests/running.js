// One launch: its results, what it prints, its findings and its counts.

import assert from "node:assert/strict";
import { test } from "node:test";

import { array, kernel, marked, run } from "./kernels.js";

const INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;";

test("a kernel gives its arrays, and counts by line", async () => {
  const scale = await kernel("const float *x, float *y, float by, int n", `${INDEX}\nif (i < n)\ny[i] = by * x[i];`);
  const ran = await run(scale, "ceil(n / block.x)", 32, [
    array("x", "const float", "n", { values: [1, 2, 3] }),
    array("y", "float", "n + 1"),
    { name: "by", type: "float", value: 1.5 },
    { name: "n", type: "int", value: 40 },
  ]);
  const expected = Array.from({ length: 40 }, (_, i) => ["1.5", "3.0", "4.5"][i % 3]);
  assert.deepEqual(ran.arrays[1], { name: "y", values: [...expected, null] });
  assert.deepEqual([ran.completed, ran.failure, ran.findings, ran.printed], [true, null, [], ""]);

  const { operations, accesses } = ran.profile.find(({ file, line }) => file === "k.cu" && line === 4);
  const global = accesses.filter(({ space }) => space === "global");
  const counts = global.map(({ action, requests, lanes, sectors }) => [action, requests, lanes, sectors]);
  assert.deepEqual([operations, ...counts], [40, ["load", 2, 40, 5], ["store", 2, 40, 5]]);
});

test("values that JSON has no number for are exact", async () => {
  const odd = await kernel("unsigned long long *big, float *x", "*big = ~0ull;\nx[0] /= x[0];\nx[1] = 1 / x[1];");
  const { arrays } = await run(odd, 1, 1, [array("big", "unsigned long long", 1), array("x", "float", 2, { value: 0 })]);
  assert.deepEqual(arrays.map(({ values }) => values), [["18446744073709551615"], ["NaN", "inf"]]);
});

test("the seed chooses the random values", async () => {
  const idle = await kernel("int *x", "");
  const values = async (seed) => (await run(idle, 1, 1, [array("x", "int", 9, { random: [0, 999] })], { seed })).arrays;
  assert.deepEqual(await values(1), await values(1));
  assert.notDeepEqual(await values(1), await values(2));
});

test("a kernel with no arguments prints, in a grid of three sides", async () => {
  const hello = await kernel("", 'printf("é %d %d\\n", blockIdx.z, threadIdx.y);');
  assert.equal((await run(hello, [1, 1, 2], [1, 2])).printed, "é 0 0\né 0 1\né 1 0\né 1 1\n");
});

test("what is printed past the limit is only counted", async () => {
  const { printed, unprinted_bytes } = await run(await kernel("", 'printf("%999d\\n", 1);'), 2, 1000);
  assert.ok(unprinted_bytes > 0);
  assert.equal(printed.length + unprinted_bytes, 2_000_000);
});

test("a missing barrier is a race, marked at both lines", async () => {
  const turn = async (barrier) => {
    const body = `__shared__ int s[64];\ns[threadIdx.x] = x[threadIdx.x];\n${barrier}\nx[threadIdx.x] = s[63 - threadIdx.x];`;
    return marked(await run(await kernel("int *x", body), 1, 64, [array("x", "int", 64, { value: 1 })]));
  };
  assert.deepEqual(await turn("__syncthreads();"), []);
  assert.deepEqual((await turn(""))[0], ["race", 3, 5]);
});

test("an output starts unwritten", async () => {
  const ran = await run(await kernel("int *x", "x[0] += 1;"), 1, 1, [array("x", "int", 1)]);
  assert.equal(ran.findings[0].kind, "uninitialized");
  assert.equal(ran.findings[0].marks[0].line, 2);
});

test("an address that is off by 2^32 is out of bounds, though the page's own have 32 bits", async () => {
  const far = await kernel("int *x, size_t i", "x[i] = 7;");
  const ran = await run(far, 1, 1, [array("x", "int", 4, { value: 0 }), { name: "i", type: "size_t", value: 2 ** 30 }]);
  assert.deepEqual(marked(ran), [["out-of-bounds", 2]]);
  assert.deepEqual(ran.arrays[0].values, ["0", "0", "0", "0"]);
});

test("dynamic shared memory is all that is left, or what is asked for", async () => {
  const body = "extern __shared__ int s[];\ns[threadIdx.x] = 1;\n__syncthreads();\nx[threadIdx.x] = s[0];";
  const launch = [await kernel("int *x", body), 1, 8, [array("x", "int", 8)]];
  assert.deepEqual(marked(await run(...launch)), []);
  assert.deepEqual(marked(await run(...launch, { shared_bytes: 28 })), [["out-of-bounds", 3]]);
});

test("a failed assertion stops the kernel", async () => {
  const { completed, failure } = await run(await kernel("", "assert(threadIdx.x < 3);"), 1, 4);
  assert.equal(completed, false);
  assert.match(failure, /k\.cu:2.*threadIdx\.x < 3/);
});
