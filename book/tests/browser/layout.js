// The checks of what is cut off, hidden or badly broken across lines. Each runs in the page, so
// it may use nothing outside itself.
"use strict";

/**
 * For a laptop's window and for paper, where all must be seen without scrolling.
 * @returns {string[]} What is wrong.
 */
function wholeProblems() {
  /** The most characters in a line of text, going by the font's average. */
  const LONGEST_LINE = 90;
  const isPrinted = matchMedia("print").matches;
  const all = (/** @type {string} */ selector) => [
    ...document.querySelectorAll(`main ${selector}`),
  ];
  const brief = (/** @type {Element} */ element) =>
    (element.textContent ?? "").trim().replace(/\s+/g, " ").slice(0, 40);
  const problems = [];

  for (const box of all(":is(pre > code, .table-wrapper)")) {
    if (box.scrollWidth > box.clientWidth + 1) problems.push(`this is cut off: ${brief(box)}`);
  }

  for (const details of isPrinted ? all("details:has(summary + *)") : []) {
    if (!details.lastElementChild?.checkVisibility()) problems.push(`a folded box is left empty`);
  }

  // A row of output that wraps must not carry on under the columns to its left.
  for (const line of all(".language-console > *")) {
    const range = document.createRange();
    range.selectNodeContents(line);
    const [first, ...rest] = range.getClientRects();
    const wrapped = rest.filter((piece) => piece.top > first.top + 4 && piece.width > 0);
    if (wrapped.some((piece) => piece.left <= first.left + 1)) {
      problems.push(`a line wraps into the margin: ${brief(line)}`);
    }
  }

  for (const paragraph of all("> p")) {
    const { height } = paragraph.getBoundingClientRect();
    const lines = Math.round(height / parseFloat(getComputedStyle(paragraph).lineHeight));
    if ((paragraph.textContent ?? "").length > (lines || Infinity) * LONGEST_LINE) {
      problems.push(`the lines are too long to read: ${brief(paragraph)}`);
    }
  }
  return problems;
}

/**
 * A table that does not fit must say so.
 * @returns {string[]} What is wrong.
 */
function cueProblems() {
  return [...document.querySelectorAll("main .table-wrapper")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1)
    .filter((box) => !/scroll/i.test(getComputedStyle(box, "::before").content))
    .map((box) => `a table hides columns with no cue: ${box.querySelector("th")?.textContent}`);
}

/**
 * A flag must stay on one line.
 * @returns {string[]} What is wrong.
 */
function breakProblems() {
  const problems = [];
  for (const code of document.querySelectorAll("main code")) {
    const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
    for (let text; (text = walker.nextNode());) {
      for (const flag of (text.textContent ?? "").matchAll(/(?<!\S)--?[a-z][a-z-]*/g)) {
        const range = document.createRange();
        range.setStart(text, flag.index);
        range.setEnd(text, flag.index + flag[0].length);
        const rows = [...range.getClientRects()].filter(({ width }) => width > 0);
        if (new Set(rows.map(({ top }) => top)).size > 1)
          problems.push(`${flag[0]} is broken in two`);
      }
    }
  }
  return problems;
}

module.exports = { breakProblems, cueProblems, wholeProblems };
