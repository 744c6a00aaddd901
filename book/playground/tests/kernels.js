// Short ways to write a kernel, and to launch it.

import assert from "node:assert/strict";

import { compile, playground } from "./tools.js";

/** A request to run the kernel `k`, but for its launch. Its body starts on line 2. */
export async function kernel(parameters, body, after = "") {
  const source = `extern "C" __global__ void k(${parameters}) {\n${body}\n}\n${after}`;
  return { file: "k.cu", source, ptx: await ptxOf("k.cu", source) };
}

export async function ptxOf(file, source) {
  const { ptx, error } = await compile(file, source);
  assert.equal(error, undefined);
  return ptx;
}

export function run(compiled, grid, block, args, more = {}) {
  return playground.run({ ...compiled, launch: { kernel: "k", grid, block, arguments: args }, ...more });
}

export const array = (name, type, length, more = {}) => ({ name, type: `${type} *`, length, ...more });

/** The kind of each finding, and the lines that it marks, in rising order. */
export function marked({ findings }) {
  return findings.map(({ kind, marks }) => [kind, ...marks.map(({ line }) => line).sort()]);
}

export function refused(promise, message) {
  return assert.rejects(promise, { name: "PlaygroundError", kind: "refused", message });
}
