// Chooses where code may break across lines. A browser breaks after any hyphen, which splits a
// flag such as `--size`, and never inside a long name, which then pushes a table off the page.
(() => {
  "use strict";

  /** Code in a sentence that is no longer than this is not broken even at its spaces. */
  const SHORT = 14;
  /** A longer word may break, after one of the marks that join its parts. */
  const LONGEST = 22;
  const JOINS = /(?<=\w(?:[_/(,=|]|::))(?=.{3})|(?<=\w{3})(?=\.\w{4})/;

  /** @param {string} piece */
  function unbroken(piece) {
    if (!piece.includes("-")) return piece;
    const span = document.createElement("span");
    span.className = "unbroken";
    span.textContent = piece;
    return span;
  }

  /** @param {string} word */
  function withBreaks(word) {
    if (word.length <= LONGEST) return [unbroken(word)];
    const pieces = word.split(JOINS).map(unbroken);
    return pieces.flatMap((piece) => [document.createElement("wbr"), piece]).slice(1);
  }

  for (const code of document.querySelectorAll("main :not(pre) > code, main .line")) {
    if (code.matches("code") && (code.textContent ?? "").length <= SHORT) {
      code.classList.add("unbroken");
      continue;
    }
    const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
    for (const text of texts) text.replaceWith(...text.data.split(/(\s+)/).flatMap(withBreaks));
    code.normalize();
  }
})();
