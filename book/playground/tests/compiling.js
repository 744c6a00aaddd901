// From a source to its PTX.

import assert from "node:assert/strict";
import { test } from "node:test";

import { refused } from "./kernels.js";
import { compile, playground } from "./tools.js";

test("a source becomes PTX that names its file", async () => {
  const { ptx, warnings } = await compile("a.cu", 'extern "C" __global__ void one(int *x) { *x = 1; }');
  assert.match(ptx, /\.entry one\(/);
  assert.match(ptx, /\.file\s+\d+ "a\.cu"/);
  assert.equal(warnings, "");
});

test("a syntax error comes back with its line", async () => {
  const { ptx, error } = await compile("a.cu", "__global__ void one(int *x) {\n*x = 1\n}");
  assert.equal(ptx, undefined);
  assert.match(error, /a\.cu:2:\d+: error/);
});

test("so does what the translator lacks", async () => {
  const source = "__device__ int absent(int);\n__global__ void one(int *x) {\n*x = absent(1);\n}";
  assert.match((await compile("a.cu", source)).error, /a\.cu:3/);
});

test("text that is not IR is refused", () => refused(playground.translate("no IR"), /\w/));
