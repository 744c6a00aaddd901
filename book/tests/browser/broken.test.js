// Proves that each check can fail: books with one fault on each page, built with the real theme.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { checkBook } = require("./book.js");
const { EXERCISE, faultyPages, needsTheTheme, soundPage } = require("./broken-pages.js");
const { serve } = require("./server.js");
const { startBrowser } = require("./tab.js");

const ROOT = path.join(__dirname, "../../..");
const THEME = path.join(ROOT, "book/theme");
/** The book's settings, less the figures' script: these pages' figures bring their own. */
const WITH_THEME = fs
  .readFileSync(path.join(ROOT, "book.toml"), "utf8")
  .split("[output.html]")[1]
  .replace(/.*figures\.js.*\n/, "");
/** @type {import("./search.js").Query[]} */
const QUERIES = [["shuffle", /01-sound/]];

/** @type {import("playwright-core").Browser} */
let browser;
before(async () => void (browser = await startBrowser()));
after(() => browser.close());

/**
 * Builds a book, and gives its folder to `use`.
 * @template T
 * @param {Record<string, string>} pages Markdown, by name.
 * @param {string} settings For `[output.html]`.
 * @param {(folder: string) => Promise<T>} use
 */
async function withBook(pages, settings, use) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "broken-book-"));
  const write = (/** @type {string} */ name, /** @type {string} */ text) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  };
  try {
    fs.cpSync(THEME, path.join(folder, "book/theme"), { recursive: true });
    write("book.toml", `[build]\nbuild-dir = "built"\n[output.html]\n${settings}`);
    const names = Object.keys(pages);
    write("src/SUMMARY.md", names.map((name) => `- [Page](${name}.md)\n`).join(""));
    for (const name of names) write(`src/${name}.md`, `# Page\n\n${pages[name]}\n`);
    execFileSync(process.env.MDBOOK ?? "mdbook", ["build", folder], { stdio: "pipe" });
    return await use(path.join(folder, "built"));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/**
 * A book's problems, except for their repeats in print.html.
 * @param {Record<string, string>} pages
 * @param {string} settings
 */
async function problemsOf(pages, settings, queries = QUERIES) {
  const { problems } = await withBook(pages, settings, (built) =>
    checkBook(browser, built, queries),
  );
  return problems.filter((problem) => !problem.startsWith("print.html"));
}

test("each faulty page is reported for its fault alone, and the sound one for none", async (t) => {
  const elsewhere = await serve(THEME);
  t.after(elsewhere.close);
  let requests = 0;
  elsewhere.server.on("request", () => requests++);
  const faults = faultyPages(elsewhere.origin);
  const pages = Object.fromEntries(faults.map(([name, page]) => [name, page]));

  const problems = await problemsOf(
    { index: "", "01-sound/page": soundPage, ...pages },
    WITH_THEME,
  );

  const isOn = (/** @type {string} */ name) => (/** @type {string} */ problem) =>
    problem.startsWith(`${name}.html: `);
  const misjudged = faults.flatMap(([name, , ...expected]) => {
    const found = problems.filter(isOn(name));
    const says = (/** @type {string} */ words) => found.some((one) => one.includes(words));
    const isExpected = (/** @type {string} */ one) => expected.some((words) => one.includes(words));
    return expected.every(says) && found.every(isExpected) ? [] : [`${name}: ${found.join("; ")}`];
  });
  const others = problems.filter((problem) => !faults.some(([name]) => isOn(name)(problem)));
  assert.deepEqual([...misjudged, ...others], []);
  assert.equal(requests, 0);
});

test("a book without the theme is reported for each thing that the theme puts right", async () => {
  const pages = { index: "", "01-bare/page": needsTheTheme, "01-bare/exercise-a": EXERCISE };
  /** @type {import("./search.js").Query[]} */
  const queries = [
    ["共享内存", /page/],
    ["syncthreads", /page/],
    ["secret", /page/],
  ];
  const problems = await problemsOf(pages, "", queries);
  for (const words of [
    "a cuda listing is not highlighted: __global__ void k()",
    "a ptx listing is not highlighted: ret;",
    "Tab does not reach a copy button",
    "a table hides columns with no cue",
    "an arrow key in a listing or a figure turns the page",
    "the keyboard cannot scroll a wide listing or table",
    "is broken in two",
    "on a laptop, this is cut off: $ run",
    "on a laptop, the lines are too long to read",
    "in print, this is cut off: name",
    "in print, a folded box is left empty",
    'in print, the label "word" is too faint in the coal theme',
    'a search for "共享内存" finds nothing',
    'a search for "syncthreads" finds nothing',
    'a search for "secret" gives away a part of 01-bare/exercise-a',
    "01-bare: the chapter has no figure",
    "the book: 0 interactive figure(s), not 2",
  ]) {
    assert.ok(problems.join("\n").includes(words), `${words}\n${problems.join("\n")}`);
  }
  assert.deepEqual(await problemsOf(pages, WITH_THEME, queries), [
    "01-bare: the chapter has no figure",
    "the book: 0 interactive figure(s), not 2",
  ]);
});

test("the first step shows how to clone the repository only if it has an address", async () => {
  const index = '<div class="first-step">\n\nStart here:\n\n```console\n$ run\n```\n\n</div>';
  for (const [address, expected] of [
    ["", "Start here: $ run"],
    [
      "https://example.org/a/book.git",
      "$ git clone https://example.org/a/book.git $ cd book $ run",
    ],
    [
      "https://example.org/a;<i>/it's/",
      "$ git clone 'https://example.org/a;<i>/it'\\''s/' $ cd 'it'",
    ],
  ]) {
    const setting = address && `git-repository-url = "${address}"`;
    const shown = await withBook({ index }, setting + WITH_THEME, async (built) => {
      const page = await browser.newPage();
      await page.goto(pathToFileURL(path.join(built, "index.html")).href);
      return page
        .locator(".first-step")
        .innerText()
        .finally(() => page.close());
    });
    assert.ok(shown.replace(/\s+/g, " ").includes(expected), shown);
  }
});

test("a book without search is reported", async () => {
  const problems = await problemsOf({ index: "A shuffle." }, "search.enable = false");
  assert.ok(problems.includes("search: there is no search button"), problems.join("\n"));
});
