// What a run has to say about each line: its findings and its counts, in the terminal's words.

/** @import { Accesses, Finding, Line } from "../types.js" */

/**
 * @typedef {object} Note
 * @property {number} line In the file, from 1.
 * @property {"error" | "warning" | "count"} kind
 * @property {string} text Goes under the line. It may be empty.
 * @property {string} [margin] Goes beside the line.
 */

/** @type {(count: number) => string} */
export const grouped = (count) => count.toLocaleString("en-US");

/** @type {(findings: Finding[]) => Note[]} */
export function findingNotes(findings) {
  return findings.flatMap(({ kind, severity, title, marks }) =>
    marks.map(({ line, label }, index) => {
      const heading = index === 0 ? `${severity}[${kind}]: ${title}` : "";
      return { line, kind: severity, text: [heading, label].filter(Boolean).join("\n") };
    }),
  );
}

/** @type {(log: string, file: string) => Note[]} The compiler's errors and warnings. */
export function compilerNotes(log, file) {
  const messages = [...log.matchAll(/^(.+?):(\d+):(?:\d+:)? ((?:fatal )?(error|warning): .*)/gm)];
  return messages
    .filter(([, named]) => named === file)
    .map(([, , line, text, kind]) => ({
      line: Number(line),
      kind: kind === "error" ? kind : "warning",
      text,
    }));
}

/** @type {(profile: Line[], file: string) => Note[]} */
export function countNotes(profile, file) {
  return profile
    .filter((line) => line.file === file)
    .map(({ line, instructions, accesses }) => ({
      line,
      kind: "count",
      text: accesses.map((each) => `= ${describeAccesses(each)}`).join("\n"),
      margin: grouped(instructions),
    }));
}

/** @param {Accesses} accesses Gives such as `global load: 64 requests, each 8.0 sectors (4.0 would do)`. */
export function describeAccesses(accesses) {
  const { space, action, requests } = accesses;
  const each = (/** @type {number} */ total) =>
    total > 0 && total / requests < 0.05 ? "<0.1" : (total / Math.max(requests, 1)).toFixed(1);
  const [sectors, fewest] = [each(accesses.sectors), each(accesses.fewest_sectors)];
  const costs = [
    space === "global" && `${sectors} sectors${sectors === fewest ? "" : ` (${fewest} would do)`}`,
    space === "shared" && `${each(accesses.conflicts)} bank conflicts`,
    space === "constant" && `${each(accesses.passes)} addresses`,
    action === "atomic" && `${each(accesses.collisions)} collisions`,
  ].filter(Boolean);
  const counted = `${space} ${action}: ${grouped(requests)} request${requests === 1 ? "" : "s"}`;
  return costs.length > 0 ? `${counted}, each ${costs.join(" and ")}` : counted;
}
