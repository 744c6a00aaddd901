// Shows a console block as a terminal would: findings in colour, and long lines wrapped under
// their own column. Its copy button gives the commands alone.
(() => {
  "use strict";

  /** A column of output is not wrapped to fewer characters than this. The block scrolls first. */
  const LEAST_ROOM = 24;
  /** Lines that are laid out in columns stay whole up to this length. */
  const WIDEST = 100;

  /** A line's first match colours it. Each group's name is the class of its text. */
  const COLOURS = [
    /^(?<remark># .*)/,
    /^(?<level_error>error(\[[\w-]+\])?:)/,
    /^(?<level_warning>warning(\[[\w-]+\])?:)/,
    /^(?<gutter> *=)? *(?:(?<help>help:)|(?<note>note:))/,
    /^(?<gutter> *\|) +(?:(?<underline>\^+)|(?<underline_secondary>-+))/,
    /^(?<gutter> *(\d* *\||-->|=(?= )))/,
    /\s(?<verified>verified)\s/,
  ].map((pattern) => new RegExp(pattern, "d"));

  /** @type {(classes: string, ...children: (Node | string)[]) => HTMLSpanElement} */
  function span(classes, ...children) {
    const element = document.createElement("span");
    element.className = classes;
    element.append(...children);
    return element;
  }

  /** @param {string} text */
  function coloured(text) {
    const match = COLOURS.map((pattern) => pattern.exec(text)).find(Boolean);
    const pieces = [];
    let done = 0;
    for (const [name, place] of Object.entries(match?.indices?.groups ?? {})) {
      if (!place) continue;
      pieces.push(text.slice(done, place[0]), span(name.replace("_", "-"), text.slice(...place)));
      done = place[1];
    }
    return [...pieces, text.slice(done)];
  }

  /**
   * The column at which a line carries on if it wraps, and the fewest characters that it needs.
   * @type {(text: string, isCommand: boolean) => {hang: number, least: number}}
   */
  function layout(text, isCommand) {
    // Up to the last wide gap, or a finding's margin. A line with either is laid out in columns.
    const columns = /^ *\d* *\| *(?:[-^]+ )?|^.*\S {2,}/.exec(text)?.[0];
    if (columns && !isCommand) {
      const hang = Math.min(columns.length, WIDEST - LEAST_ROOM);
      return { hang, least: Math.min(text.length, WIDEST) };
    }
    const hang = /^ *(?:= |--> |\$ )?/.exec(text)?.[0].length || 2;
    return { hang, least: Math.min(text.length, hang + LEAST_ROOM) };
  }

  /** @type {(text: string, isCommand: boolean) => HTMLSpanElement} */
  function line(text, isCommand) {
    const prompt = isCommand && text.startsWith("$ ") ? "$ " : "";
    const pieces = isCommand
      ? [span("prompt", prompt), span("command", text.slice(prompt.length))]
      : coloured(text);
    const element = span("line", ...pieces, "\n");
    for (const [name, value] of Object.entries(layout(text, isCommand))) {
      element.style.setProperty(`--${name}`, String(value));
    }
    return element;
  }

  for (const block of document.querySelectorAll("pre > .language-console")) {
    let continues = false;
    const lines = (block.textContent ?? "").replace(/\n$/, "").split("\n");
    block.replaceChildren(
      ...lines.map((text) => {
        const isCommand = continues || text.startsWith("$ ");
        continues = isCommand && text.endsWith("\\");
        return line(text, isCommand);
      }),
    );
    if (!block.querySelector(".command")) block.parentElement?.querySelector(".buttons")?.remove();
  }

  globalThis.terminalLines = (text) => text.split("\n").map((each) => line(each, false));

  const wholeListing = playground_text;
  playground_text = (pre, withHiddenLines) => {
    const commands = [...pre.querySelectorAll(".command")].map((one) => one.textContent);
    return commands.join("\n") || wholeListing(pre, withHiddenLines);
  };
})();
