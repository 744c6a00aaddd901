// The reader's answers and progress, as a zip of the folder that `cargo xtask exercise` works in.

import { strToU8, zipSync } from "fflate";

import { saveFile } from "../dom.js";
import { Draft } from "../draft.js";
import { progressOf } from "./progress.js";

/** @import { Entry } from "./progress.js" */

/** @param {string[]} names Every exercise's. */
export function downloadAnswers(names) {
  /** @type {Record<string, Uint8Array>} */
  const files = {};
  /** @type {Record<string, Entry>} */
  const exercises = {};
  for (const name of names) {
    const [{ text, earlier }, entry] = [new Draft(`exercise/${name}`), progressOf(name)];
    if (text !== null) files[`work/${name}.cu`] = strToU8(text);
    earlier.forEach(
      (attempt, index) => (files[`work/old/${name}-${index + 1}.cu`] = strToU8(attempt)),
    );
    if (entry.hints > 0 || entry.passed) exercises[name] = entry;
  }
  files["work/progress.json"] = strToU8(`${JSON.stringify({ format: 1, exercises }, null, 2)}\n`);
  saveFile("work.zip", /** @type {Uint8Array<ArrayBuffer>} */ (zipSync(files)));
}
