// Downloads a large file once. It is packed with gzip, since a static server may not do that.

/** @import { Packed } from "./messages.js" */

/** A download from which nothing comes for this long has failed. */
const SILENCE_MS = 60_000;

/**
 * A file's unpacked bytes, from the browser's cache or else from the server.
 * @param {string} what Its name for the reader, to begin a sentence.
 * @param {Packed} file
 * @param {(bytes: number) => void} [count] Is told of each piece that comes.
 * @returns {Promise<ArrayBuffer>}
 */
export async function download(what, { address, bytes }, count = () => {}) {
  // A page from plain HTTP has no such cache, and one in a private window may be refused it.
  const cache = await globalThis.caches?.open(new URL(".", address).href).catch(() => {});
  try {
    const kept = await cache?.match(address);
    const unpacked = kept && (await unpack(await kept.blob()));
    if (unpacked) return (count(bytes), unpacked);
  } catch {
    // It is damaged, and the download replaces it.
  }
  try {
    const packed = await fetchCounting(address, cache ? "no-store" : "default", count);
    if (packed.size !== bytes) throw new Error("the server sent only a part, or something else");
    const unpacked = await unpack(packed);
    // With a full disk, it is downloaded again next time.
    await (cache && replace(cache, address, packed))?.catch(() => {});
    return unpacked;
  } catch (error) {
    throw failedDownload(what, error);
  }
}

/** @type {(what: string, cause: unknown) => Error} */
export function failedDownload(what, cause) {
  // A `TypeError` is the browser's own, and says no more than that it failed.
  const reason = cause instanceof Error && cause.name === "Error" ? `: ${cause.message}` : "";
  return new Error(
    `${what} could not be downloaded${reason}. Check your connection, and try again.`,
  );
}

/** @type {(address: string, cache: RequestCache, count: (bytes: number) => void) => Promise<Blob>} */
async function fetchCounting(address, cache, count) {
  const stalled = new AbortController();
  const wait = () => setTimeout(() => stalled.abort(new Error("it has stalled")), SILENCE_MS);
  let timer = wait();
  try {
    const response = await fetch(address, { cache, signal: stalled.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const reader = response.body.getReader();
    const pieces = [];
    for (let piece; (piece = (await reader.read()).value);) {
      clearTimeout(timer);
      timer = wait();
      pieces.push(piece);
      count(piece.length);
    }
    return new Blob(pieces);
  } finally {
    clearTimeout(timer);
  }
}

/** @param {Blob} packed gzip's checksum refuses a damaged one. */
function unpack(packed) {
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/**
 * Keeps a file, and drops those whose names differ from its own only in their hash.
 * @type {(cache: Cache, address: string, packed: Blob) => Promise<void>}
 */
async function replace(cache, address, packed) {
  const stem = (/** @type {string} */ name) => name.slice(0, name.lastIndexOf("-"));
  for (const { url } of await cache.keys())
    if (stem(url) === stem(address)) await cache.delete(url);
  await cache.put(address, new Response(packed));
}
