// Every exercise, with how far the reader has got.

import { button, element } from "../dom.js";
import { fetchData } from "../engine.js";
import { downloadAnswers } from "./folder.js";
import { standing } from "./progress.js";

/** @param {Element} place */
export async function showProgress(place) {
  /** @type {Listed[]} */
  const all = await fetchData("exercises.json");
  const names = all.map(({ name }) => name);
  const passed = names.filter((name) => standing(name) === "passed").length;
  const inPages = all.filter(({ needsTerminal }) => !needsTerminal).length;
  const download = button("Download my answers", () => downloadAnswers(names));
  const summary = element(
    "span",
    { role: "status" },
    `${passed} of ${inPages} have passed in this browser.`,
  );
  const headings = ["chapter", "exercise", "progress"].map((words) => element("th", {}, words));
  const head = element("thead", {}, element("tr", {}, ...headings));
  place.replaceChildren(
    element("div", { className: "run-bar" }, download, summary),
    element(
      "div",
      { className: "table-wrapper" },
      element("table", {}, head, element("tbody", {}, ...all.map(row))),
    ),
  );
  download.focus({ preventScroll: true });
}

/** @param {Listed} exercise */
function row({ name, chapter, needsTerminal }) {
  const link = element(
    "a",
    { href: new URL(`${chapter}/exercise-${name}.html`, bookSite.root).href },
    name,
  );
  const words = needsTerminal ? "needs the terminal" : standing(name);
  const className = words === "passed" ? "result-good" : needsTerminal ? "result-faint" : "";
  const cells = [String(parseInt(chapter)), link, element("span", { className }, words)];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}
