// Compiles, runs and judges, in two workers that the whole page shares. Each part is downloaded
// when it is first needed. Every error's message is for the reader.

import { download, failedDownload } from "../workers/download.js";
import { unlessStopped, WorkerClient } from "./worker-client.js";

/** @import { Answer, Case, Compiled, Ran, Run, Verdict } from "../types.js" */
/** @import { News, Packed } from "../workers/messages.js" */

/**
 * One press of Run.
 * @typedef {object} Task
 * @property {AbortSignal} signal Is given by Stop.
 * @property {(words: string, fraction?: number) => void} say Shows what is going on.
 */

/** As in the terminal. */
const [CASE_SECONDS, COMPILER_SECONDS] = [10, 60];

const emulator = new WorkerClient("emulator.js", "The emulator");
const compiler = new WorkerClient("compiler.js", "The compiler");
/** @type {Promise<WebAssembly.Module> | undefined} */
let module;
/** @type {Set<Task["say"]>} Those who wait for the compiler. */
const waiting = new Set();

/** @type {(file: {name: string, bytes: number}) => Packed} */
const located = ({ name, bytes }) => ({
  address: new URL(`playground/${name}`, bookSite.root).href,
  bytes,
});

function emulatorModule() {
  module ??= download("The emulator", located(PACKED.emulator.module)).then(WebAssembly.compile);
  module.catch(() => (module = undefined));
  return module;
}

/**
 * Reads a file of JSON from the site's `playground/` folder.
 * @template T
 * @param {string} name
 * @returns {Promise<T>}
 */
export async function fetchData(name) {
  try {
    const response = await fetch(bookSite.address(name));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.json();
  } catch (error) {
    throw failedDownload("This kernel's data", error);
  }
}

/** Loads clang, unless its worker has it. Call it only in the compiler's turn. */
async function loadCompiler() {
  if (compiler.isAlive) return;
  const files = Object.entries(PACKED.clang).map(
    ([name, file]) => /** @type {const} */ ([name, located(file)]),
  );
  const megabytes = Math.round(files.reduce((sum, [, file]) => sum + file.bytes, 0) / 1e6);
  const hear = (/** @type {News} */ news) => {
    if (!("fraction" in news)) return;
    for (const say of waiting) {
      if (news.fraction < 1)
        say(`Downloading the compiler (${megabytes} MB, once)…`, news.fraction);
      else say("Starting the compiler…");
    }
  };
  await compiler.send(
    { load: { module: await emulatorModule(), files: Object.fromEntries(files) } },
    hear,
  );
}

/**
 * Gets the compiler ready.
 * @param {Task["say"]} say
 */
export async function prepareCompiler(say) {
  waiting.add(say);
  say("Loading the compiler…");
  await compiler.inTurn(loadCompiler).finally(() => waiting.delete(say));
}

/**
 * A mistake in the source is no rejection. Stop does not end a download, which a later Run needs.
 * @type {(file: string, source: string, task: Task) => Promise<Compiled>}
 */
export function compile(file, source, { signal, say }) {
  waiting.add(say);
  say("Loading the compiler…");
  const compiled = compiler.inTurn(async () => {
    signal.throwIfAborted();
    await loadCompiler();
    say("Compiling…");
    const limit = new TimeLimit(signal, COMPILER_SECONDS, "The compiler", "");
    limit.restart();
    return compiler
      .send({ compile: { file, source } }, () => {}, limit.signal)
      .finally(() => limit.end());
  });
  return unlessStopped(compiled, signal).finally(() => waiting.delete(say));
}

/**
 * Has the WebAssembly module carry out any of its requests, as `Playground.ask` does.
 * @template Reply
 * @param {object} request
 * @param {Task} task
 * @param {(begun: Case) => void} [onCase]
 * @returns {Promise<Reply>}
 */
export function ask(request, { signal, say }, onCase) {
  say("Waiting for the emulator…");
  const reply = emulator.inTurn(async () => {
    const module = await unlessStopped(emulatorModule(), signal);
    say("Running…");
    return emulator.send(
      { ask: { module, request } },
      (news) => "case" in news && onCase?.(news.case),
      signal,
    );
  });
  return unlessStopped(reply, signal);
}

/** @type {(launch: Run, task: Task) => Promise<Ran>} */
export const run = (launch, task) => ask({ run: launch }, task);

/** @type {(answer: Answer, task: Task) => Promise<Verdict>} */
export function judge(answer, { signal, say }) {
  const limit = new TimeLimit(
    signal,
    CASE_SECONDS,
    "It",
    " Look for a loop or a wait that never ends.",
  );
  const onCase = (/** @type {Case} */ { number, title }) => {
    say(`Case ${number}: ${title}`);
    limit.restart();
  };
  return ask({ judge: answer }, { signal: limit.signal, say }, onCase).finally(() => limit.end());
}

/** A signal that is given by Stop, or once some seconds have passed since `restart`. */
class TimeLimit {
  #timer = 0;

  /**
   * @param {AbortSignal} stop
   * @param {number} seconds
   * @param {string} what
   * @param {string} advice
   */
  constructor(stop, seconds, what, advice) {
    const late = new AbortController();
    const error = new Error(`${what} was stopped after ${seconds} seconds.${advice}`);
    this.signal = AbortSignal.any([stop, late.signal]);
    this.restart = () => {
      this.end();
      this.#timer = setTimeout(() => late.abort(error), seconds * 1000);
    };
  }

  end() {
    clearTimeout(this.#timer);
  }
}
