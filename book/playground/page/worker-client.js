// The page's side of a worker: one request at a time, and any of them can be stopped.

import { failedDownload } from "../workers/download.js";

/** @import { News, Request, Response } from "../workers/messages.js" */

export class WorkerClient {
  #script;
  #what;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<unknown>} Settles when every request so far has ended. */
  #queue = Promise.resolve();

  /**
   * @param {string} script Its file in the site.
   * @param {string} what Its name for the reader, to begin a sentence.
   */
  constructor(script, what) {
    this.#script = script;
    this.#what = what;
  }

  /** Whether there is a worker, which remembers what earlier requests loaded. */
  get isAlive() {
    return this.#worker !== undefined;
  }

  /**
   * Calls `work` once all earlier work has ended. Only such work may call `send`.
   * @template T
   * @param {() => Promise<T>} work
   * @returns {Promise<T>}
   */
  inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /**
   * Makes a request. A failure ends the worker, and so does `signal`. The next request starts another.
   * @template Reply
   * @param {Request} request
   * @param {(news: News) => void} hear
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async send(request, hear, signal) {
    signal?.throwIfAborted();
    const worker = (this.#worker ??= new Worker(bookSite.address(this.#script), {
      type: "module",
    }));
    /** @type {Promise<Reply>} */
    const reply = new Promise((resolve, reject) => {
      // An event with no message means that the script did not come.
      worker.onerror = ({ message }) =>
        reject(
          message
            ? new Error(`${this.#what} failed: ${message}`)
            : failedDownload(this.#what, null),
        );
      worker.onmessage = (/** @type {MessageEvent<Response>} */ { data }) => {
        if ("reply" in data) resolve(/** @type {Reply} */ (data.reply));
        else if ("failed" in data) reject(new Error(data.failed));
        else hear(data);
      };
      worker.postMessage(request);
    });
    try {
      return await unlessStopped(reply, signal);
    } catch (error) {
      worker.onmessage = null;
      worker.terminate();
      this.#worker = undefined;
      throw error;
    }
  }
}

/**
 * Waits for a promise, but rejects with the signal's reason as soon as that is given.
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export function unlessStopped(promise, signal) {
  return new Promise((resolve, reject) => {
    promise.then(resolve, reject);
    if (signal?.aborted) reject(signal.reason);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });
}
