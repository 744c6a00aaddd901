// A kernel and its launch, packed into the part of an address that no server is sent.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";

import { isTyped } from "./launch.js";

/** @import { Typed } from "./launch.js" */
/** @typedef {{source: string, launch: Typed}} Shared */

/** Links are kept, so a later form of them needs another prefix. */
const PREFIX = "#kernel=";
/** Before packing. */
const MOST_BYTES = 1 << 18;

/** @type {(hash: string) => boolean} */
export const isShared = (hash) => hash.startsWith(PREFIX);

/** @type {(shared: Shared) => string} */
export function toHash(shared) {
  const json = strToU8(JSON.stringify(shared));
  if (json.length > MOST_BYTES)
    throw new Error("This kernel is too long for a link: the limit is 256 KiB.");
  const base64 = btoa(strFromU8(deflateSync(json, { level: 9 }), true));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @type {(hash: string) => Shared | undefined} Nothing, if it is damaged or too long. */
export function fromHash(hash) {
  if (hash.length > 2 * MOST_BYTES) return undefined;
  try {
    const packed = strToU8(
      atob(hash.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/")),
      true,
    );
    // What does not fit is dropped, and the rest is then no JSON.
    const { source, launch } = JSON.parse(
      strFromU8(inflateSync(packed, { out: new Uint8Array(MOST_BYTES) })),
    );
    return typeof source === "string" && isTyped(launch) ? { source, launch } : undefined;
  } catch {
    return undefined;
  }
}
