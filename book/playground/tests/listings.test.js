// Replays the recordings behind the chapters' listings, with their kernels and with edits of them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { onlyLaunched } from "../page/launched.js";
import { refused } from "./kernels.js";
import { compile, playground } from "./tools.js";

const read = (path) =>
  JSON.parse(
    readFileSync(join(process.env.PLAYGROUND_LISTINGS, `${path.replace(/.*\//, "")}.json`)),
  );
const listings = Object.values(read("index")).flat();
const recordings = [...new Set(listings.flatMap((listing) => listing.recordings))].map(read);
const VERDICTS = { verified: "verified", shown: "same", mistake: "failed" };

/** Replays with the committed kernels, but for one file's. */
function replay(recording, own) {
  const kernels = recording.files.map((file) => (file === own.file ? own : read(file)));
  return playground.ask({ replay: { recording, kernels, file: own.file } });
}

/** Compiles as a listing does, which launches these kernels. */
async function compiled(file, source, kernels) {
  const trimmed = onlyLaunched(source, read(file).source, kernels);
  const { ptx, error, warnings } = await compile(file, trimmed);
  assert.equal(error ?? warnings, "");
  return { file, source, ptx };
}

/** Replays a listing's first recording, after an edit of its lines. */
async function edited(name, from, to) {
  const { file, first, last, recordings, kernels } = listings.find(
    (listing) => listing.name === name,
  );
  const lines = read(file).source.split("\n");
  const excerpt = lines.slice(first - 1, last).join("\n");
  assert.ok(excerpt.includes(from), `${name} has no ${from}`);
  lines.splice(first - 1, last - first + 1, excerpt.replaceAll(from, to));
  return replay(read(recordings[0]), await compiled(file, lines.join("\n"), kernels));
}

test("every listing runs, or says why not", () => {
  assert.ok(listings.length > 100);
  for (const { name, recordings, terminal_only } of listings)
    assert.ok(recordings.length > 0 || terminal_only, name);
});

for (const file of new Set(recordings.flatMap(({ files }) => files))) {
  const own = recordings.filter(({ files }) => files.includes(file));

  async function replayAll(kernels) {
    const replies = [];
    for (const recording of own) {
      const replayed = await replay(recording, kernels);
      assert.equal(
        replayed.verdict,
        VERDICTS[recording.standing],
        `${recording.command}: ${replayed.said}`,
      );
      assert.equal(
        replayed.findings.length > 0,
        recording.standing === "mistake",
        recording.command,
      );
      assert.equal(replayed.picture !== null, recording.picture !== null, recording.command);
      replies.push(replayed);
    }
    return replies;
  }

  test(`${file} gives the chapter's results from its committed PTX`, async () => {
    for (const { verdict, said } of await replayAll(read(file)))
      if (verdict !== "failed") assert.match(said, /exactly/);
  });

  test(`${file} gives them through the page's compiler`, async () => {
    const launched = listings.flatMap(({ kernels }) => kernels);
    await replayAll(await compiled(file, read(file).source, launched));
    assert.doesNotMatch((await compiled(file, read(file).source, [])).ptx, /\.entry/);
  });

  test(`${file} does not if its kernels return at once`, async () => {
    const idle = { ...read(file), ptx: read(file).ptx.replace(/\.entry[^{]*\{/g, "$& ret;") };
    for (const recording of own) {
      const { verdict } = await replay(recording, idle);
      const expected = recording.standing === "mistake" ? ["unchecked"] : ["differs", "failed"];
      assert.ok(expected.includes(verdict), `${recording.command}: ${verdict}`);
    }
  });
}

test("a wrong edit is told its first difference", async () => {
  const { verdict, said } = await edited("vector_add.cu:grid", "i < n", "i < n - 1");
  assert.equal(verdict, "differs");
  assert.match(said, /^c\[5002\] is NaN, and the chapter's program gets /);
});

test("a sum may be rounded differently, but not be a thousandth out", async () => {
  const rounded = await edited("matmul.cu:uncoalesced", "= sum;", "= sum * 1.0000002f;");
  assert.equal(rounded.verdict, "verified");
  assert.match(rounded.said, /^Apart from rounding/);
  assert.equal(
    (await edited("matmul.cu:uncoalesced", "= sum;", "= sum * 1.001f;")).verdict,
    "differs",
  );
});

test("an error that is small beside the other values is not verified", async () => {
  const added = await edited("vector_add.cu:grid", "+ b[i]", "+ b[i] + 1");
  assert.equal(added.verdict, "doubtful");
  assert.match(added.said, /^c\[0\] is 1\.0, and the chapter's program gets 0\.0/);
  assert.equal((await edited("dot.cu:tree", "total = 0", "total = 1")).verdict, "doubtful");
});

test("the array that is shown is the one that differs", async () => {
  const { said, arrays } = await edited("vector_add.cu:saxpy", "y[i]);", "y[i]) + 1;");
  assert.match(said, /^y\[0\] is 5\.0/);
  assert.equal(arrays.at(-1).first[0], "5.0");
});

test("a deleted barrier is a race, at the file's lines", async () => {
  const { verdict, findings } = await edited("dot.cu:tree", "        __syncthreads();", "");
  const line =
    read("dot.cu").source.split("\n").indexOf("            sums[t] += sums[partner];") + 1;
  assert.deepEqual(
    [verdict, findings[0].kind, findings[0].marks[0].line],
    ["failed", "race", line],
  );
});

test("a deliberate mistake that is fixed is not called verified", async () => {
  assert.equal(
    (await edited("sum_mistakes.cu:branch", "__syncthreads();\n        }", "}\n__syncthreads();"))
      .verdict,
    "unchecked",
  );
});

test("an edit that needs another launch is told so", async () => {
  await refused(
    edited("vector_add.cu:grid", "add_grid_f32", "mine"),
    /add_grid_f32.*keep each kernel's name/s,
  );
  await refused(
    edited("vector_add.cu:grid", "size_t n", "size_t n, int more"),
    /and its parameters/,
  );
  await refused(edited("vector_add.cu:grid", "size_t n", "unsigned n"), /and its parameters/);
  await refused(edited("ray_trace.cu:constant", "scene", "mine"), /a variable called `scene`/);
  await refused(edited("ray_trace.cu:constant", "65536", "56"), /now has only 56/);
});
