// What the bundler supplies. See `build/bundle.js`.

/** Each packed file's name in the site, and its size. */
declare const PACKED: Record<"emulator" | "clang", Record<string, { name: string; bytes: number }>>;

declare module "*.css" {
  const text: string;
  export default text;
}
