// Turning the page: names the pages before and after, and keeps the arrow keys from turning it
// while the reader is using a listing, a table or a figure.
(() => {
  "use strict";

  const contents = /** @type {NodeListOf<HTMLAnchorElement>} */ (
    document.querySelectorAll("#mdbook-sidebar a[href]")
  );
  for (const link of document.querySelectorAll("a")) {
    if (!link.matches(".mobile-nav-chapters")) continue;
    const title = [...contents].find((entry) => entry.href === link.href)?.cloneNode(true);
    if (!(title instanceof Element)) continue;
    title.querySelector("strong")?.remove();
    const words = title.textContent?.trim() ?? "";
    link.append(words);
    link.title = "";
    link.ariaLabel = `${link.matches(".next") ? "Next" : "Previous"}: ${words}`;
  }

  // So that a click gives it the focus.
  for (const figure of document.querySelectorAll("figure")) figure.tabIndex = -1;

  // mdBook listens further out, on the document.
  document.querySelector("main")?.addEventListener("keydown", (event) => {
    const isSideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
    const target = /** @type {Element} */ (event.target);
    if (isSideways && target.closest("pre, .table-wrapper, figure")) event.stopPropagation();
  });
})();
