// Packs the WebAssembly modules for `workers/download.js`.

import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

/**
 * @param {string} folder Where they go.
 * @param {string} module `book_playground.wasm`.
 * @param {string} clang The folder of clang's package.
 * @returns {Promise<object>} What the page's code knows as `PACKED`.
 */
export async function pack(folder, module, clang) {
  await mkdir(folder, { recursive: true });
  const packOne = async (/** @type {string} */ path) => {
    const packed = await promisify(gzip)(await readFile(path));
    const hash = createHash("sha256").update(packed).digest("hex").slice(0, 12);
    // Some servers would unpack a `.gz` on its way, and its size would then not be this.
    const name = `${basename(path, ".wasm")}-${hash}.bin`;
    await writeFile(join(folder, name), packed);
    return { name, bytes: packed.length };
  };
  const names = (await readdir(join(clang, "gen"))).filter((name) => name.endsWith(".wasm"));
  const parts = await Promise.all(
    names.map(async (name) => [name, await packOne(join(clang, "gen", name))]),
  );
  return { emulator: { module: await packOne(module) }, clang: Object.fromEntries(parts) };
}
