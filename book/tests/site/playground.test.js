// The playground: a kernel of one's own, its mistakes, and a link to it.

import assert from "node:assert/strict";

import { siteTest } from "./harness.js";
import { readRepo } from "./reader.js";

const PAGE = "playground/index.html";
const example = await readRepo("book/src/playground/kernel.cu");
const kernel = (body) =>
  `extern "C" __global__ void block_sums(const float *x, float *sums, int n) {\n${body}\n}\n`;
const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

const field = (reader, label) => reader.page.getByLabel(label, { exact: true });
const unfold = async (reader, title) => {
  await reader.bench.locator("summary", { hasText: title }).click();
  return reader.bench
    .locator("details", { has: reader.page.locator("summary", { hasText: title }) })
    .innerText();
};

siteTest(
  "the example shows its arrays, its printf, its profile and its PTX, with no compiler",
  async (reader) => {
    await reader.open(PAGE);
    const result = await reader.run();
    assert.match(
      result,
      /^It ran to its end[^]*sums: 4 values\s+160\.0\s+160\.0\s+160\.0\s+20\.0\s[^]*block 3 has 20/,
    );
    assert.match(
      await unfold(reader, "Profile"),
      /cells\[threadIdx\.x\] = i < n.*\n.*global load: 7 requests/,
    );
    assert.match(await unfold(reader, "PTX"), /\.entry block_sums\(/);
    assert.deepEqual(reader.server.take(/compiler|llvm/), []);
    assert.match(await reader.bench.innerText(), /clang, so counts may differ from NVRTC's/);

    assert.equal(await reader.bench.locator(".line-counts span").count(), 0);
    await field(reader, "Counts").check();
    await reader.bench
      .locator(".line-note-count", { hasText: "global load: 7 requests" })
      .waitFor();
    assert.match(await reader.bench.locator(".line-counts span").first().innerText(), /^[\d,]+$/);

    await field(reader, "Values").first().fill("random(5, 5)");
    await field(reader, "Values").last().fill("65");
    assert.match(await reader.run(), /sums: 2 values\s+320\.0\s+5\.0\s/);
  },
);

siteTest("code from elsewhere, and code that the compiler deletes, get advice", async (reader) => {
  await reader.open(PAGE);
  for (const [source, message] of [
    [`#include <stdio.h>\n${example}`, /delete the #include/],
    [`${example}\nint main() { block_sums<<<1, 1>>>(0, 0, 0); }`, /delete main/],
    [kernel("sums[0] = M_PI;"), /Define it yourself/],
    [kernel(""), /^It ran to its end, but wrote nothing to sums/],
    [kernel('printf("%zu", sizeof n);'), /does not know %zu/],
  ]) {
    await reader.write(source);
    assert.match(await reader.run(), message);
  }
});

siteTest("the form takes C's spellings, and a link goes when it is stale", async (reader) => {
  await reader.open(PAGE);
  await field(reader, "Type").first().fill("const float* __restrict__");
  await field(reader, "Values").first().fill("1.5f");
  assert.match(await reader.run(), /sums: 4 values\s+96\.0\s/);
  await reader.press("Share");
  await field(reader, "Link").waitFor();
  await reader.bench.locator(".cm-content").press("Delete");
  await field(reader, "Link").waitFor({ state: "hidden" });
});

siteTest("a launch that is wrong gets a clear message", async (reader) => {
  await reader.open(PAGE);
  for (const [label, value, message] of [
    ["Grid", "100000", /^The launch is too large for a page: it has 6400000 threads/],
    ["Block", "2048", /1024/],
    ["Grid", "", /^Give the grid/],
    ["Grid", "m + 1", /`m`/],
    ["Kernel", "missing", /missing.*block_sums/],
    ["Shared bytes", "lots", /whole number/],
    ["Values", "random(1)", /argument 1 a range/],
    ["Type", "const int *", /`x` has the wrong type/],
    ["Length", "", /argument 1 a length/],
  ]) {
    const input = field(reader, label).first();
    const before = await input.inputValue();
    await input.fill(value);
    assert.match(await reader.run(), message);
    await input.fill(before);
  }
  assert.match(await reader.run(), /^It ran to its end/);
});

// These share one test, so that the compiler is started once.
siteTest("an edited kernel", async (reader, t) => {
  await reader.open(PAGE);

  await t.test("a deleted barrier is a race, marked at both lines", async () => {
    await reader.write(example.replace("    __syncthreads();\n", ""));
    assert.match(await reader.run(), /^The emulator found a mistake[^]*error\[race\]/);
    const lines = [
      "cells[threadIdx.x] = i < n ? x[i] : 0;",
      "cells[threadIdx.x] += cells[threadIdx.x + half];",
    ];
    assert.deepEqual(await reader.marked(), lines);
  });

  await t.test("a syntax error is marked at its line", async () => {
    await reader.write(kernel("sums[0] = 1\nsums[1] = 2;"));
    assert.match(
      await reader.run(),
      /^It does not compile[^]*kernel\.cu:2:12: error: expected ';'/,
    );
    assert.deepEqual(await reader.marked(), ["sums[0] = 1"]);
  });

  await t.test("an endless loop can be stopped, and the page is usable meanwhile", async () => {
    const endless = kernel("for (;;) atomicAdd(sums, x[0]);");
    await reader.write(endless);
    await reader.press("Run");
    await reader.sees("Running");
    await reader.page.keyboard.press("Tab");
    await reader.write(`${endless}// Typed meanwhile`);
    await reader.press("Stop");
    assert.equal(await reader.result(), "Stopped.");
    assert.equal(await reader.text(), `${endless}// Typed meanwhile`);
  });

  await t.test("what a kernel prints stays text, and the compiler outlives Stop", async () => {
    reader.server.take();
    await reader.write(kernel(`printf("${MARKUP}\\n");\nsums[-1] = 0; // ${MARKUP}`));
    await field(reader, "Block").fill("1");
    assert.ok((await reader.run()).includes(`Printed\n${MARKUP}`));
    assert.equal(await reader.bench.locator("img[src], b").count(), 0);
    assert.deepEqual(reader.server.take(/compiler|llvm/), []);
  });
});

siteTest("a link holds text, runs nothing, and leaves the reader's own draft", async (reader) => {
  const { page, server } = reader;
  // Nothing here needs the compiler that an edit asks for.
  server.intercept = (name) => name.includes("llvm");
  const theirs = kernel(`// ${MARKUP} é`);
  await reader.open(PAGE);
  await reader.write(theirs);
  await field(reader, "Kernel").fill(MARKUP);
  await reader.press("Share");
  const link = await field(reader, "Link").inputValue();
  await reader.write("// My own");
  await field(reader, "Kernel").fill("mine");

  await page.goto("about:blank");
  server.take();
  await reader.open(link);
  await page.getByText("Nothing runs until you press Run").waitFor();
  assert.equal(await reader.text(), theirs);
  assert.equal(await field(reader, "Kernel").inputValue(), MARKUP);
  assert.equal(await page.locator("main img[src], main b").count(), 0);
  assert.equal(await page.locator(".result-headline, [aria-busy]").count(), 0);
  assert.deepEqual(server.take(), ["playground/page.js", "playground/example.json"]);

  await reader.write("// A change to theirs");
  await page.reload();
  assert.equal(await reader.text(), "// A change to theirs");
  await page.getByRole("link", { name: "Your own draft" }).click();
  await page.waitForURL((url) => !url.hash);
  assert.equal(await reader.text(), "// My own");
  assert.equal(await field(reader, "Kernel").inputValue(), "mine");

  await reader.open(link.slice(0, -20));
  await page.getByText("This link is damaged").waitFor();
  assert.equal(await reader.text(), "// My own");
});
