// `siteTest` is a test with a browser profile and a server of its own. `cargo xtask test-all site`
// builds the site, and runs each `*.test.js` of this folder.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { startBrowser } from "../browser/tab.js";
import { inRepo, Reader } from "./reader.js";
import { Server } from "./server.js";

export const LAPTOP = { width: 1280, height: 900 };
export const PHONE = { width: 375, height: 740 };
/** Reached only when something is stuck: every wait is for a condition. */
const PATIENCE_MS = 120_000;

const browser = await startBrowser();
after(() => browser.close());

/**
 * Calls `body` with a `Reader`, and with the test's context. The test also fails if a script does,
 * if a file is missing, or if a page asks another host for anything.
 */
export function siteTest(name, body, { folder = "target/site", viewport = LAPTOP } = {}) {
  test(name, async (t) => {
    const server = await Server.start(inRepo(folder));
    const context = await browser.newContext({ viewport, reducedMotion: "reduce" });
    context.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    context.on("weberror", (event) => faults.push(`a script failed: ${event.error().message}`));
    context.on("request", (request) => {
      if (
        !request
          .url()
          .replace(/^blob:/, "")
          .startsWith(new URL(server.root).origin) &&
        !request.url().startsWith("data:")
      ) {
        faults.push(`another host was asked: ${request.url()}`);
      }
    });
    context.on(
      "response",
      (response) => response.status() === 404 && faults.push(`missing: ${response.url()}`),
    );
    try {
      await body(new Reader(await context.newPage(), server), t);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
      server.close();
    }
  });
}
