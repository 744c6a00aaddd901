// Shows what came of a listing's Run.

import { element } from "./dom.js";
import { headline, plain, remark, terminal } from "./result.js";

/** @import { Recording, Replayed } from "./listing-types.js" */

/** @type {Record<Replayed["verdict"], ["good" | "bad" | "plain", string]>} A tone, and first words. */
const VERDICTS = {
  verified: ["good", "Verified. "],
  same: ["good", ""],
  doubtful: ["plain", "Not verified. "],
  differs: ["bad", "The result differs. "],
  failed: ["bad", ""],
  unchecked: ["plain", ""],
};

/** @type {(runs: [Recording, Replayed][], warnings: string) => Node[]} */
export function replayParts(runs, warnings) {
  return [
    ...runs.flatMap(([recording, replayed]) => runParts(recording, replayed)),
    ...(warnings ? [terminal(warnings)] : []),
  ];
}

/** @type {(recording: Recording, replayed: Replayed) => Node[]} */
function runParts({ command, standing }, { verdict, said, findings, picture, arrays, printed }) {
  const [tone, words] = VERDICTS[verdict];
  const parts = [headline(tone, words + said)];
  if (findings.length > 0)
    parts.push(terminal(findings.map(({ text }) => text.trimEnd()).join("\n\n")));
  if (printed) parts.push(plain(printed.trimEnd()));
  if (picture) parts.push(canvas(picture));
  else if (arrays.length > 0) parts.push(plain(arrays.map(arrayLine).join("\n")));
  const source = remark(
    `${standing === "mistake" ? "This listing is wrong on purpose. " : ""}The inputs and the launches are those of `,
  );
  source.append(element("code", {}, command), ".");
  return [...parts, source];
}

/** @param {Replayed["arrays"][number]} array */
function arrayLine({ name, length, first }) {
  return `${name}[0..${length}] = ${first.join(", ")}${first.length < length ? ", …" : ""}`;
}

/** @param {NonNullable<Replayed["picture"]>} picture */
function canvas({ width, colours }) {
  const height = colours.length / width;
  const bytes = Uint8ClampedArray.from(
    colours.flatMap((colour) => [colour >> 16, (colour >> 8) & 255, colour & 255, 255]),
  );
  const ariaLabel = `The picture that the kernel made, ${width} by ${height} pixels`;
  const made = element("canvas", {
    width,
    height,
    role: "img",
    ariaLabel,
    className: "result-picture",
  });
  made.getContext("2d")?.putImageData(new ImageData(bytes, width, height), 0, 0);
  return made;
}
