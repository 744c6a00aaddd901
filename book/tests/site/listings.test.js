// Run and Edit on the chapters' kernel listings.

import assert from "node:assert/strict";

import { PHONE, siteTest } from "./harness.js";
import { readRepo } from "./reader.js";

const BARRIER = "        __syncthreads();";

/** Opens a page, and presses a button under the listing of this name. */
async function press(reader, page, name, button) {
  await reader.open(page);
  const bar = reader.page.locator(`pre:has([data-listing*='"${name}"']) + .run-offer`);
  await bar.getByRole("button", { name: button }).click();
  await reader.bench.waitFor();
}

siteTest("Run verifies a listing with no compiler, and shows its counts", async (reader) => {
  await reader.open("04-dot/tree.html");
  assert.deepEqual(reader.server.take(), []);
  await press(reader, "04-dot/tree.html", "dot.cu:tree", "Run");
  assert.match(
    await reader.result(),
    /^Verified\. This is exactly .*partials\[0\.\.32\] = \d.*--variant tree/s,
  );
  assert.deepEqual(reader.server.take(/compiler|llvm/), []);

  await reader.bench.getByLabel("Counts").check();
  const notes = await reader.bench.locator(".line-note-count").allTextContents();
  assert.ok(
    notes.includes("= shared store: 256 requests, each 0.0 bank conflicts"),
    notes.join("\n"),
  );
  assert.ok((await reader.bench.locator(".line-counts span").count()) > 5);
});

siteTest(
  "a deleted barrier is a race at its lines, and the edit survives a reload",
  async (reader) => {
    await press(reader, "04-dot/tree.html", "dot.cu:tree", "Edit");
    const original = await reader.text();
    const racy = original.replace(BARRIER, "");
    await reader.write(racy);
    const line =
      (await readRepo("kernels/src/dot.cu"))
        .split("\n")
        .findIndex((text) => text.includes("+= sums[partner]")) + 1;
    assert.match(
      await reader.run(),
      new RegExp(
        `error\\[race\\]: a data race in shared memory\\s+--> kernels/src/dot.cu:${line}\\b`,
      ),
    );
    assert.deepEqual([...new Set(await reader.marked())], ["sums[t] += sums[partner];"]);

    await reader.page.reload();
    assert.equal(await reader.text(), racy);
    await reader.write(original.replace("= sums[0]", "= sums[1]"));
    assert.match(await reader.run(), /^The result differs\. partials\[0\] is /);
    await reader.write(original.replace("dot_tree_f32", "mine"));
    assert.match(await reader.run(), /keep each kernel's name and its parameters/);
    await reader.press("Reset");
    assert.match(await reader.run(), /^Verified/);
  },
);

siteTest("a finding outside the listing can be reached in the whole file", async (reader) => {
  await press(reader, "12-matmul/threads.html", "matmul.cu:coalesced", "Edit");
  const stray = `${await reader.text()}\n    a += 1000000;`;
  await reader.write(stray);
  assert.match(await reader.run(), /Line \d+ is outside this listing/);
  await reader.press("Whole file");
  await reader.result();
  assert.deepEqual(
    [...new Set(await reader.marked())],
    ["sum += a[row * k + i] * b[i * n + col];"],
  );

  await reader.page.reload();
  const whole = await reader.text();
  assert.ok(whole.includes(stray) && whole.includes("matmul_tiles"));
  await reader.write(`// More.\n${whole}`);
  await reader.press("Listing only");
  await reader.sees("outside the listing");
  await reader.write(whole);
  await reader.press("Listing only");
  assert.equal(await reader.text(), stray);
});

siteTest(
  "a picture is drawn, and fits a phone",
  async (reader) => {
    await press(reader, "05-ray-trace/global.html", "ray_trace.cu:trace", "Run");
    assert.match(await reader.result(), /^Verified/);
    const canvas = reader.bench.getByRole("img", { name: "240 by 160" });
    const colours = await canvas.evaluate(
      (it) =>
        new Set(new Uint32Array(it.getContext("2d").getImageData(0, 0, 240, 160).data.buffer)).size,
    );
    assert.ok(colours > 100, `${colours} colours`);
    const { x, width } = await canvas.boundingBox();
    assert.ok(x + width <= PHONE.width);
  },
  { viewport: PHONE },
);

siteTest(
  "a listing prints, shows its deliberate mistake, or says why it cannot run",
  async (reader) => {
    await press(reader, "01-hello/index.html", "hello.cu:greet", "Run");
    assert.match(await reader.result(), /Hello from GPU thread 7/);
    await press(reader, "04-dot/barriers.html", "sum_mistakes.cu:branch", "Run");
    assert.match(await reader.result(), /error\[divergent-barrier\].*wrong on purpose/s);
    assert.ok((await reader.marked()).includes("__syncthreads();"));

    await reader.open("08-streams/child.html");
    assert.match(
      await reader.page.locator(".run-note").innerText(),
      /only in the terminal.*device runtime/,
    );
    assert.equal(await reader.page.locator(".run-offer").count(), 0);
  },
);
