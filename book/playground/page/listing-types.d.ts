// A chapter's kernel listing, and what its Run button fetches and is told.

import type { Finding, Line } from "../types.js";

/** From `book/outputs/src/listings`. It is the `data-listing` of the page's `code` element. */
export interface Listing {
  /** Such as `dot.cu:tree`. */
  name: string;
  /** Such as `kernels/src/dot.cu`. */
  file: string;
  /** The lines of the file that it shows, from 1. */
  first: number;
  last: number;
  /** Each is `listings/NAME.json`. */
  recordings: string[];
  /** The kernels that those launch. */
  kernels: string[];
  /** Why it has none. */
  terminal_only: string | null;
}

/** `listings/FILE.cu.json`. */
export interface Kernels {
  file: string;
  source: string;
  ptx: string;
}

/** What a page reads of a `Recording`, which `support/recording` describes. */
export interface Recording {
  command: string;
  files: string[];
  standing: "verified" | "shown" | "mistake";
}

/** The reply to `{replay: {recording, kernels, file}}`, from `src/replay`. */
export interface Replayed {
  verdict: "verified" | "same" | "doubtful" | "differs" | "failed" | "unchecked";
  /** A sentence or two about that. */
  said: string;
  arrays: { name: string; length: number; first: string[] }[];
  /** Each colour is `0xRRGGBB`. */
  picture: { width: number; colours: number[] } | null;
  printed: string;
  findings: Finding[];
  profile: Line[];
}
