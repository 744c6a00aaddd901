// An exercise's page: the reader's answer, and the verdict on it.

import { button } from "../dom.js";
import { fetchData, judge } from "../engine.js";
import { headline, remark, terminal } from "../result.js";
import { Workbench } from "../workbench.js";
import { downloadAnswers } from "./folder.js";
import { fingerprint, progressOf, record, standing } from "./progress.js";

/** @import { Task } from "../engine.js" */
/** @import { Program, Shown } from "../workbench.js" */

/** @type {(listing: Element, name: string, pressed: Pressed) => Promise<void>} */
export async function openExercise(listing, name, pressed) {
  /** @type {[Prebuilt, Listed[]]} */
  const [{ file, source, ptx }, all] = await Promise.all([
    fetchData(`exercises/${name}.json`),
    fetchData("exercises.json"),
  ]);
  const passed = headline("good", "This answer has passed.");
  const bench = new Workbench({
    name: `exercise/${name}`,
    file,
    original: source,
    ptx,
    perform: (program, task) => check(name, program, task),
    onEdit: () => passed.remove(),
    buttons: [button("Download my answers", () => downloadAnswers(all.map((each) => each.name)))],
  });
  if (standing(name) === "passed") bench.show(passed);
  bench.open(listing, pressed());
  countHints(name);
}

/** @type {(name: string, program: Program, task: Task) => Promise<Shown>} */
async function check(name, { source, ptx, warnings }, task) {
  const seed = Math.floor(Math.random() * 1e9);
  const { failure, told, findings } = await judge(
    { exercise: name, source, ptx, warnings, seed },
    task,
  );
  if (!failure) {
    record(name, { passed: fingerprint(source) });
    return { parts: [headline("good", "Passed."), terminal(told)], findings };
  }
  if (progressOf(name).passed === fingerprint(source)) record(name, { passed: undefined });
  const again = remark(
    `The same inputs, in the terminal: cargo xtask exercise ${name} --seed ${seed}`,
  );
  return {
    parts: [headline("bad", `${name} failed (${failure.kind}).`), terminal(told), again],
    findings,
  };
}

/** @param {string} name Records each hint that is unfolded, so that `--hint` goes on from there. */
function countHints(name) {
  for (const details of document.querySelectorAll("details")) {
    const hints = Number(
      /^Hint (\d+)$/.exec(details.querySelector("summary")?.textContent ?? "")?.[1],
    );
    const count = () => details.open && hints > progressOf(name).hints && record(name, { hints });
    details.addEventListener("toggle", count);
    count();
  }
}
