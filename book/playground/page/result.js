// The parts that a result is made of.

import { element } from "./dom.js";

/** More lines than this are shown plain, since each coloured one is several elements. */
const MOST_COLOURED = 400;

/** @type {(tone: "good" | "bad" | "plain", words: string) => HTMLElement} A result's first line. */
export const headline = (tone, words) =>
  element("p", { className: `result-headline result-${tone}` }, words);

/** @type {(words: string) => HTMLElement} */
export const remark = (words) => element("p", { className: "run-note" }, words);

/** @type {(...children: (Node | string)[]) => HTMLElement} A box that the keyboard can scroll. */
export const plain = (...children) =>
  element("pre", {}, element("code", { tabIndex: 0 }, ...children));

/** @param {string} text As the terminal would show it, with findings in colour. */
export function terminal(text) {
  const trimmed = text.trimEnd();
  return trimmed.split("\n").length > MOST_COLOURED
    ? plain(trimmed)
    : plain(...terminalLines(trimmed));
}

/** @type {(title: string, open: boolean, ...children: Node[]) => HTMLElement} A part that folds. */
export const section = (title, open, ...children) =>
  element("details", { open }, element("summary", {}, title), ...children);
