// Makes elements. A string is always text, so nothing that a kernel prints can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(words: string, onclick: () => void) => HTMLButtonElement} */
export const button = (words, onclick) => element("button", { type: "button", onclick }, words);

/** @type {(error: unknown) => string} An error's message, as a sentence. */
export function sentence(error) {
  const words = error instanceof Error ? error.message : String(error);
  return words.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/[^.\n]$/, "$&.");
}

/** @type {(name: string, contents: BlobPart) => void} Has the browser save a file. */
export function saveFile(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
