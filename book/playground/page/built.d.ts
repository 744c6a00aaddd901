// What `cargo xtask site` supplies, by the scripts in `build/`.

/** Each packed file's name in the site, and its size. */
declare const PACKED: Record<"emulator" | "clang", Record<string, { name: string; bytes: number }>>;

declare module "*.css" {
  const text: string;
  export default text;
}

/** A kernel that a reader begins from. See `build/kernels.js`. */
interface Prebuilt {
  file: string;
  source: string;
  ptx: string;
}

/** An entry of `exercises.json`. */
interface Listed {
  name: string;
  chapter: string;
  needsTerminal: boolean;
}
