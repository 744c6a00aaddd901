// Spares the compiler the kernels of a file that a listing's Run does not launch.

/** The rest of a kernel's heading, and its name. */
const KERNEL = /extern "C"( __global__[^{;]*?(\w+)\([^()]*\)\s*\{)/g;

/**
 * Makes each other kernel of the chapter's a template. clang checks that, and makes no code for it.
 * @param {string} source The reader's.
 * @param {string} original The chapter's.
 * @param {string[]} launched
 */
export function onlyLaunched(source, original, launched) {
  const idle = [...original.matchAll(KERNEL)]
    .map(([, , name]) => name)
    .filter((name) => !launched.includes(name));
  return source.replace(KERNEL, (heading, rest, name) =>
    idle.includes(name) ? `template <int>${rest}` : heading,
  );
}
