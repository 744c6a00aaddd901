// Helps with what is wider than the window. A table of sentences is marked, for a phone to show
// as a list. Any other table or listing shows that it scrolls, and the keyboard can scroll it.
(() => {
  "use strict";

  /** A cell with more characters than this holds a sentence. */
  const LONG_CELL = 30;
  const SCROLLERS = "main pre > code, main .table-wrapper";

  for (const table of document.querySelectorAll("table")) {
    const cells = [...table.querySelectorAll("td")];
    const isLong = (/** @type {Element} */ cell) => (cell.textContent ?? "").length > LONG_CELL;
    if (!cells.some(isLong)) continue;
    table.classList.add("sentences");
    for (const cell of cells) {
      const column = table.rows[0].cells[cell.cellIndex].textContent;
      if (column) cell.dataset.column = column;
    }
  }

  /** @param {HTMLElement} box */
  function showHiddenSides(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("scrolls", hidden > 1);
    box.classList.toggle("more-left", box.scrollLeft > 1);
    box.classList.toggle("more-right", hidden - box.scrollLeft > 1);
    // Tab stops at a box only if it scrolls, but a click gives any of them the focus.
    box.tabIndex = hidden > 1 ? 0 : -1;
  }

  const boxes = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(SCROLLERS));
  const resized = new ResizeObserver((entries) => {
    // Not at once, since the cue changes the box's size again.
    requestAnimationFrame(() => {
      for (const { target } of entries) showHiddenSides(/** @type {HTMLElement} */ (target));
    });
  });
  for (const box of boxes) {
    resized.observe(box);
    box.addEventListener("scroll", () => showHiddenSides(box), { passive: true });
  }
  document.fonts.addEventListener("loadingdone", () => boxes.forEach(showHiddenSides));
})();
