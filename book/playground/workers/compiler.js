// The worker that holds clang, and turns a source into PTX.

import { Playground } from "../playground.js";
import { download } from "./download.js";
import { serve } from "./serve.js";

/** @import { RunLlvm } from "../compile.js" */
/** @import { News, Packed } from "./messages.js" */

/** A browser compiles each part of clang when it is first used. This uses most of them. */
const WARM_UP = `extern "C" __global__ void k(float *x, int n) {
  __shared__ float s[64];
  for (int i = threadIdx.x; i < n; i += blockDim.x) s[i % 64] += x[i];
  __syncthreads();
  for (int i = 0; i < 8; i++) if (s[i] > 0) atomicAdd(x, s[i]);
}`;

/** @type {{playground: Playground, runLLVM: RunLlvm} | undefined} */
let loaded;

serve(async (request, tell) => {
  if ("load" in request) {
    const runLLVM = await loadClang(request.load.files, tell);
    loaded = { playground: new Playground(request.load.module), runLLVM };
    return loaded.playground.compile(runLLVM, "warm-up.cu", WARM_UP);
  }
  if (!loaded || !("compile" in request)) throw new Error("the compiler is not loaded");
  return loaded.playground.compile(loaded.runLLVM, request.compile.file, request.compile.source);
});

/**
 * @param {Record<string, Packed>} files clang's modules, by the names that its package gives them.
 * @param {(news: News) => void} tell
 * @returns {Promise<RunLlvm>}
 */
async function loadClang(files, tell) {
  const total = Object.values(files).reduce((sum, file) => sum + file.bytes, 0);
  let done = 0;
  const count = (/** @type {number} */ bytes) => tell({ fraction: (done += bytes) / total });
  /** @type {Map<string | undefined, ArrayBuffer>} */
  const unpacked = new Map();
  for (const [name, file] of Object.entries(files)) {
    unpacked.set(name, await download("The compiler", file, count));
  }

  // The package keeps the `fetch` that it finds as it starts, and asks that for its files. One is
  // a C library for WebAssembly, which no kernel needs, so that one is empty.
  const network = fetch;
  globalThis.fetch = async (address) => {
    const name = String(address).split("/").at(-1);
    const bytes = unpacked.get(name) ?? new ArrayBuffer(0);
    unpacked.delete(name);
    return new Response(bytes, { headers: { "content-type": "application/wasm" } });
  };
  const { runLLVM } = await import("@yowasp/clang");
  globalThis.fetch = network;
  return /** @type {RunLlvm} */ (runLLVM);
}
