// The browser's storage. What it refuses is held in memory, and leaving the page then asks first.

/** @type {Map<string, string>} */
const unsaved = new Map();

addEventListener("beforeunload", (event) => {
  for (const [name, text] of unsaved) write(name, text);
  if (unsaved.size > 0) event.preventDefault();
});

/** @type {(name: string) => string | null} What the browser holds, which any tab may have written. */
export function stored(name) {
  try {
    return localStorage.getItem(bookSite.key(name));
  } catch {
    return null;
  }
}

/** @type {(name: string) => string | null} */
export const read = (name) => unsaved.get(name) ?? stored(name);

/** @type {(name: string) => boolean} */
export const isSaved = (name) => !unsaved.has(name);

/** @type {(name: string, text: string) => void} */
export function write(name, text) {
  try {
    localStorage.setItem(bookSite.key(name), text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
  }
}

/** @type {(name: string) => unknown} Null if there is nothing, or it is no JSON. */
export function readJson(name) {
  try {
    return JSON.parse(read(name) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(name: string, listener: () => void) => void} Calls back when another tab writes it. */
export function watch(name, listener) {
  addEventListener("storage", ({ key }) => key === bookSite.key(name) && listener());
}
