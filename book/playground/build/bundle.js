// Bundles the page's code, and each worker's, with the libraries that they import.

import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const source = (/** @type {string} */ path) =>
  fileURLToPath(new URL(`../${path}`, import.meta.url));

/**
 * @param {string} folder Where the bundles go.
 * @param {object} packed From `pack`.
 * @param {string} clang The folder of clang's package.
 * @param {string} packages The `node_modules` that has esbuild and the libraries.
 * @returns {Promise<string[]>} The files that went into them.
 */
export async function bundle(folder, packed, clang, packages) {
  /** @type {typeof import("esbuild")} */
  const esbuild = createRequire(import.meta.url)(join(packages, "esbuild"));
  const { metafile } = await esbuild.build({
    entryPoints: {
      page: source("page/main.js"),
      compiler: source("workers/compiler.js"),
      emulator: source("workers/emulator.js"),
    },
    outdir: folder,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    loader: { ".css": "text" },
    define: { PACKED: JSON.stringify(packed) },
    banner: { js: "// The licences of what this carries are in ../licences.txt." },
    nodePaths: [packages],
    alias: { "@yowasp/clang": join(clang, "gen/bundle.js") },
    // clang's package imports these only under Node.js.
    external: ["node:*"],
    // The paths in `book/tsconfig.json` lead to types, and not to code.
    tsconfigRaw: {},
    logLevel: "warning",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}
