// Teaches mdBook's highlighter CUDA C and PTX, moves indented excerpts to the margin, and puts
// its file's name above each listing.
// mdBook has been over the page already when this runs, so the blocks are highlighted again.
(() => {
  "use strict";

  const comments = [hljs.C_LINE_COMMENT_MODE, hljs.C_BLOCK_COMMENT_MODE];

  hljs.registerLanguage("cuda", () => ({
    keywords: {
      keyword: `__global__ __device__ __host__ __shared__ __constant__ __managed__ __restrict__
        __forceinline__ __noinline__ __launch_bounds__ __align__ alignas asm auto break case class
        const constexpr continue default do else enum extern for goto if inline namespace operator
        reinterpret_cast return sizeof static static_assert static_cast struct switch template this
        typedef typename union using volatile while`.replace(/\s+/g, " "),
      literal: "true false nullptr",
      built_in: "threadIdx blockIdx blockDim gridDim warpSize printf assert",
    },
    contains: [
      ...comments,
      hljs.QUOTE_STRING_MODE,
      { className: "meta", begin: /#\s*[a-z]+/ },
      {
        className: "type",
        begin:
          /\b(u?(char|short|int|long|longlong)[1-4]?|(float|double)[1-4]?|(un)?signed|bool|void|dim3|\w+_t)\b/,
      },
      {
        className: "built_in",
        begin: /\b(__(?!\w+__\b)\w+|atomic[A-Z]\w*|tex[123]D\w*|make_\w+)\b/,
      },
      {
        className: "number",
        begin: /\b(0x[\da-fA-F]+|\d+\.?\d*([eE][-+]?\d+)?)[fFuUlL]*/,
      },
    ],
  }));

  hljs.registerLanguage("ptx", () => ({
    contains: [
      ...comments,
      hljs.QUOTE_STRING_MODE,
      { className: "symbol", begin: /\$[\w$]+/ },
      { className: "variable", begin: /@?!?%\w+(\.[xyz]\b)?/ },
      { className: "type", begin: /\.([busf](8|16|32|64)|pred)\b/ },
      { className: "meta", begin: /\.[a-z]\w*/ },
      { className: "keyword", begin: /\b[a-z][a-z\d]*(?=[.\s;])/ },
      { className: "number", begin: /\b(0[xfd][\da-fA-F]+|\d+(\.\d+)?)\b/ },
    ],
  }));

  /**
   * Removes the indentation that all the lines of `text` share.
   * @param {string} text
   * @returns {string}
   */
  function dedent(text) {
    const lines = text.split("\n");
    const indents = lines.filter((line) => line.trim()).map((line) => line.search(/\S/));
    const shared = Math.min(...indents);
    return lines.map((line) => line.slice(shared)).join("\n");
  }

  const blocks = ".language-cuda, .language-ptx, .language-rust";
  for (const block of document.querySelectorAll(blocks)) {
    // Lines that the reader can unfold set the margin, and their markup must stay.
    if (!block.querySelector(".boring")) {
      block.textContent = dedent(block.textContent ?? "");
      hljs.highlightBlock(block);
    }
  }

  // mdBook makes a class of each word after a block's language, such as `file=src/main.rs`.
  for (const block of document.querySelectorAll("pre > code")) {
    const file = /(?:^| )file=(\S+)/.exec(block.className)?.[1];
    if (!file) continue;
    const label = document.createElement("span");
    label.className = "file-name";
    label.textContent = file;
    block.before(label);
  }
})();
