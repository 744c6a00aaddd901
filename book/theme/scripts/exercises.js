// Offers the site's own tools: an exercise's starter, the list of progress, and the playground.
(() => {
  "use strict";

  const STARTER = /(?:^| )file=book\/exercises\/[^/]+\/([^/]+)\/starter\.(cu|rs)\b/;
  /** @type {Map<string, {listing: Element, needsRust: boolean}>} */
  const starters = new Map();
  for (const code of document.querySelectorAll("pre > code")) {
    const [, name, ending] = STARTER.exec(code.className) ?? [];
    if (!name || !code.parentElement || !location.pathname.includes(`/exercise-${name}`)) continue;
    const needsRust = ending === "rs" || Boolean(starters.get(name)?.needsRust);
    starters.set(name, { listing: code.parentElement, needsRust });
  }

  for (const [name, { listing, needsRust }] of starters) {
    if (needsRust) {
      const line = document.createElement("p");
      line.className = "run-note";
      line.textContent = "This exercise has Rust in its answer, so it needs the terminal.";
      listing.after(line);
    } else {
      const atOnce = bookSite.isStored(`exercise/${name}`);
      bookSite.offer(listing, (code, pressed) => code.openExercise(listing, name, pressed), {
        atOnce,
      });
    }
  }

  const progress = document.querySelector(".exercise-progress");
  if (progress && bookSite.isBuilt) {
    bookSite.offer(progress, (code) => code.showProgress(progress), {
      buttons: ["Show my progress"],
    });
  }

  const example = document.querySelector(".own-kernel > pre");
  if (example) {
    bookSite.offer(example, (code, pressed) => code.openPlayground(example, pressed), {
      atOnce: true,
    });
  }
})();
