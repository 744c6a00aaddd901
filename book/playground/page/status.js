// The line beside the buttons, which says what is going on.

import { element } from "./dom.js";

export class Status {
  #words = element("span", { role: "status" });
  #progress = element("progress", { hidden: true, ariaLabel: "Download" });
  element = element("span", { className: "bench-status" }, this.#progress, this.#words);

  /** @type {(words: string, fraction?: number) => void} With a fraction, it has a bar too. */
  say(words, fraction) {
    // A screen reader speaks each time that this is set.
    if (this.#words.textContent !== words) this.#words.textContent = words;
    this.#words.className = "";
    this.#progress.hidden = fraction === undefined;
    this.#progress.value = fraction ?? 0;
  }

  /** @param {string} words For a screen reader alone, since the page shows them elsewhere. */
  announce(words) {
    this.say(words);
    this.#words.className = "unseen";
  }

  /** @param {string} words */
  fail(words) {
    this.say(words);
    this.#words.className = "run-failed";
  }
}
