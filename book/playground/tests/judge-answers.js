// Compiles and judges each answer that a file lists, as a page does, and prints what came of them.
// `in_a_page.rs`, in book-checker, makes the list and reads the results.

import { readFile } from "node:fs/promises";

import { compile, playground } from "./tools.js";

const exercises = await playground.exercises();

async function judge({ exercise, source, seed }) {
  const { starter } = exercises.find(({ name }) => name === exercise);
  const { ptx, warnings, error } = await compile(starter.file, source);
  if (error !== undefined) {
    return { warnings: "", failure: { kind: "compile", message: error, lines: [] }, told: error };
  }
  return { ptx, warnings, ...(await playground.judge({ exercise, source, ptx, seed, warnings })) };
}

const judged = [];
for (const answer of JSON.parse(await readFile(process.argv[2], "utf8"))) {
  judged.push(await judge(answer));
}
console.log(JSON.stringify(judged));
