// The WebAssembly module `book-playground`, as a class. A call holds its thread until the kernel
// ends, so make it in a worker, and end that worker to stop it.

import { compileToIr } from "./compile.js";

/** @import { RunLlvm } from "./compile.js" */
/** @import { Answer, Case, Compiled, Event, Exercise, Exports, Ran, Run, Verdict } from "./types.js" */

/** A request that was not carried out. Its message is for the reader. */
export class PlaygroundError extends Error {
  /**
   * @param {"refused" | "crashed"} kind Whether the fault is the request's, or the emulator's.
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.name = "PlaygroundError";
    this.kind = kind;
  }
}

export class Playground {
  #module;

  /** @param {WebAssembly.Module} module `book_playground.wasm`, compiled. */
  constructor(module) {
    this.#module = module;
  }

  /**
   * Compiles a source with clang, and translates the result. A mistake in it is no rejection.
   * @param {RunLlvm} runLLVM
   * @param {string} file What messages and the PTX call it.
   * @param {string} source
   * @returns {Promise<Compiled>}
   */
  async compile(runLLVM, file, source) {
    const compiled = await compileToIr(runLLVM, await this.ask({ compiler: {} }), file, source);
    if ("error" in compiled) return compiled;
    try {
      return { ptx: await this.translate(compiled.ir), warnings: compiled.log };
    } catch (error) {
      if (error instanceof PlaygroundError && error.kind === "refused") return { error: error.message };
      throw error;
    }
  }

  /**
   * @param {string} ir LLVM IR, as `compileToIr` gives it.
   * @returns {Promise<string>} Its PTX.
   */
  translate(ir) {
    return this.ask({ translate: { ir } });
  }

  /** @returns {Promise<Exercise[]>} The book's exercises, in its order. */
  exercises() {
    return this.ask({ exercises: {} });
  }

  /**
   * Judges an answer, by the terminal's cases and in its words.
   * @param {Answer} answer
   * @param {(begun: Case) => void} [onCase] Is called as each case begins.
   * @returns {Promise<Verdict>}
   */
  judge(answer, onCase) {
    return this.ask({ judge: answer }, onCase);
  }

  /**
   * Launches one kernel.
   * @param {Run} run
   * @returns {Promise<Ran>}
   */
  run(run) {
    return this.ask({ run });
  }

  /**
   * Has a new instance of the module carry out a request, so that none is affected by an earlier one.
   * @template Reply
   * @param {object} request
   * @param {(begun: Case) => void} [onCase]
   * @returns {Promise<Reply>}
   */
  async ask(request, onCase) {
    /** @type {Event | undefined} */
    let last;
    /** @type {(start: number, length: number) => void} */
    const hear = (start, length) => {
      /** @type {Event} */
      const event = JSON.parse(new TextDecoder().decode(bytesAt(start, length)));
      if ("case" in event) onCase?.(event.case);
      else last = event;
    };
    const instance = await WebAssembly.instantiate(this.#module, { page: { hear } });
    const { memory, reserve, serve } = /** @type {Exports} */ (instance.exports);
    /** @type {(start: number, length: number) => Uint8Array} Both come as signed numbers. */
    const bytesAt = (start, length) => new Uint8Array(memory.buffer, start >>> 0, length >>> 0);

    const json = new TextEncoder().encode(JSON.stringify(request));
    try {
      const start = reserve(json.length);
      bytesAt(start, json.length).set(json);
      serve(start, json.length);
    } catch (error) {
      if (!isTrap(error)) throw error;
    }
    if (last && "reply" in last) return /** @type {Reply} */ (last.reply);
    if (last && "refused" in last) throw new PlaygroundError("refused", last.refused);
    throw new PlaygroundError("crashed", crash(last));
  }
}

/**
 * A stack that overflows is a `RangeError`, or in Firefox an `InternalError`.
 * @param {unknown} error
 */
function isTrap(error) {
  return error instanceof Error && ["RuntimeError", "RangeError", "InternalError"].includes(error.name);
}

/**
 * Rust says why it panics. It says nothing when it has no memory left, or no stack.
 * @param {Event | undefined} last
 */
function crash(last) {
  return last && "panicked" in last
    ? `the emulator failed; this is a bug in it, not in your kernel: ${last.panicked}`
    : "the emulator ran out of memory; try a smaller kernel, or a smaller launch";
}
