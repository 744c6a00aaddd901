// The built module and the page's compiler, from where `cargo xtask test-all playground` says.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { Playground } from "../playground.js";

const { PLAYGROUND_WASM, PLAYGROUND_CLANG } = process.env;
if (!PLAYGROUND_WASM || !PLAYGROUND_CLANG) throw new Error("run `cargo xtask test-all playground`");

const { runLLVM } = await import(pathToFileURL(join(PLAYGROUND_CLANG, "gen/bundle.js")));

export const module = await WebAssembly.compile(await readFile(PLAYGROUND_WASM));
export const playground = new Playground(module);
export const compile = (file, source) => playground.compile(runLLVM, file, source);
