// clang writes its output a word at a time, and its package takes each word through several layers.
// For a large kernel that takes longer than compiling it, so this reads the words where they lie.

const STANDARD_OUTPUT = 1;

/**
 * Calls `work`. What a WASI program that it starts writes to standard output goes to `take`, which
 * must copy it. The package has no hook for that, so `WebAssembly.Instance` is replaced meanwhile.
 * @param {(bytes: Uint8Array) => void} take
 * @param {() => void} work It must not be asynchronous.
 */
export function withDirectOutput(take, work) {
    const { Instance } = WebAssembly;
    class Tapped extends Instance {
        /** @param {WebAssembly.Module} module @param {WebAssembly.Imports} [imports] */
        constructor(module, imports) {
            const wasi = imports?.wasi_snapshot_preview1;
            const usual = /** @type {Function | undefined} */ (wasi?.fd_write);
            /** @type {WebAssembly.Memory} */
            let memory;
            /** @type {(file: number, pieces: number, count: number, written: number) => number} */
            const fd_write = (file, pieces, count, written) => {
                if (file !== STANDARD_OUTPUT) return usual?.(file, pieces, count, written);
                const { buffer } = memory;
                // Each piece is an address and a length.
                const words = new Uint32Array(buffer, pieces >>> 0, 2 * count);
                let total = 0;
                for (let i = 0; i < words.length; i += 2) {
                    take(new Uint8Array(buffer, words[i], words[i + 1]));
                    total += words[i + 1];
                }
                new DataView(buffer).setUint32(written >>> 0, total, true);
                return 0;
            };
            const tapped = { ...imports, wasi_snapshot_preview1: { ...wasi, fd_write } };
            super(module, usual ? tapped : imports);
            memory = /** @type {WebAssembly.Memory} */ (this.exports.memory);
        }
    }
    WebAssembly.Instance = Tapped;
    try {
        work();
    } finally {
        WebAssembly.Instance = Instance;
    }
}
