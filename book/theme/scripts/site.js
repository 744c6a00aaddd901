// Puts Run and Edit under a listing, and fetches the code behind them once one is pressed.
// Only `cargo xtask site` builds that code. In a plain build, a page gets one line that says so.
globalThis.bookSite = (() => {
  "use strict";

  const root = new URL(path_to_root || ".", location.href);
  const version = document.querySelector('meta[name="playground"]')?.getAttribute("content");
  let failures = 0;

  /** @type {BookSite["address"]} */
  const address = (name) => new URL(`playground/${name}?v=${version}`, root).href;

  /** @type {BookSite["key"]} Two books may share a host, and so its storage. */
  const key = (name) => `cuda-book:${root.pathname}:${name}`;

  /** @type {BookSite["isStored"]} */
  function isStored(name) {
    try {
      return localStorage.getItem(key(name)) !== null;
    } catch {
      return false;
    }
  }

  /** @returns {Promise<PageCode>} */
  async function load() {
    try {
      // A browser remembers that a module failed, so another try needs another address.
      return await import(address("page.js") + (failures ? `&try=${failures}` : ""));
    } catch {
      failures++;
      throw new Error("The editor could not be downloaded. Check your connection, and try again.");
    }
  }

  /** @param {Element} listing */
  function sayHowToGetRun(listing) {
    if (document.querySelector(".how-to-run") || location.pathname.endsWith("/print.html")) return;
    const [line, link] = [document.createElement("p"), document.createElement("a")];
    line.className = "run-note how-to-run";
    link.href = new URL("appendix/site.html", root).href;
    link.textContent = "cargo xtask site";
    line.append("To edit and run this in the page, build the book with ", link, ".");
    listing.after(line);
  }

  /** @type {BookSite["offer"]} */
  function offer(listing, open, { buttons = ["Run", "Edit"], atOnce = false } = {}) {
    if (!version) return sayHowToGetRun(listing);
    const [bar, status] = [document.createElement("div"), document.createElement("span")];
    bar.className = "run-bar run-offer";
    status.role = "status";
    let isOpening = false;
    /** @type {string | undefined} */
    let pressed;

    /** @param {string} [words] */
    async function start(words) {
      pressed = words;
      if (isOpening) return;
      isOpening = true;
      status.className = "";
      status.textContent = "Loading…";
      try {
        await open(await load(), () => pressed);
        bar.remove();
      } catch (error) {
        status.className = "run-failed";
        status.textContent = error instanceof Error ? error.message : String(error);
        isOpening = false;
      }
    }

    for (const words of buttons) {
      const button = bar.appendChild(document.createElement("button"));
      button.textContent = words;
      button.className = words === "Run" ? "run-main" : "";
      button.addEventListener("click", () => start(words));
    }
    bar.append(status);
    listing.after(bar);
    if (atOnce) start();
  }

  return { isBuilt: Boolean(version), root, address, key, isStored, offer };
})();
