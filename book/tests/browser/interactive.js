// Works every control of a page's interactive figures, by mouse and by keyboard.
"use strict";

const { labelProblems } = require("./labels.js");

/** @typedef {import("playwright-core").Locator} Locator */
/** @typedef {(control: Locator) => Promise<void>} Gesture */

const INTERACTIVE = "main figure.interactive";

/** @param {Locator} control */
const kindOf = (control) => control.evaluate((/** @type {HTMLInputElement} */ one) => one.type);

/**
 * Whether a slider, a number or a list can go no higher.
 * @param {Locator} control
 */
const isAtEnd = (control) =>
  control.evaluate((/** @type {HTMLInputElement | HTMLSelectElement} */ one) =>
    one instanceof HTMLSelectElement
      ? one.selectedIndex === one.length - 1
      : one.valueAsNumber >= parseFloat(one.max || (one.type === "range" ? "100" : "Infinity")),
  );

/** @type {Gesture} */
async function byMouse(control) {
  const kind = await kindOf(control);
  // In the middle of the window, it is clear of mdBook's bar.
  await control.evaluate((one) => one.scrollIntoView({ block: "center" }));
  if (kind === "select-one") {
    // The list that drops down is the system's, and out of the mouse's reach.
    const index = await control.evaluate(
      (/** @type {HTMLSelectElement} */ list) => (list.selectedIndex + 1) % list.length,
    );
    await control.selectOption({ index });
    return;
  }
  const box = await control.boundingBox();
  if (!box) return;
  let [across, down] = [0.5, 0.5];
  if (kind === "range") across = (await isAtEnd(control)) ? 0.02 : 0.98;
  if (kind === "number") {
    across = 1 - 10 / box.width;
    down = (await isAtEnd(control)) ? 0.65 : 0.35;
  }
  await control.page().mouse.click(box.x + across * box.width, box.y + down * box.height);
}

/** @type {Gesture} */
async function byKeyboard(control) {
  if (await control.evaluate((one) => one.tabIndex < 0)) return;
  /** @type {Record<string, string[]>} */
  const steps = {
    range: ["ArrowRight", "ArrowLeft"],
    number: ["ArrowUp", "ArrowDown"],
    "select-one": ["ArrowDown", "ArrowUp"],
  };
  const keys = steps[await kindOf(control)];
  await control.press(keys ? keys[Number(await isAtEnd(control))] : "Space");
}

/**
 * What the figure shows and says once the page has been drawn again.
 * @param {Locator} figure
 */
function look(figure) {
  return figure.evaluate(async (element) => {
    await new Promise(requestAnimationFrame);
    const all = (/** @type {string} */ selector) => [...element.querySelectorAll(selector)];
    const sentence = all("[aria-live]").map((one) => one.textContent);
    const picture = [
      ...all("svg").map((svg) => svg.outerHTML + svg.checkVisibility()),
      ...[...element.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL()),
    ];
    return { sentence: sentence.join(), picture: picture.join() };
  });
}

/** @param {Locator} control */
const isUsable = async (control) => (await control.isVisible()) && (await control.isEnabled());

/** @param {Locator} control */
const nameOf = (control) =>
  control.evaluate((/** @type {HTMLInputElement} */ one) =>
    (one.ariaLabel ?? (one.labels?.[0] ?? one).textContent ?? "").trim().replace(/\s+/g, " "),
  );

/**
 * Each control must change something, and between them they must change both the picture and the
 * sentence. One such as "Back" may need another to be used first.
 * @param {Locator} figure
 * @param {Locator[]} controls
 * @param {Gesture} gesture
 */
async function deafParts(figure, controls, gesture) {
  const parts = [];
  const changed = { picture: false, sentence: false };
  const responds = async (/** @type {Locator} */ control) => {
    if (!(await isUsable(control))) return false;
    const before = await look(figure);
    await gesture(control);
    const after = await look(figure);
    changed.picture ||= before.picture !== after.picture;
    changed.sentence ||= before.sentence !== after.sentence;
    return before.picture !== after.picture || before.sentence !== after.sentence;
  };
  for (const control of controls) {
    let works = await responds(control);
    for (const other of controls.filter((one) => one !== control)) {
      works ||= (await responds(other)) && (await responds(control));
    }
    if (!works) parts.push(`"${await nameOf(control)}"`);
  }
  if (parts.length > 0) return parts;
  return Object.entries(changed).flatMap(([part, did]) => (did ? [] : [`the ${part}`]));
}

/**
 * A figure with steps must open on its first. After a click on the picture, the arrow keys must
 * move its slider, if it has one.
 * @param {Locator} figure
 */
async function steppingProblems(figure) {
  const problems = [];
  const step = figure.locator("[data-step]");
  if ((await step.count()) > 0 && (await step.inputValue()) !== "1") {
    problems.push("it does not open on its first step");
  }
  await figure.locator("svg").click();
  const pictures = new Set([(await look(figure)).picture]);
  for (const key of ["ArrowLeft", "ArrowRight"]) {
    await figure.page().keyboard.press(key);
    pictures.add((await look(figure)).picture);
  }
  if (pictures.size === 1 && (await figure.locator("[type=range]").count()) > 0) {
    problems.push("the arrow keys do nothing after a click on it");
  }
  return problems;
}

/**
 * @param {Locator} figure
 * @returns {Promise<string[]>}
 */
async function figureProblems(figure) {
  const page = figure.page();
  const controls = await figure.locator("button, input, select").all();
  if (controls.length === 0) return ["it has no controls"];
  const problems = await steppingProblems(figure);
  for (const [name, gesture] of Object.entries({ mouse: byMouse, keyboard: byKeyboard })) {
    const parts = await deafParts(figure, controls, gesture);
    problems.push(...parts.map((part) => `${part} does not respond to the ${name}`));
    problems.push(...(await page.evaluate(labelProblems, `${INTERACTIVE} svg`)));
  }
  for (const control of controls) {
    if (!(await nameOf(control))) problems.push("a control has no label");
    for (const key of ["ArrowLeft", "ArrowRight"]) {
      if (await isUsable(control)) await control.press(key);
    }
  }
  return problems;
}

/**
 * @param {import("./tab.js").Tab} tab
 * @returns {Promise<string[]>} What is wrong.
 */
async function interactiveProblems(tab) {
  const problems = [];
  for (const figure of await tab.page.locator(INTERACTIVE).all()) {
    const turns = await tab.holdPage();
    const found = await figureProblems(figure);
    if ((await turns()) > 0) found.push("using it turns the page");
    const id = await figure.getAttribute("id");
    problems.push(...found.map((problem) => `figure #${id}: ${problem}`));
  }
  return problems;
}

module.exports = { INTERACTIVE, interactiveProblems };
