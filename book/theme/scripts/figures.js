// Works the interactive figures. Every frame was drawn when the book was made, and is in the
// figure's JSON as a list of SVG elements. This only shows the one that the controls choose.
(() => {
  "use strict";

  /** @typedef {[parts: string, sentence: string]} Frame */
  /** @typedef {{parts: string[], scenes: Record<string, Frame[]>}} Data */

  /**
   * The items that a list such as "0-2,7" names.
   * @param {string[]} items
   * @param {string} ranges
   */
  function pick(items, ranges) {
    return ranges.split(",").flatMap((range) => {
      const [first, last = first] = range.split("-").map(Number);
      return items.slice(first, last + 1);
    });
  }

  /** @param {HTMLElement} figure */
  function start(figure) {
    const svg = figure.querySelector("svg");
    const sentence = figure.querySelector("[aria-live]");
    const controls = figure.querySelector(".controls");
    const json = figure.querySelector("script")?.textContent;
    if (!svg || !sentence || !controls || !json) throw new Error(`#${figure.id} is incomplete`);
    /** @type {Data} */
    const { parts, scenes } = JSON.parse(json);
    /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
    const choices = controls.querySelectorAll("[data-pick]");
    /** @type {HTMLInputElement | null} */
    const step = controls.querySelector("[data-step]");
    const buttons = controls.querySelectorAll("button");

    const show = () => {
      const frames = scenes[[...choices].map((choice) => choice.value).join()];
      if (step) step.max = String(frames.length);
      const at = step ? step.valueAsNumber - 1 : 0;
      svg.innerHTML = pick(parts, frames[at][0]).join("");
      sentence.innerHTML = frames[at][1];
      for (const slider of controls.querySelectorAll("input")) {
        slider.nextElementSibling?.replaceChildren(slider.value);
      }
      // A button that was really disabled would lose the keyboard's focus.
      for (const button of buttons) {
        button.ariaDisabled = String(!frames[at + Number(button.dataset.by)]);
      }
    };

    /** @type {(slider: HTMLInputElement, by: number) => void} A slider stops at its ends. */
    const move = (slider, by) => {
      slider.valueAsNumber += by;
      show();
    };

    controls.addEventListener("input", show);
    for (const button of buttons) {
      button.addEventListener("click", () => step && move(step, Number(button.dataset.by)));
    }

    // After a click on the picture, the arrow keys move the step, or else the first slider.
    const slider = step ?? controls.querySelector("input");
    figure.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const hasOwnKeys = event.target instanceof Element && event.target.matches("input, select");
      if (!slider || !by || hasOwnKeys || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      move(slider, by);
    });

    // Paper has no buttons, so it gets the last step, which shows them all.
    if (step) {
      let before = 0;
      addEventListener("beforeprint", () => {
        before = step.valueAsNumber;
        move(step, Number(step.max));
      });
      addEventListener("afterprint", () => move(step, before - step.valueAsNumber));
    }

    controls.removeAttribute("hidden");
    show();
  }

  for (const figure of document.querySelectorAll("figure")) {
    if (figure.matches(".interactive")) start(figure);
  }
})();
