// Uses the folded sections, the copy buttons and the arrow keys, as a reader would.
"use strict";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Clicks open each folded section, and leaves it so, for the other checks to see inside.
 * @param {Page} page
 * @returns {Promise<string[]>} What is wrong.
 */
async function detailsProblems(page) {
  const problems = [];
  for (const details of await page.locator("main details").all()) {
    const { title, x, y, wasOpen } = await details.evaluate(aimAtSummary);
    if (!wasOpen) await page.mouse.click(x, y);
    const text = await details.evaluate((/** @type {HTMLDetailsElement} */ element) =>
      element.open ? element.innerText.trim() : null,
    );
    if (!title) problems.push("a folded section has no summary");
    else if (text === null) problems.push(`the folded section "${title}" does not open`);
    else if (text === title) problems.push(`the folded section "${title}" is empty`);
  }
  return problems;
}

/**
 * Runs in the page.
 * @param {HTMLDetailsElement} details
 */
function aimAtSummary(details) {
  const summary = details.querySelector("summary");
  summary?.scrollIntoView({ block: "center" });
  const { x, y, height } = (summary ?? details).getBoundingClientRect();
  return { title: summary?.innerText.trim(), x: x + 8, y: y + height / 2, wasOpen: details.open };
}

/**
 * Each console block's button must give its commands alone, and Tab must reach the button.
 * @param {Page} page
 * @returns {Promise<string[]>} What is wrong.
 */
async function copyProblems(page) {
  const problems = [];
  for (const block of await page.locator("main pre:has(.language-console)").all()) {
    const shown = (await block.locator("code").textContent()) ?? "";
    const commands = [...shown.matchAll(/^\$ ((?:.*\\\n)*.*)/gm)].map((match) => match[1]);
    const button = block.locator(".clip-button");
    if (commands.length === 0 && (await button.count()) === 0) continue;
    await block.evaluate((pre) => {
      // So that the next Tab starts from here.
      pre.tabIndex = -1;
      pre.focus();
      document.addEventListener("copy", () => (pre.dataset.copied = String(getSelection())), {
        once: true,
      });
    });
    await page.keyboard.press("Tab");
    if ((await button.and(page.locator(":focus")).count()) === 0) {
      problems.push("Tab does not reach a copy button");
      continue;
    }
    await page.keyboard.press("Enter");
    const copied = await block.getAttribute("data-copied");
    if (copied !== commands.join("\n")) problems.push(`a console block copies as: ${copied}`);
  }
  return problems;
}

/**
 * Clicks on the first listing and the first table that scroll, and on each figure that does not
 * change, and presses Right.
 * @param {import("./tab.js").Tab} tab
 * @returns {Promise<string[]>} What is wrong.
 */
async function arrowProblems(tab) {
  const { page } = tab;
  const turns = await tab.holdPage();
  const problems = [];
  for (const selector of ["pre > code", ".table-wrapper"]) {
    const boxes = page.locator(`main ${selector}`);
    const index = await boxes.evaluateAll((all) =>
      all.findIndex((box) => box.scrollWidth > box.clientWidth + 1),
    );
    if (index < 0) continue;
    const box = boxes.nth(index);
    // The browser scrolls it, unless a script has taken the key.
    const key = await box.evaluateHandle((/** @type {HTMLElement} */ element) => {
      const seen = { event: new Event("none"), isReached: element.tabIndex === 0 };
      element.addEventListener("keydown", (event) => (seen.event = event));
      return seen;
    });
    await box.press("ArrowRight");
    const scrolls = await key.evaluate(
      ({ event, isReached }) => isReached && event.type === "keydown" && !event.defaultPrevented,
    );
    if (!scrolls) problems.push("the keyboard cannot scroll a wide listing or table");
  }
  for (const figure of await page.locator("main figure:not(.interactive)").all()) {
    await figure.click();
    await page.keyboard.press("ArrowRight");
  }
  if ((await turns()) > 0) problems.push("an arrow key in a listing or a figure turns the page");
  return problems;
}

module.exports = { arrowProblems, copyProblems, detailsProblems };
