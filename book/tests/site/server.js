// A static server on loopback that does as little as any: a sub-path, and no header but the type.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const SUB_PATH = "/some/where/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

export class Server {
  /** Each file that was asked for, as `{name, bytes}`. One that is missing has no `bytes`. */
  requests = [];
  /** A test may set this to `(name, body, response) => boolean`, and answer in the server's place. */
  intercept = () => false;

  static async start(folder) {
    const server = new Server();
    server.http = createServer((request, response) => server.#answer(folder, request, response));
    await once(server.http.listen(0, "127.0.0.1"), "listening");
    server.root = `http://127.0.0.1:${server.http.address().port}${SUB_PATH}`;
    return server;
  }

  async #answer(folder, request, response) {
    const path = decodeURIComponent(new URL(request.url, this.root).pathname);
    const name = path.startsWith(SUB_PATH) ? path.slice(SUB_PATH.length) : path;
    const body =
      name === path
        ? undefined
        : await readFile(join(folder, normalize(`/${name}`))).catch(() => {});
    this.requests.push({ name, bytes: body?.length });
    if (!body) return response.writeHead(404).end();
    if (this.intercept(name, body, response)) return;
    response
      .writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" })
      .end(body);
  }

  /** The names that were asked for since this was last called, of those that match. */
  take(pattern = /^playground\/.*\.(js|json|bin)$/) {
    return this.requests
      .splice(0)
      .map(({ name }) => name)
      .filter((name) => pattern.test(name));
  }

  close() {
    this.http.close().closeAllConnections();
  }
}
