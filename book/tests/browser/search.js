// Uses the search box, as a reader would.
"use strict";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {[words: string, first: RegExp]} Query */

/**
 * Makes each search, and follows the first result of the last.
 * @param {Page} page
 * @param {Query[]} queries
 * @returns {Promise<string[]>} What is wrong.
 */
async function searchProblems(page, queries) {
  const button = page.locator("#mdbook-search-toggle");
  if (!(await button.isVisible())) return ["there is no search button"];
  await button.click();
  // The index is fetched when the box is first opened.
  await page.locator("#mdbook-searchbar-outer:not(.searching)").waitFor();
  const problems = [];
  for (const [words, expected] of queries) {
    const results = await resultsOf(page, words);
    const first = results[0]?.address;
    if (!first) problems.push(`a search for "${words}" finds nothing`);
    else if (!expected.test(first)) problems.push(`a search for "${words}" leads to ${first}`);
    for (const { address, teaser } of results) {
      if (await isSpoiler(page, address, teaser, words)) {
        problems.push(`a search for "${words}" gives away a part of ${address}`);
      }
    }
  }
  if (problems.length > 0) return problems;
  await page.locator("#mdbook-searchresults a").first().click();
  await page.waitForURL(/[?&]highlight=/);
  return (await page.locator("main mark").count()) > 0 ? [] : ["a result does not mark the words"];
}

/**
 * @param {Page} page
 * @param {string} words
 */
async function resultsOf(page, words) {
  await page.locator("#mdbook-searchbar").fill(words);
  await page.keyboard.press("End");
  await page.locator("#mdbook-searchresults-header", { hasText: `'${words}'` }).waitFor();
  return page.locator("#mdbook-searchresults li").evaluateAll((results) =>
    results.map((result) => ({
      address:
        result
          .querySelector("a")
          ?.getAttribute("href")
          ?.replace(/\?[^#]*/, "") ?? "",
      teaser: result.querySelector(".teaser")?.textContent ?? "",
    })),
  );
}

/**
 * Whether the words that were sought, or the last that are shown, are only in a page's folded parts.
 * @type {(page: Page, address: string, teaser: string, words: string) => Promise<boolean>}
 */
function isSpoiler(page, address, teaser, words) {
  return page.evaluate(
    async ([address, ...texts]) => {
      const html = await (await fetch(address)).text();
      const main = new DOMParser().parseFromString(html, "text/html").querySelector("main");
      const letters = (/** @type {string} */ text) => text.toLowerCase().replace(/\s/g, "");
      const whole = letters(main?.textContent ?? "");
      main?.querySelectorAll("details").forEach((details) => details.remove());
      const open = letters(main?.textContent ?? "");
      return texts.map(letters).some((text) => whole.includes(text) && !open.includes(text));
    },
    [address, words, teaser.slice(-30)],
  );
}

module.exports = { searchProblems };
