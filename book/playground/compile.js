// Runs clang, built for WebAssembly, on a kernel. `book-translator` turns its LLVM IR into PTX.

/**
 * `runLLVM`, from the npm package `@yowasp/clang`. It takes files, and gives them back with clang's.
 * @typedef {(args: string[], files: Record<string, string>, options: RunOptions) => unknown} RunLlvm
 * @typedef {(bytes: Uint8Array | null) => void} Output
 * @typedef {{stdout: Output, stderr: Output, fetchProgress: () => void}} RunOptions
 */

/** The emulator knows from this name that the file is not the reader's. */
const PRELUDE_FILE = "__clang_cuda_prelude.h";
const IR_FILE = "__kernels.ll";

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

    let log = "";
    const decoder = new TextDecoder();
    /** @type {Output} */
    const collect = (bytes) => {
        if (bytes) log += decoder.decode(bytes, { stream: true });
    };
    // clang's driver cannot start on CUDA here, so `args` go straight to the compiler behind it.
    const command = ["clang", ...args, ...chosen, "-include", PRELUDE_FILE, "-emit-llvm"];
    // Where the optimiser merges two lines' code, it keeps one of the lines.
    command.push("-mllvm", "-pick-merged-source-locations", "-o", IR_FILE, "source.cu");
    const files = { [PRELUDE_FILE]: prelude, "source.cu": `#line 1 "${fileName}"\n${text}` };
    try {
        const options = { stdout: collect, stderr: collect, fetchProgress() {} };
        const written = /** @type {Record<string, string | Uint8Array>} */ (await runLLVM(command, files, options));
        const ir = written[IR_FILE];
        return { ir: typeof ir === "string" ? ir : decoder.decode(ir), log: log.trim() };
    } catch (error) {
        // It ran, and either found an error or crashed.
        if (log) return { error: log.trim() };
        if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
            return { error: `${fileName}: error: clang crashed on this file (${error.message})` };
        }
        throw error;
    }
}
