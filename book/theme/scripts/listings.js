// Offers Run and Edit under each listing of a chapter's kernels, or says why it cannot run here.
(() => {
  "use strict";

  for (const code of document.querySelectorAll(
    'main code[class*="file=kernels/src/"].language-cuda',
  )) {
    const pre = code.closest("pre");
    // `cargo xtask site` describes each listing. A plain build does not, and `offer` says so there.
    const described = code.getAttribute("data-listing");
    if (!pre || (bookSite.isBuilt && !described)) continue;
    /** @type {import("../../playground/page/listing-types.js").Listing} */
    const listing = JSON.parse(described ?? "{}");
    if (listing.terminal_only) {
      const note = document.createElement("p");
      note.className = "run-note";
      note.textContent = `This runs only in the terminal. ${listing.terminal_only}`;
      pre.after(note);
      continue;
    }
    const atOnce = ["listing", "file"].some((view) => bookSite.isStored(`${view}/${listing.name}`));
    bookSite.offer(pre, (page, pressed) => page.openListing(pre, listing, pressed), { atOnce });
  }
})();
