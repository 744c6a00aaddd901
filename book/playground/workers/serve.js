// A worker's side of the conversation with its page.

/** @import { News, Request, Response } from "./messages.js" */

/**
 * Answers each request with what `carryOut` gives, or with the message of its error.
 * @param {(request: Request, tell: (news: News) => void) => Promise<unknown>} carryOut
 */
export function serve(carryOut) {
  const send = (/** @type {Response} */ response) => postMessage(response);
  addEventListener("message", async ({ data }) => {
    try {
      send({ reply: await carryOut(data, send) });
    } catch (error) {
      send({ failed: error instanceof Error ? error.message : String(error) });
    }
  });
}
