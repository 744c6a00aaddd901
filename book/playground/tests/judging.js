// The list of exercises, and the parts of a verdict. `judge-answers.js` tries every listed answer.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { marked, ptxOf, refused } from "./kernels.js";
import { playground } from "./tools.js";

const inBook = (path) => readFile(new URL(`../../${path}`, import.meta.url), "utf8");

async function pairs(body, more = {}, onCase) {
  const source = `extern "C" __global__ void pairs(const float *x, float *y, size_t n) {\n${body}\n}`;
  const ptx = await ptxOf("pairs.cu", source);
  return playground.judge({ exercise: "pairs", source, ptx, seed: 1, ...more }, onCase);
}

test("the exercises are the book's, in its order", async () => {
  const exercises = await playground.exercises();
  const pages = (await inBook("src/SUMMARY.md")).match(/\d\d-[a-z-]+\/exercise-[a-z0-9-]+\.md/g);
  assert.deepEqual(exercises.map(({ chapter, name }) => `${chapter}/exercise-${name}.md`), pages);

  const named = (wanted) => exercises.find(({ name }) => name === wanted);
  const { title, kind, hints, starter } = named("largest");
  assert.deepEqual([title, kind, hints.length], ["write a block's maximum", "write", 3]);
  assert.deepEqual(starter, { file: "largest.cu", source: await inBook("exercises/04-dot/largest/starter.cu") });
  assert.equal(named("three-bugs").starter, null);
});

test("a right answer passes, and each case is announced", async () => {
  const cases = [];
  const body = `size_t i = 2 * (size_t)(blockIdx.x * blockDim.x + threadIdx.x);
    for (size_t j = i; j < i + 2 && j < n; j++) y[j] = 2 * x[j];`;
  const verdict = await pairs(body, { warnings: "A warning." }, (begun) => cases.push(begun));
  const told = `A warning.\n\npairs passed all ${cases.length} cases.`;
  assert.deepEqual(verdict, { failure: null, cases: cases.length, told, findings: [] });
  assert.deepEqual(cases[0], { number: 1, title: "n = 10, with a grid of 2 and blocks of 4" });
});

test("the seed chooses the inputs", async () => {
  const told = async (seed) => (await pairs("", { seed })).told;
  assert.equal(await told(5), await told(5));
  assert.notEqual(await told(5), await told(6));
});

test("a finding comes as data, and in the terminal's words", async () => {
  const verdict = await pairs("float first = x[0];\ny[n + blockIdx.x * 4 + threadIdx.x] = first;");
  assert.deepEqual(marked(verdict), [["out-of-bounds", 3]]);
  assert.deepEqual([verdict.failure.kind, verdict.failure.lines], ["out-of-bounds", [3]]);
  const [{ text, marks }] = verdict.findings;
  assert.match(text, /^error\[out-of-bounds\].*\n --> pairs\.cu:3/);
  assert.ok(text.includes(marks[0].label) && verdict.told.includes(text));
});

test("a flood of printf is cut short, and a trap fails the answer", async () => {
  const { failure, told } = await pairs('for (int i = 0; i < 50; i++) printf("%d\\n", i);\n__trap();');
  assert.equal(failure.kind, "error");
  assert.match(told, /executes `trap` at pairs\.cu:3[^]*\[\d+ lines left out\][^]*\n49\n/);
});

test("an endless loop is a hang", async () => {
  const verdict = await pairs("while (*(volatile const float *)x != 0.5f) {}");
  assert.deepEqual(marked(verdict), [["hang", 2]]);
  assert.doesNotMatch(verdict.told + verdict.findings[0].text, /DEVICEEMU/);
});

test("PTX that cannot be loaded fails the answer", async () => {
  assert.match((await pairs("", { ptx: "no PTX" })).told, /cannot load the kernels/);
});

test("a bad answer to judge is refused", async () => {
  const answer = { exercise: "pairs", source: "", ptx: "", seed: 1 };
  await refused(playground.judge({ ...answer, exercise: "pears" }), /there is no exercise "pears"/);
  await refused(playground.judge({ ...answer, exercise: "three-bugs" }), /needs the terminal/);
  await refused(playground.judge({ ...answer, seed: -1 }), /cannot be read.*-1/);
  await refused(playground.judge({ ...answer, ptx: undefined }), /missing field `ptx`/);
});
