// Run and Edit for a chapter's kernel listing. Run replays recordings of the chapter's program.

import { button } from "./dom.js";
import { Draft } from "./draft.js";
import { ask, fetchData } from "./engine.js";
import { onlyLaunched } from "./launched.js";
import { replayParts } from "./listing-result.js";
import { remark } from "./result.js";
import * as storage from "./storage.js";
import { Workbench } from "./workbench.js";

/** @import { Line } from "../types.js" */
/** @import { Task } from "./engine.js" */
/** @import { Kernels, Listing, Recording, Replayed } from "./listing-types.js" */
/** @import { Program, Shown } from "./workbench.js" */

/** @type {Map<string, unknown>} */
const fetched = new Map();

/** @type {<T>(path: string) => Promise<T>} A recording by its name, or kernels by their file's. */
async function data(path) {
  const name = path.replace(/.*\//, "");
  if (!fetched.has(name)) fetched.set(name, await fetchData(`listings/${name}.json`));
  return /** @type {never} */ (fetched.get(name));
}

/**
 * Puts a workbench in the place of a listing. It shows the excerpt, or the whole of its file.
 * @param {Element} pre
 * @param {Listing} listing
 * @param {Pressed} pressed
 */
export async function openListing(pre, listing, pressed) {
  /** @type {Kernels} */
  const { file, source, ptx } = await data(listing.file);
  const lines = source.split("\n");
  const excerpt = {
    name: `listing/${listing.name}`,
    before: [...lines.slice(0, listing.first - 1), ""].join("\n"),
    original: lines.slice(listing.first - 1, listing.last).join("\n"),
    after: ["", ...lines.slice(listing.last)].join("\n"),
  };
  const whole = { name: `file/${listing.name}`, before: "", original: source, after: "" };
  const lastView = `view/${listing.name}`;

  /** @param {typeof excerpt} view */
  function workbench(view) {
    const other = view === whole ? excerpt : whole;
    const change = () => {
      const text = between(other.before, bench.source, other.after);
      if (text === undefined)
        return bench.status.fail("You have changed lines outside the listing.");
      new Draft(other.name).save(text);
      storage.write(lastView, other.name);
      workbench(other).open(bench.element, "Run");
    };
    /** @type {Workbench} */
    const bench = new Workbench({
      ...view,
      file,
      ptx,
      trim: (edited) => onlyLaunched(edited, source, listing.kernels),
      buttons: [button(view === whole ? "Listing only" : "Whole file", change)],
      perform: async (program, task) =>
        pointOutside(await replay(listing, program, task), view, program),
    });
    return bench;
  }
  workbench(storage.read(lastView) === whole.name ? whole : excerpt).open(pre, pressed());
}

/** @type {(before: string, source: string, after: string) => string | undefined} */
function between(before, source, after) {
  const rest = source.slice(before.length);
  return source.startsWith(before) && rest.endsWith(after)
    ? rest.slice(0, rest.length - after.length)
    : undefined;
}

/** @type {(listing: Listing, program: Program, task: Task) => Promise<Shown>} */
async function replay({ recordings }, { file, source, ptx, warnings }, task) {
  /** @type {[Recording, Replayed][]} */
  const runs = [];
  for (const name of recordings) {
    /** @type {Recording} */
    const recording = await data(name);
    const kernels = await Promise.all(
      recording.files.map((each) => (each === file ? { file, source, ptx } : data(each))),
    );
    /** @type {Replayed} */
    const replayed = await ask({ replay: { recording, kernels, file } }, task);
    // What went wrong comes first, and is the last that runs.
    const isWrong = replayed.verdict === "failed" || replayed.verdict === "differs";
    runs[isWrong ? "unshift" : "push"]([recording, replayed]);
    if (isWrong) break;
  }
  /** @type {Map<string, Line>} A line's counts are those of the first run that reached it. */
  const counts = new Map();
  for (const line of runs.flatMap(([, { profile }]) => profile).reverse())
    counts.set(`${line.file}:${line.line}`, line);
  return {
    parts: replayParts(runs, warnings),
    findings: runs.flatMap(([, { findings }]) => findings),
    profile: [...counts.values()],
  };
}

/**
 * Says so if a finding names a line that the editor does not show.
 * @type {(shown: Shown, view: {before: string, after: string}, program: Program) => Shown}
 */
function pointOutside(shown, { before, after }, { source }) {
  const breaks = (/** @type {string} */ text) => text.split("\n").length - 1;
  const [first, last] = [breaks(before) + 1, breaks(source) - breaks(after) + 1];
  const marks = (shown.findings ?? []).flatMap((finding) => finding.marks);
  const outside = marks.find(({ line }) => line < first || line > last);
  if (outside)
    shown.parts.splice(
      1,
      0,
      remark(`Line ${outside.line} is outside this listing. Whole file shows it.`),
    );
  return shown;
}
