// What a workbench shows of its draft: a warning if it is not saved, and its earlier versions.

import { button, element, saveFile } from "./dom.js";
import { plain, section } from "./result.js";

/** @import { Draft } from "./draft.js" */

export class Keeping {
  #draft;
  #restore;
  #warning;
  #versions = element("div");
  #shown = 0;

  /**
   * @param {Draft} draft
   * @param {object} options
   * @param {string} options.name What a download is called.
   * @param {() => string} options.source What it holds.
   * @param {(text: string) => void} options.restore
   */
  constructor(draft, { name, source, restore }) {
    this.#draft = draft;
    this.#restore = restore;
    const words = "Your text is not saved: the browser's storage is full, or switched off.";
    this.#warning = element(
      "div",
      { className: "run-bar bench-unsaved" },
      element("span", { role: "alert", className: "run-failed" }, words),
      button("Download it", () => saveFile(name, source())),
    );
    this.element = element("div", {}, this.#warning, this.#versions);
    this.refresh();
  }

  refresh() {
    this.#warning.hidden = this.#draft.isSaved;
    const { earlier } = this.#draft;
    if (earlier.length === this.#shown) return;
    this.#shown = earlier.length;
    const versions = earlier.flatMap((text, index) => [
      plain(text),
      element(
        "div",
        { className: "run-bar" },
        button(`Restore version ${index + 1}`, () => this.#restore(text)),
      ),
    ]);
    this.#versions.replaceChildren(
      section(`Earlier versions (${earlier.length})`, false, ...versions),
    );
  }
}
