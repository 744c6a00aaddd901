// Takes every page of a built book through the checks.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { contentProblems } = require("./content.js");
const { INTERACTIVE, interactiveProblems } = require("./interactive.js");
const { labelProblems } = require("./labels.js");
const { breakProblems, cueProblems, wholeProblems } = require("./layout.js");
const { searchProblems } = require("./search.js");
const { serve } = require("./server.js");
const { Tab } = require("./tab.js");
const { arrowProblems, copyProblems, detailsProblems } = require("./widgets.js");

const FEWEST_INTERACTIVE = 2;
const TABS = 2;
/** The whole book on one page. */
const PRINT = "print.html";
/** The sidebar for a browser without scripts, which is no page. */
const SIDEBAR = "toc.html";

/** @typedef {{name: string, problems: string[], figures: number, interactive: number}} Visit */

/**
 * Runs `check`, and adds what the browser logged meanwhile. If it throws, that is a problem too.
 * @param {Tab} tab
 * @param {string} name
 * @param {() => Promise<string[]>} check
 */
async function onPage(tab, name, check) {
  const problems = await tab
    .open(name)
    .then(check)
    .catch((error) => [`it could not be checked: ${error.message}`]);
  return [...new Set([...tab.takeErrors(), ...problems])];
}

/**
 * @param {Tab} tab
 * @param {string} name
 * @returns {Promise<Visit>}
 */
async function visit(tab, name) {
  const { page } = tab;
  let counts = { figures: 0, interactive: 0, drawings: 0, folded: 0 };
  const problems = await onPage(tab, name, async () => {
    // Its parts are each used and measured on their own pages.
    if (name === PRINT) return printProblems(page);
    counts = await page.evaluate((interactive) => {
      const count = (/** @type {string} */ selector) => document.querySelectorAll(selector).length;
      return {
        figures: count("main figure.figure:has(svg, canvas, img)"),
        interactive: count(interactive),
        drawings: count("main svg"),
        folded: count("main details"),
      };
    }, INTERACTIVE);
    return [
      // First, while the folded sections are still folded.
      ...(await tab.laidOut("in print", async () => [
        ...(await page.evaluate(wholeProblems)),
        ...(counts.drawings ? await page.evaluate(labelProblems, "main svg") : []),
      ])),
      ...(counts.folded ? await detailsProblems(page) : []),
      ...(await page.evaluate(contentProblems)),
      ...(await page.evaluate(labelProblems, "main svg")),
      ...(await page.evaluate(cueProblems)),
      ...(await page.evaluate(breakProblems)),
      ...(await copyProblems(page)),
      ...(await arrowProblems(tab)),
      ...(counts.interactive ? await interactiveProblems(tab) : []),
      ...(await tab.laidOut("on a laptop", () => page.evaluate(wholeProblems))),
    ];
  });
  return { name, problems, ...counts };
}

/** @param {import("playwright-core").Page} page */
async function printProblems(page) {
  await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  return page.evaluate(contentProblems);
}

/**
 * What is wrong with the book as a whole.
 * @param {Visit[]} visits
 */
function bookProblems(visits) {
  /** @type {Map<string, number>} */
  const chapters = new Map();
  for (const { name, figures } of visits) {
    const chapter = /^(\d[^/]*)\//.exec(name)?.[1];
    if (chapter) chapters.set(chapter, (chapters.get(chapter) ?? 0) + figures);
  }
  const bare = [...chapters].filter(([, figures]) => figures === 0);
  const problems = bare.map(([chapter]) => `${chapter}: the chapter has no figure`);
  const interactive = visits.reduce((sum, one) => sum + one.interactive, 0);
  if (interactive < FEWEST_INTERACTIVE) {
    problems.push(`the book: ${interactive} interactive figure(s), not ${FEWEST_INTERACTIVE}`);
  }
  return problems;
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} folder Where mdBook built the book.
 * @param {import("./search.js").Query[]} queries What to search for.
 * @returns {Promise<{visits: Visit[], problems: string[]}>} Each problem starts with its place.
 */
async function checkBook(browser, folder, queries) {
  const waiting = fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll(path.sep, "/"))
    .filter((name) => name.endsWith(".html") && name !== SIDEBAR)
    .sort();
  const { origin, close } = await serve(folder);
  const tabs = await Promise.all(Array.from({ length: TABS }, () => Tab.create(browser, origin)));
  try {
    /** @type {Visit[]} */
    const visits = [];
    const work = async (/** @type {Tab} */ tab) => {
      for (let name; (name = waiting.pop());) visits.push(await visit(tab, name));
    };
    await Promise.all(tabs.map(work));
    const [tab] = tabs;
    const search = await onPage(tab, "index.html", () => searchProblems(tab.page, queries));
    const problems = [
      ...visits.flatMap(({ name, problems }) => problems.map((problem) => `${name}: ${problem}`)),
      ...search.map((problem) => `search: ${problem}`),
      ...bookProblems(visits),
    ];
    return { visits, problems: problems.sort() };
  } finally {
    await Promise.all(tabs.map((tab) => tab.page.close()));
    close();
  }
}

module.exports = { checkBook };
