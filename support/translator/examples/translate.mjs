// For `translate.rs`: compiles each file that standard input names, and prints the results as JSON.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { compileToIr } from "../../../book/playground/compile.js";

const { clang, compiler, files } = JSON.parse(readFileSync(0, "utf8"));
const { runLLVM } = await import(pathToFileURL(`${clang}/gen/bundle.js`).href);
const results = [];
for (const file of files) {
    results.push(await compileToIr(runLLVM, compiler, file, readFileSync(file, "utf8")));
}
console.log(JSON.stringify(results));
