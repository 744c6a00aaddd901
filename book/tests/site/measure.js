// Prints the tables of `book/src/appendix/site.md`. `cargo xtask site --measure` runs this.

import { cpus, loadavg } from "node:os";

import { startBrowser } from "../browser/tab.js";
import { inRepo, Reader, readRepo } from "./reader.js";
import { Server } from "./server.js";

const ROUNDS = 3;
/** Each page's first Run is pressed. An exercise is edited to its solution. */
const PAGES = [
  ["Chapter 3's Julia set", "03-julia/grids.html"],
  ["Chapter 4's tree", "04-dot/tree.html"],
  ["Chapter 12's tiles", "12-matmul/tiles.html"],
  ["Chapter 12's two tuned kernels", "12-matmul/tuned.html"],
  ["Chapter 14's `fused`", "14-attention/fusion.html"],
  ["The playground's example", "playground/index.html"],
  ["Chapter 12's exercise `patch`", "12-matmul/exercise-patch.html", "12-matmul/patch"],
];
const DOWNLOADS = [
  ["The editor", /page\.js/],
  ["The emulator, with the translator and the exercises", /emulator\.js|book_playground/],
  ["The compiler", /compiler\.js|llvm/],
];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** Presses Run, and gives the seconds until there is a result, by the page's own clock. */
async function timedRun(reader, expected = /./) {
  const run = reader.page.getByRole("button", { name: "Run", exact: true }).first();
  const seconds = await run.evaluate(
    (button) =>
      new Promise((resolve, reject) => {
        const start = performance.now();
        button.click();
        setTimeout(() => reject(new Error("there was no result in a minute")), 60_000);
        const isDone = () =>
          document.querySelector(".bench-result:not([aria-busy]) .result-headline");
        const watcher = new MutationObserver(
          () => isDone() && resolve((performance.now() - start) / 1000),
        );
        watcher.observe(document.body, { subtree: true, childList: true, attributes: true });
      }),
  );
  const result = await reader.result();
  if (!expected.test(result)) throw new Error(`an unexpected result:\n${result}`);
  return seconds;
}

/** One visit, in a new profile. */
async function visit(browser, server, page, exercise) {
  const context = await browser.newContext();
  const reader = new Reader(await context.newPage(), server);
  await reader.open(page);
  // The playground opens its editor unasked, and that replaces the button.
  await reader.page.waitForLoadState("networkidle");
  const unchanged = await timedRun(reader);
  const text = exercise
    ? await readRepo(`book/exercises/${exercise}/solution.cu`)
    : await reader.text();
  let edits = 0;
  const edit = async () => {
    await reader.write(`${text}\n// Edit ${++edits}`);
    return timedRun(reader, /^(Passed|It ran to its end)|^Verified/);
  };
  const [first, later] = [await edit(), median([await edit(), await edit(), await edit()])];
  await reader.page.reload();
  const cached = await edit();
  await context.close();
  return [unchanged, first, cached, later];
}

const [browser, server] = [await startBrowser(), await Server.start(inRepo("target/site"))];
try {
  console.log(
    `Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0]}\n`,
  );
  row(
    "seconds, from Run to the result",
    "unchanged",
    "first edit",
    "first edit, compiler cached",
    "later edits",
  );
  console.log("|---|--:|--:|--:|--:|");
  for (const [name, page, exercise] of PAGES) {
    const visits = [];
    while (visits.length < ROUNDS) visits.push(await visit(browser, server, page, exercise));
    row(
      name,
      ...visits[0].map((_, column) => median(visits.map((times) => times[column])).toFixed(2)),
    );
  }

  console.log("\n| download | MB |\n|---|--:|");
  const sizes = [...new Map(server.requests.map(({ name, bytes }) => [name, bytes]))];
  for (const [name, pattern] of DOWNLOADS) {
    const bytes = sizes.reduce((sum, [file, size]) => sum + (pattern.test(file) ? size : 0), 0);
    row(name, (bytes / 1e6).toFixed(2));
  }
} finally {
  await browser.close();
  server.close();
}
