// Runs clang, built for WebAssembly, on a kernel. `book-translator` turns its LLVM IR into PTX.

import { withDirectOutput } from "./direct-output.js";

/**
 * `runLLVM`, from the npm package `@yowasp/clang`.
 * @typedef {(args: string[] | null, files: Files, options: RunOptions) => unknown} RunLlvm
 * @typedef {Record<string, string | Uint8Array>} Files
 * @typedef {(bytes: Uint8Array | null) => void} Output
 * @typedef {{stdout: Output, stderr: Output, fetchProgress: () => void, synchronously?: boolean}} RunOptions
 */

/** The emulator knows from this name that the file is not the reader's. */
const PRELUDE_FILE = "__clang_cuda_prelude.h";

/**
 * The prelude as a precompiled header, and the command that it fits. Reading the prelude's text takes
 * longer than compiling most kernels.
 * @type {{command: string, bytes: Uint8Array} | undefined}
 */
let header;

/**
 * clang's form of one option on a `// nvrtc:` line, if it has one. `Clang`, in `book-compiler`,
 * takes the same ones.
 * @param {string} option
 * @returns {string[] | undefined}
 */
function forClang(option) {
    const target = /^(?:-arch|--gpu-architecture)=(?:compute|sm)_(\w+)$/.exec(option);
    if (target) return ["-target-cpu", `sm_${target[1]}`];
    return /^(-D.|-U.|-std=)/.test(option) ? [option] : undefined;
}

/**
 * Gathers what a program prints.
 * @returns {{add: Output, bytes: () => Uint8Array, text: () => string}}
 */
function collector() {
    let buffer = new Uint8Array(1 << 16);
    let length = 0;
    return {
        // It comes a word at a time, so it is decoded only at the end.
        add(bytes) {
            if (!bytes) return;
            if (length + bytes.length > buffer.length) {
                const larger = new Uint8Array(2 * (length + bytes.length));
                larger.set(buffer);
                buffer = larger;
            }
            buffer.set(bytes, length);
            length += bytes.length;
        },
        bytes: () => buffer.slice(0, length),
        text: () => new TextDecoder().decode(buffer.subarray(0, length)),
    };
}

/**
 * Compiles one file of CUDA C++. `log` has clang's warnings, and `error` all that it said.
 * If clang itself cannot be loaded, the promise is rejected.
 * @param {RunLlvm} runLLVM
 * @param {{args: string[], prelude: string}} compiler `CLANG_ARGS` and `PRELUDE`, from the translator.
 * @param {string} fileName What messages and the PTX call the file. It may have folders in it.
 * @param {string} source
 * @returns {Promise<{ir: string, log: string} | {error: string}>}
 */
export async function compileToIr(runLLVM, { args, prelude }, fileName, source) {
    if (/["\\\r\n]/.test(fileName)) return { error: `error: a file cannot be called ${fileName}` };
    const text = source.replace(/^\uFEFF/, "");
    const chosen = [];
    for (const [index, line] of text.split("\n").entries()) {
        for (const option of /^\/\/ nvrtc:(.*)/.exec(line)?.[1].match(/\S+/g) ?? []) {
            const translated = forClang(option);
            if (!translated) {
                return { error: `${fileName}:${index + 1}:1: error: the option ${option} needs NVRTC` };
            }
            chosen.push(...translated);
        }
    }

    // clang's driver cannot start on CUDA here, so `args` go straight to the compiler behind it.
    const command = ["clang", ...args, ...chosen];
    // Where the optimiser merges two lines' code, it keeps one of the lines.
    command.push("-mllvm", "-pick-merged-source-locations");
    const log = collector();
    const options = { stdout() {}, stderr: log.add, fetchProgress() {} };
    /** @param {string[]} words @param {Files} files */
    const run = (words, files) => {
        // Not to a file, which the package would copy whole at each of clang's many writes.
        const whole = [...command, "-o", "-", ...words];
        const output = collector();
        const all = { [PRELUDE_FILE]: prelude, "empty.cu": "", ...files };
        withDirectOutput(output.add, () => runLLVM(whole, all, { ...options, synchronously: true }));
        return output;
    };
    try {
        // With no command it only loads clang, and after that it can run at once.
        await runLLVM(null, {}, options);
        if (header?.command !== command.join(" ")) {
            const words = ["-emit-pch", "-fno-pch-timestamp", "-include", PRELUDE_FILE, "empty.cu"];
            header = { command: command.join(" "), bytes: run(words, {}).bytes() };
        }
        const files = { "prelude.pch": header.bytes, "source.cu": `#line 1 "${fileName}"\n${text}` };
        const ir = run(["-include-pch", "prelude.pch", "-emit-llvm", "source.cu"], files);
        return { ir: ir.text(), log: log.text().trim() };
    } catch (error) {
        // It ran, and either found an error or crashed.
        if (log.text()) return { error: log.text().trim() };
        if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
            return { error: `${fileName}: error: clang crashed on this file (${error.message})` };
        }
        throw error;
    }
}
