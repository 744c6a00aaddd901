// The fields for a launch: the kernel's name, the grid, the block and the arguments.

import { button, element } from "../dom.js";
import { isArray, MOST_ARGUMENTS } from "./launch.js";

/** @import { Typed, TypedArgument } from "./launch.js" */

export class LaunchForm {
  element = element("div", { className: "launch", role: "group", ariaLabel: "The launch" });
  #onEdit;
  #original;
  /** @type {Typed | undefined} What was there before a reset, which can be taken back. */
  #beforeReset;
  /** @type {Typed} */
  #typed;

  /**
   * @param {Typed} typed
   * @param {Typed} original What "Reset the launch" goes back to.
   * @param {() => void} onEdit
   */
  constructor(typed, original, onEdit) {
    this.#original = original;
    this.#onEdit = onEdit;
    this.#typed = structuredClone(typed);
    this.#draw();
  }

  get typed() {
    return this.#typed;
  }

  set typed(typed) {
    this.#typed = structuredClone(typed);
    this.#draw();
  }

  #draw() {
    const list = this.#typed.arguments;
    const add = button("Add an argument", () => {
      list.push({ type: "float *", name: "", length: "", values: "" });
      this.#changed(".launch-argument:nth-last-child(2) input");
    });
    const reset = button(this.#beforeReset ? "Undo the reset" : "Reset the launch", () => {
      const back = this.#beforeReset;
      this.#beforeReset = back ? undefined : this.#typed;
      this.#typed = back ?? structuredClone(this.#original);
      this.#changed(".launch-add button:last-child");
    });
    add.hidden = list.length >= MOST_ARGUMENTS;
    this.element.replaceChildren(
      element(
        "div",
        { className: "launch-shape" },
        this.#field(this.#typed, "kernel", "Kernel"),
        this.#field(this.#typed, "grid", "Grid"),
        this.#field(this.#typed, "block", "Block"),
        this.#field(this.#typed, "shared", "Shared bytes", "all"),
      ),
      ...list.map((each, index) => this.#row(each, index)),
      element("div", { className: "run-bar launch-add" }, add, reset),
    );
  }

  /** @param {TypedArgument} argument @param {number} index */
  #row(argument, index) {
    const remove = button("Remove", () => {
      this.#typed.arguments.splice(index, 1);
      this.#changed(".launch-add button");
    });
    const fields = [
      this.#field(argument, "type", "Type"),
      this.#field(argument, "name", "Name"),
      this.#field(argument, "length", "Length"),
      this.#field(argument, "values", "Values"),
    ];
    const [, , length, values] = fields.map(
      (field) => /** @type {HTMLInputElement} */ (field.control),
    );
    const suitType = () => {
      length.disabled = !isArray(argument.type);
      values.placeholder = length.disabled ? "" : "unwritten";
    };
    suitType();
    return element(
      "div",
      {
        className: "launch-argument",
        role: "group",
        ariaLabel: `Argument ${index + 1}`,
        oninput: suitType,
      },
      ...fields,
      element("span", { className: "run-bar" }, remove),
    );
  }

  /**
   * @template {string} Key
   * @param {Record<NoInfer<Key>, string>} object Is kept up to date with what is typed.
   * @param {Key} key
   * @param {string} label
   */
  #field(object, key, label, placeholder = "") {
    const input = element("input", {
      value: object[key],
      placeholder,
      spellcheck: false,
      autocapitalize: "off",
    });
    input.addEventListener("input", () => {
      object[key] = input.value;
      this.#onEdit();
    });
    return element("label", {}, element("span", {}, label), input);
  }

  /** @param {string} focused A selector for what the keyboard goes to, since its button is gone. */
  #changed(focused) {
    this.#draw();
    /** @type {HTMLElement | null} */ (this.element.querySelector(focused))?.focus();
    this.#onEdit();
  }
}
