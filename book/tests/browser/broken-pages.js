// The pages for broken.test.js.
"use strict";

const LABEL = `<text x="20" y="30">word</text>`;
const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

/** @type {(body: string, alt?: string) => string} */
const svg = (body, alt = "A word") =>
  `<svg role="img" aria-label="${alt}" viewBox="0 0 360 60" fill="currentColor">${body}</svg>`;

/** @type {(body: string, alt?: string) => string} */
const figure = (body, alt) => `<figure class="figure">${svg(body, alt)}</figure>`;

/** The script of a figure that works: its controls call `advance`. */
const WORKING = {
  draw: "figure.querySelector('text').textContent = count",
  say: "figure.querySelector('p').textContent = count",
  keys: "if (event.target === this) advance()",
};

/** @type {(controls: string, script?: Partial<typeof WORKING>) => string} */
function interactive(controls, script = {}) {
  const { draw, say, keys } = { ...WORKING, ...script };
  return `<figure class="figure interactive" id="toy" onkeydown="${keys}">
${svg(LABEL)}${controls}<p aria-live="polite">0</p>
<script>
var count = 0;
function advance(by = 1) {
  const figure = document.getElementById("toy");
  count = Math.max(count + by, 0);
  ${draw};
  ${say};
}
</script>
</figure>`;
}

const NEXT = `<button onclick="advance()">Next</button>`;

/** @param {string} role */
const slider = (role) => `<label>Slide <input type="range" ${role} oninput="advance()"></label>`;

const SESSION = [
  "```console",
  "$ run \\",
  "  --twice",
  `= help: ${"advice ".repeat(30)}`,
  "```",
].join("\n");
const COPY_ALL = `<script>onload = () => (playground_text = (pre) => pre.textContent)</script>`;

const EXERCISE = "<details><summary>Hint 1</summary>\n\nThe secret is a secret.\n\n</details>";

/** A page that is sound with the book's theme, and has many faults with mdBook's own. */
const needsTheTheme = [
  "It is no secret that 共享内存 needs `__syncthreads()`.",
  "A plain sentence of some length. ".repeat(20),
  "Try `--with-a-flag` or ".repeat(20),
  `\`\`\`cuda\n__global__ void k(); // ${"wide ".repeat(12)}\n\`\`\``,
  "```ptx\nret;\n```",
  SESSION,
  `| name | twin |\n|---|---|\n| \`${"LONG_".repeat(12)}\` | \`${"long::".repeat(9)}\` |`,
  `|${" 123456 |".repeat(8)}\n|${"---|".repeat(8)}`,
  svg(LABEL),
].join("\n\n");

const soundPage = [
  "A shuffle.",
  SESSION,
  "```cuda\n__global__ void k();\n```",
  "```ptx\nret;\n```",
  "```markdown\n\\{{#include sample.txt}}\n```",
  `\`\`\`text\n${"wide ".repeat(20)}\n\`\`\``,
  `![A dot](${PIXEL})`,
  "<details><summary>Hint</summary>\n\nLook.\n\n</details>",
  figure(`<rect width="99" height="60" fill="#000"></rect><g fill="#fff">${LABEL}</g>`),
  interactive(`<button onclick="advance(-1)">Back</button>${NEXT}
<label>Slide <input type="range" oninput="advance()"></label>
<label>Count <input type="number" value="1" oninput="advance()"></label>
<label>Tick <input type="checkbox" onchange="advance()"></label>
<select aria-label="Pick" onchange="advance()"><option>a</option><option>b</option></select>`),
].join("\n\n");

/**
 * @param {string} elsewhere A server that is not the book's.
 * @returns {string[][]} A page's name, its Markdown, and words from each problem that it has.
 */
const faultyPages = (elsewhere) => [
  ["throws", "<script>missing()</script>", "a script failed: missing is not defined"],
  ["logs", "<script>console.error('oh')</script>", "an error was logged: oh"],
  ["request", `<script src="gone.js"></script>`, "a request failed: gone.js"],
  ["outside", `<script src="${elsewhere}/code.js"></script>`, "it reaches outside the book"],
  ["image", "![A dot](data:image/gif;base64,AAAA)", "an image is broken"],
  ["image-alt", `![](${PIXEL})`, "an image has no alt text"],
  ["drawing-alt", figure(LABEL, " "), "a drawing has no role or no aria-label"],
  ["empty", "```rust\n\n```", "listing 1 is empty"],
  ["include", "```text\n{{#include gone.txt}}\n```", "was not expanded: {{#include gone.txt}}"],
  ["wide", `<div style="width: 400px">Wide</div>`, "72 px too wide for a window of 360"],
  ["small", figure(`<g font-size="11">${LABEL}</g>`), `"word" is too small: 10.0 px`],
  ["cut", figure(`<text x="340" y="30">word</text>`), `"word" is cut off`],
  ["crowded", figure(`${LABEL}<text x="40" y="34">more</text>`), `"more" runs into "word"`],
  ["black", figure(`<g fill="#000">${LABEL}</g>`), "too faint in the coal theme"],
  ["pale", figure(`<g opacity="0.3">${LABEL}</g>`), "too faint in the light theme"],
  ["hidden", figure(`<rect width="99" height="60"></rect>${LABEL}`), "1.00 to 1"],
  ["stuck", `<details><summary onclick="return false">Hint</summary>a</details>`, "not open"],
  ["hollow", "<details><summary>Hint</summary></details>", `section "Hint" is empty`],
  ["untitled", "<details>Look.</details>", "a folded section has no summary"],
  ["folded", "<details><summary>Hint</summary>\n\n```text\n```\n\n</details>", "is empty"],
  ["no-controls", interactive(""), "figure #toy: it has no controls"],
  ["unlabelled", interactive(`<button onclick="advance()"></button>`), "a control has no label"],
  [
    "mouse-only",
    interactive(`<button onmousedown="advance()">Next</button>`),
    `"Next" does not respond to the keyboard`,
  ],
  [
    "keys-only",
    interactive(`${NEXT}<button onkeyup="advance()">Last</button>`),
    `"Last" does not respond to the mouse`,
  ],
  ["silent", interactive(NEXT, { say: "" }), "the sentence does not respond"],
  ["still", interactive(NEXT, { draw: "" }), "the picture does not respond"],
  ["turns", interactive(NEXT, { keys: "location = 'index.html'" }), "using it turns the page"],
  ["deaf", interactive(slider(""), { keys: "" }), "the arrow keys do nothing after a click"],
  ["last-step", interactive(slider("data-step")), "does not open on its first step"],
  ["ids", figure(`<text x="20" y="30">10</text><text x="38" y="30">11</text>`), "runs together"],
  ["faint", `<span style="color: #5c6773">A comment</span>`, `"A comment" is too faint`],
  ["copies", `${SESSION}\n\n${COPY_ALL}`, "a console block copies as: $ run"],
  [
    "margin",
    `${SESSION}\n\n<style>.line { padding: 0 !important; text-indent: 0 !important }</style>`,
    "a line wraps into the margin",
  ],
  [
    "shrinks",
    interactive(NEXT, { draw: `${WORKING.draw}; figure.style.fontSize = "8px"` }),
    "is too small",
  ],
];

module.exports = { EXERCISE, faultyPages, needsTheTheme, soundPage };
