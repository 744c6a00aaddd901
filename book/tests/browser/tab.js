// Starts the browser, and opens pages in it while listening for errors.
"use strict";

const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").Page} Page */

const PHONE = { width: 360, height: 740 };
const LAPTOP = { width: 1280, height: 800 };
/** A4, less the book's margins. */
const PAPER = { width: 680, height: 986 };

/** Reached only when something is stuck: every wait is for a condition. */
const PATIENCE_MS = 120_000;

/** Playwright adds its own flags against background networking, updates and reports. */
const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

function startBrowser() {
  const executablePath = process.env.BOOK_BROWSER;
  if (!executablePath) throw new Error("set BOOK_BROWSER to the path of Chromium or Chrome");
  // Chromium will not start as root with its sandbox.
  const chromiumSandbox = process.getuid?.() !== 0;
  return chromium.launch({ executablePath, chromiumSandbox, args: FLAGS, timeout: PATIENCE_MS });
}

/** A window as wide as a phone's. */
class Tab {
  /** @type {string[]} */
  #errors = [];

  /**
   * @param {Browser} browser
   * @param {string} origin Where the book is served.
   */
  static async create(browser, origin) {
    const page = await browser.newPage({ viewport: PHONE, reducedMotion: "reduce" });
    page.setDefaultTimeout(PATIENCE_MS);
    // print.html asks for the printer as it loads.
    await page.addInitScript(() => void (window.print = () => {}));
    return new Tab(page, origin);
  }

  /**
   * @param {Page} page
   * @param {string} origin
   */
  constructor(page, origin) {
    this.page = page;
    this.origin = origin;
    page.on("pageerror", (error) => this.#errors.push(`a script failed: ${error.message}`));
    // Failed and refused requests are logged here too.
    page.on("console", (message) => {
      if (message.type() !== "error") return;
      const text = message.text();
      const place = message.location().url.replace(`${origin}/`, "");
      if (text.includes("Content Security Policy")) {
        this.#errors.push(`it reaches outside the book: ${text}`);
      } else if (text.startsWith("Failed to load resource")) {
        this.#errors.push(`a request failed: ${place}`);
      } else {
        this.#errors.push(`an error was logged: ${text}`);
      }
    });
  }

  /**
   * Opens a page, and waits until its pictures and fonts have come, or failed to.
   * @param {string} name
   */
  async open(name) {
    await this.page.goto(`${this.origin}/${name}`);
    await this.page.evaluate(async () => {
      for (const image of document.images) image.loading = "eager";
      await Promise.allSettled([...document.images].map((image) => image.decode()));
      // Fonts are fetched only once the page is laid out.
      document.body.getBoundingClientRect();
      await document.fonts.ready;
      // The page measures its tables once it has been drawn.
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    });
  }

  /**
   * Runs `check` with the page laid out for another size, and says which in each problem.
   * @param {"on a laptop" | "in print"} where
   * @param {() => Promise<string[]>} check
   */
  async laidOut(where, check) {
    const isPrinted = where === "in print";
    await this.page.setViewportSize(isPrinted ? PAPER : LAPTOP);
    await this.page.emulateMedia({ media: isPrinted ? "print" : "screen" });
    // A laptop's window opens with the sidebar shown.
    await this.page.evaluate((shown) => {
      document.querySelector("#mdbook-sidebar-toggle-anchor")?.toggleAttribute("checked", shown);
      document.getAnimations().forEach((one) => one instanceof CSSTransition && one.finish());
    }, !isPrinted);
    try {
      return (await check()).map((problem) => `${where}, ${problem}`);
    } finally {
      await this.page.emulateMedia({ media: "screen" });
      await this.page.setViewportSize(PHONE);
    }
  }

  /**
   * Stops any turn of the page from now on, and gives a function that counts them. mdBook turns
   * it on the left and right arrows.
   */
  async holdPage() {
    const turns = await this.page.evaluateHandle(() => {
      const turns = { count: 0 };
      /** @type {EventTarget} */
      const navigation = Reflect.get(window, "navigation");
      navigation.addEventListener("navigate", (event) => {
        if (Reflect.get(event, "destination").sameDocument) return;
        turns.count++;
        event.preventDefault();
      });
      return turns;
    });
    return () => turns.evaluate(({ count }) => count);
  }

  /** The errors since this was last called. */
  takeErrors() {
    return this.#errors.splice(0);
  }
}

module.exports = { startBrowser, Tab };
