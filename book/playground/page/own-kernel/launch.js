// A launch as the reader types it, and what the emulator is asked for.

/** @import { Argument, Run } from "../../types.js" */

/**
 * @typedef {{type: string, name: string, length: string, values: string}} TypedArgument
 * @typedef {{kernel: string, grid: string, block: string, shared: string, arguments: TypedArgument[]}} Typed
 */

/** More than a kernel is likely to have, and few enough that a link cannot swamp the form. */
export const MOST_ARGUMENTS = 64;

/** @type {Typed} For `book/src/playground/kernel.cu`. */
export const EXAMPLE = {
  kernel: "block_sums",
  grid: "ceil(n / block.x)",
  block: "64",
  shared: "",
  arguments: [
    { type: "const float *", name: "x", length: "n", values: "1, 2, 3, 4" },
    { type: "float *", name: "sums", length: "grid.x", values: "" },
    { type: "int", name: "n", length: "", values: "200" },
  ],
};

/**
 * @param {unknown} value From a link, or from storage.
 * @returns {value is Typed}
 */
export function isTyped(value) {
  /** @type {(object: unknown, keys: string) => boolean} */
  const hasTexts = (object, keys) =>
    keys.split(" ").every((key) => typeof Object(object)[key] === "string");
  const list = Object(value).arguments;
  return (
    hasTexts(value, "kernel grid block shared") &&
    Array.isArray(list) &&
    list.length <= MOST_ARGUMENTS &&
    list.every((each) => hasTexts(each, "type name length values"))
  );
}

/** @type {(type: string) => boolean} */
export const isArray = (type) => type.includes("*");

/** @type {(typed: Typed) => Pick<Run, "launch" | "shared_bytes">} */
export function toRequest({ kernel, grid, block, shared, arguments: list }) {
  for (const [words, text] of Object.entries({ "kernel's name": kernel, grid, block })) {
    if (!text.trim()) throw new Error(`Give the ${words}.`);
  }
  if (!/^\d{0,9}$/.test(shared.trim()))
    throw new Error("Give the shared bytes as a whole number, or leave them out.");
  return {
    launch: {
      kernel: kernel.trim(),
      grid: formulas(grid),
      block: formulas(block),
      arguments: list.map(toArgument),
    },
    shared_bytes: shared.trim() ? Number(shared) : undefined,
  };
}

/** @type {(typed: TypedArgument, index: number) => Argument} */
function toArgument({ type, name, length, values }, index) {
  const lacks = (/** @type {string} */ what) => new Error(`Give argument ${index + 1} ${what}.`);
  if (!type.trim() || !name.trim()) throw lacks("a type and a name");
  if (isArray(type) && !length.trim()) throw lacks("a length");
  if (!isArray(type) && !values.trim()) throw lacks("a value");
  const argument = {
    name: name.trim(),
    type: type.replace(/\b__restrict(__)?/, "").trim(),
    length: isArray(type) ? length : undefined,
  };
  if (!values.trim()) return argument;

  const range = /^\s*random\s*\((.*)\)\s*$/.exec(values)?.[1];
  // A float may have C's suffix, as in 1.5f.
  const list = formulas((range ?? values).replace(/\b(\d+\.?\d*)f\b/g, "$1"));
  if (range === undefined && list.length > 1 && !isArray(type))
    throw lacks("one value, or a type with * to make it an array");
  if (range === undefined)
    return list.length > 1 ? { ...argument, values: list } : { ...argument, value: list[0] };
  if (list.length !== 2) throw lacks("a range such as random(0, 9)");
  return { ...argument, random: [list[0], list[1]] };
}

/** @param {string} text Is split at each comma that is outside brackets. */
function formulas(text) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === "(") - Number(character === ")");
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}
