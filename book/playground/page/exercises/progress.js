// What has passed, and how many hints were shown. It is kept as `book-checker` keeps it.

import * as storage from "../storage.js";

/** @typedef {{hints: number, passed?: string}} Entry `passed` is the last such answer's fingerprint. */

/** @type {(name: string) => Entry} */
export function progressOf(name) {
  const { hints, passed } = Object(storage.readJson(`progress/${name}`));
  return {
    hints: Number.isSafeInteger(hints) && hints > 0 ? hints : 0,
    passed: typeof passed === "string" ? passed : undefined,
  };
}

/** @type {(name: string, change: Partial<Entry>) => void} */
export function record(name, change) {
  storage.write(`progress/${name}`, JSON.stringify({ ...progressOf(name), ...change }));
}

/** @param {string} text Gives its 64-bit FNV-1a hash. */
export function fingerprint(text) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text)) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16).padStart(16, "0");
}

/** @param {string} name Gives how far the reader has got, or nothing if they have not begun. */
export function standing(name) {
  const [answer, { passed }] = [storage.read(`exercise/${name}`), progressOf(name)];
  if (answer === null) return "";
  if (!passed) return "started";
  return passed === fingerprint(answer) ? "passed" : "edited since it passed";
}
