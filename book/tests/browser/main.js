// Checks the built book in the folder that is named. `cargo xtask test-all browser` runs this.
"use strict";

const { checkBook } = require("./book.js");
const { startBrowser } = require("./tab.js");

/** @type {import("./search.js").Query[]} Each with the address that must come first. */
const QUERIES = [
  ["shuffle", /glossary.html#shuffle$/],
  ["Shared Memory", /glossary.html#shared-memory$/],
  ["共享内存", /glossary.html#shared-memory$/],
  ["固定内存", /glossary.html#pinned-memory$/],
  ["race condition", /glossary.html#data-race$/],
  ["threadIdx.x", /01-hello|glossary.html#thread$/],
  ["warps", /glossary.html#warp$/],
  ["SM", /glossary.html#sm$/],
  ["coalesce", /glossary.html#coalescing$/],
  ["syncthreads", /04-dot\/(barriers|tree)|glossary.html#barrier$/],
  ["__syncthreads()", /04-dot\/(barriers|tree)|glossary.html#barrier$/],
  ["atomicAdd", /07-histogram\/(atomics|tour)|glossary.html#atomic/],
  ["ILLEGAL_ADDRESS", /01-hello\/errors|troubleshooting/],
  ["shfl_down", /glossary.html#shuffle$/],
  ["exercise largest", /exercise-largest/],
];

/** @param {string | undefined} folder */
async function main(folder) {
  if (!folder) throw new Error("name the folder of a built book");
  const browser = await startBrowser();
  try {
    const { visits, problems } = await checkBook(browser, folder, QUERIES);
    const total = (/** @type {"figures" | "interactive"} */ kind) =>
      visits.reduce((sum, visit) => sum + visit[kind], 0);
    console.log(
      `${visits.length} pages, ${total("figures")} figures, ${total("interactive")} of them ` +
        `interactive, in Chromium ${browser.version()}`,
    );
    problems.forEach((problem) => console.error(problem));
    if (problems.length > 0) process.exitCode = 1;
  } finally {
    await browser.close();
  }
}

main(process.argv[2]).catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
