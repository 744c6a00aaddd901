// Compiles each kernel that a reader begins from, so that it runs with no compiler.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

import { Playground } from "../playground.js";

const EXAMPLE = new URL("../../src/playground/kernel.cu", import.meta.url);

/**
 * Writes `exercises.json`, each starter in `exercises/`, and the playground's `example.json`.
 * @param {string} folder
 * @param {string} module `book_playground.wasm`.
 * @param {string} clang The folder of clang's package.
 */
export async function prebuild(folder, module, clang) {
  const playground = new Playground(await WebAssembly.compile(await readFile(module)));
  const { runLLVM } = await import(pathToFileURL(join(clang, "gen/bundle.js")).href);

  /** @type {(name: string, value: object) => Promise<void>} */
  async function write(name, value) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), JSON.stringify(value));
  }
  /** @type {(name: string, kernel: {file: string, source: string}) => Promise<void>} */
  async function compile(name, { file, source }) {
    const compiled = await playground.compile(runLLVM, file, source);
    if ("error" in compiled) throw new Error(`${file} does not compile:\n${compiled.error}`);
    await write(name, { file, source, ptx: compiled.ptx });
  }

  const exercises = await playground.exercises();
  await write(
    "exercises.json",
    exercises.map(({ name, chapter, starter }) => ({ name, chapter, needsTerminal: !starter })),
  );
  for (const { name, starter } of exercises)
    if (starter) await compile(`exercises/${name}.json`, starter);
  await compile("example.json", { file: "kernel.cu", source: await readFile(EXAMPLE, "utf8") });
}
