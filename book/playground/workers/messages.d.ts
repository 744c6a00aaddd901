// What the page and its two workers say to each other.

import type { Case } from "../types.js";

/** A packed file of the site. Its name has a hash of its contents. */
export interface Packed {
  address: string;
  bytes: number;
}

export type Request =
  | { load: { module: WebAssembly.Module; files: Record<string, Packed> } }
  | { compile: { file: string; source: string } }
  | { ask: { module: WebAssembly.Module; request: object } };

/** `fraction` is how much of a download has come. */
export type News = { case: Case } | { fraction: number };

/** Every request ends with one that is not news. */
export type Response = News | { reply: unknown } | { failed: string };
