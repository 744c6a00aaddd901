// What one launch gave: its findings, its arrays, what it printed, its profile and its PTX.

import { element, saveFile } from "../dom.js";
import { describeAccesses, grouped } from "../notes.js";
import { headline, plain, remark, section, terminal } from "../result.js";

/** @import { Ran, Run } from "../../types.js" */
/** @import { Program } from "../workbench.js" */

/** Of each array. The reader can save the rest. */
const MOST_SHOWN = 256;
const UNKNOWN_FORMAT = /printf\s*\(\s*"[^"]*%[-+#.\d]*z/;

/** @type {(ran: Ran, program: Program, launch: Run["launch"]) => Node[]} */
export function outcome(ran, program, launch) {
  const isInput = (/** @type {{name: string}} */ { name }) =>
    launch.arguments?.some((each) => each.name === name && /\bconst\b.*\*/.test(each.type));
  const [inputs, outputs] = [
    ran.arrays.filter(isInput),
    ran.arrays.filter((each) => !isInput(each)),
  ];
  const told = [program.warnings, ...ran.findings.map(({ text }) => text.trimEnd())]
    .filter(Boolean)
    .join("\n\n");
  const dropped =
    ran.unprinted_bytes > 0
      ? [remark(`${grouped(ran.unprinted_bytes)} more bytes were not kept.`)]
      : [];
  return [
    verdict(ran, outputs),
    told && terminal(told),
    UNKNOWN_FORMAT.test(program.source) &&
      remark("A GPU's printf does not know %zu, and then misreads what follows. Use %llu."),
    outputs.length > 0 && section("Outputs", true, ...outputs.map(array)),
    ran.printed && section("Printed", true, plain(ran.printed), ...dropped),
    inputs.length > 0 && section("Inputs", false, ...inputs.map(array)),
    section("Profile", false, plain(profile(ran, program))),
    section("PTX", false, plain(program.ptx)),
  ].filter((part) => part instanceof Node);
}

/** @type {(ran: Ran, outputs: Ran["arrays"]) => HTMLElement} */
function verdict({ completed, failure, findings }, outputs) {
  if (findings.some(({ severity }) => severity === "error"))
    return headline("bad", "The emulator found a mistake.");
  if (!completed) return headline("bad", `The kernel was stopped${failure ? `: ${failure}` : "."}`);
  if (findings.length > 0) return headline("plain", "It ran to its end, with a warning.");
  const untouched = outputs.find(
    ({ values }) => values.length > 0 && values.every((value) => value === null),
  );
  if (untouched)
    return headline(
      "plain",
      `It ran to its end, but wrote nothing to ${untouched.name}. If it should have, look for an index past the end of a local array: a compiler may delete such code.`,
    );
  return headline("good", "It ran to its end, and the emulator found no mistake.");
}

/** @param {Ran["arrays"][number]} array */
function array({ name, values }) {
  const texts = values.map((value) => value ?? "?");
  const unwritten = values.filter((value) => value === null).length;
  const facts = [
    `${grouped(values.length)} value${values.length === 1 ? "" : "s"}`,
    unwritten > 0 && `${grouped(unwritten)} unwritten (?)`,
    values.length > MOST_SHOWN && `the first ${MOST_SHOWN} are shown`,
  ];
  const shown = texts.slice(0, MOST_SHOWN);
  const cells = element("code", { className: "array", tabIndex: 0 });
  cells.append(
    ...shown.map((text, index) => element("span", { title: `${name}[${index}]` }, `${text} `)),
  );
  cells.style.setProperty("--width", String(Math.max(1, ...shown.map((text) => text.length))));
  const label = element(
    "span",
    { className: "file-name" },
    `${name}: ${facts.filter(Boolean).join(", ")}`,
  );
  const save = element(
    "button",
    { onclick: () => saveFile(`${name}.txt`, `${texts.join("\n")}\n`) },
    "Save",
  );
  return element("pre", {}, element("div", { className: "buttons" }, save), label, cells);
}

/** @type {(ran: Ran, program: Program) => string} Laid out as `--profile` does it. */
function profile({ profile }, { file, source }) {
  const code = source.split("\n");
  /** @type {(line: string, instructions: string, lanes: string, text: string) => string} */
  const row = (line, instructions, lanes, text) =>
    `${line.padStart(4)}  ${instructions.padStart(12)}  ${lanes.padStart(5)}  ${text}`;
  const rows = profile.flatMap(({ line, instructions, lanes, accesses, file: named }) => {
    const text = (named === file && code[line - 1]) || `(in ${named})`;
    const indent = " ".repeat(text.length - text.trimStart().length);
    return [
      row(
        String(line),
        grouped(instructions),
        (lanes / Math.max(instructions, 1)).toFixed(1),
        text,
      ),
      ...accesses.map((each) => row("", "", "", `${indent}= ${describeAccesses(each)}`)),
    ];
  });
  return [row("line", "instructions", "lanes", file), ...rows].join("\n");
}
