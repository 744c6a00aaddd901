// A text of the reader's, saved at every change. Whatever would replace it sets it aside first.

import * as storage from "./storage.js";

export class Draft {
  #name;
  #earlier;
  /** What the browser held when this tab last looked. */
  #seen;

  /** @param {string} name Such as `exercise/reverse`. */
  constructor(name) {
    this.#name = name;
    this.#earlier = `earlier/${name}`;
    this.#seen = storage.stored(name);
  }

  /** Null until the reader has changed something. */
  get text() {
    return storage.read(this.#name);
  }

  /** Whether it would survive a reload. */
  get isSaved() {
    return storage.isSaved(this.#name) && storage.isSaved(this.#earlier);
  }

  /** @returns {string[]} The texts that were set aside, oldest first. */
  get earlier() {
    const list = storage.readJson(this.#earlier);
    return Array.isArray(list) ? list.filter((text) => typeof text === "string") : [];
  }

  /** @param {string} text */
  save(text) {
    // Another tab wrote this, and the reader has not seen it here.
    const theirs = storage.stored(this.#name);
    if (theirs !== null && theirs !== this.#seen && theirs !== text) this.setAside(theirs);
    storage.write(this.#name, text);
    this.#seen = storage.stored(this.#name);
  }

  /** @param {string} text */
  setAside(text) {
    const list = this.earlier;
    if (!list.includes(text)) storage.write(this.#earlier, JSON.stringify([...list, text]));
  }

  /**
   * Passes on each change that another tab makes, unless this one has text that it could not save.
   * @param {(text: string) => void} show
   */
  follow(show) {
    storage.watch(this.#name, () => {
      const theirs = storage.stored(this.#name);
      if (theirs === null || !storage.isSaved(this.#name)) return;
      this.#seen = theirs;
      show(theirs);
    });
  }
}
