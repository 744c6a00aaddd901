// What is downloaded, and when; and what a reader sees when that fails.

import assert from "node:assert/strict";
import { readdir, stat } from "node:fs/promises";
import { test } from "node:test";

import { siteTest } from "./harness.js";
import { inRepo, readRepo } from "./reader.js";

const PAGE = "01-hello/exercise-reverse.html";
const COMPILER = /compiler|llvm/;
const solution = await readRepo("book/exercises/01-hello/reverse/solution.cu");

siteTest(
  "a page fetches nothing until Run, and an unchanged kernel needs no compiler",
  async (reader) => {
    await reader.open(PAGE);
    await reader.page.waitForLoadState("networkidle");
    assert.deepEqual(reader.server.take(), []);
    await reader.press("Run");
    assert.match(await reader.result(), /^reverse failed/);
    const fetched = reader.server.take();
    assert.ok(fetched.some((name) => name.includes("book_playground")));
    assert.deepEqual(
      fetched.filter((name) => COMPILER.test(name)),
      [],
    );
  },
);

siteTest(
  "the compiler comes on the first edit, with progress; a cut download is tried again; it is kept",
  async (reader) => {
    const { server, page } = reader;
    let cut;
    server.intercept = (name, body, response) => {
      if (!name.includes("llvm.core-")) return false;
      response
        .writeHead(200, { "content-length": body.length })
        .write(body.subarray(0, body.length / 2));
      return (cut = () => response.destroy());
    };
    await reader.open(PAGE);
    await reader.press("Edit");
    await reader.bench.waitFor();
    assert.deepEqual(server.take(COMPILER), []);

    await reader.write(solution);
    await reader.sees(/Downloading the compiler \(\d+ MB/);
    await page.waitForFunction(
      () => Math.abs(document.querySelector("progress").value - 0.5) < 0.01,
    );
    cut();
    await reader.sees("The compiler could not be downloaded");
    assert.equal(await reader.text(), solution);

    server.intercept = (name, _, response) =>
      name.includes("llvm.core-") && response.end("<p>Please sign in");
    assert.match(await reader.run(), /^The compiler could not be downloaded: .* something else/);
    server.intercept = () => false;
    assert.match(await reader.run(), /^Passed/);

    await page.reload();
    server.take();
    assert.match(await reader.run(), /^Passed/);
    assert.deepEqual(server.take(/\.bin$/), []);
  },
);

siteTest("Run is not lost if it is pressed while the editor is loading", async (reader) => {
  const { server, page } = reader;
  for (const [name, first, held] of [
    ["playground/index.html", undefined, "page.js"],
    ["playground/index.html", undefined, "example.json"],
    [PAGE, "Edit", "reverse.json"],
    ["04-dot/tree.html", "Edit", "listings/"],
  ]) {
    const asked = new Promise((resolve) => {
      server.intercept = (file, body, response) => {
        if (!file.includes(held)) return false;
        server.intercept = () => false;
        resolve(() => response.writeHead(200, { "content-type": "text/javascript" }).end(body));
        return true;
      };
    });
    await reader.open(name);
    if (first) await reader.press(first);
    const send = await asked;
    await reader.press("Run");
    assert.equal(await page.locator(".bench").count(), 0);
    send();
    assert.match(await reader.result(), /^(It ran to its end|reverse failed|Verified)/);
    await page.goto("about:blank");
  }
});

siteTest("each other download that fails says so, and works at the next press", async (reader) => {
  const refuse = (part) => {
    reader.server.intercept = (name, _, response) =>
      name.includes(part) && response.writeHead(503).end();
  };
  await reader.open(PAGE);
  for (const [part, words] of [
    ["page.js", "The editor"],
    ["reverse.json", "This kernel's data"],
  ]) {
    refuse(part);
    await reader.press("Edit");
    await reader.page.getByText(`${words} could not be downloaded`).waitFor();
  }
  refuse("book_playground");
  await reader.press("Run");
  assert.match(
    await reader.result(),
    /^The emulator could not be downloaded: the server answered 503/,
  );
  refuse("emulator.js");
  assert.match(await reader.run(), /^The emulator could not be downloaded\./);
  refuse("nothing");
  assert.match(await reader.run(), /^reverse failed/);
});

siteTest(
  "a plain build has plain listings, and one line on how to get Run",
  async (reader) => {
    for (const name of [PAGE, "playground/index.html"]) {
      await reader.open(name);
      await reader.page.waitForLoadState("networkidle");
      assert.match(await reader.page.locator(".how-to-run").innerText(), /cargo xtask site/);
      assert.equal(await reader.page.locator(".run-bar, .bench").count(), 0);
    }
    assert.deepEqual(reader.server.take(), []);
  },
  { folder: "target/book" },
);

test("no file is too large for GitHub Pages", async () => {
  for (const name of await readdir(inRepo("target/site"), { recursive: true })) {
    assert.ok((await stat(inRepo(`target/site/${name}`))).size < 50e6, name);
  }
});

test("the site has the licences of what it carries", async () => {
  const licences = await readRepo("target/site/licences.txt");
  for (const name of [
    "This book",
    "The fonts",
    "@codemirror/view",
    "@lezer/cpp",
    "fflate",
    "serde v",
    "rand v",
  ]) {
    assert.ok(licences.includes(`======== ${name}`), name);
  }
  assert.match(licences, /LLVM Exceptions to the Apache 2.0 License/);
});
