// A kernel that can be edited and run: the editor, its buttons and the result. The listings, the
// exercises and the playground each give it their own `perform`.

import { advice } from "./advice.js";
import { button, element, sentence } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { compile, prepareCompiler } from "./engine.js";
import { Keeping } from "./keeping.js";
import { compilerNotes, countNotes, findingNotes } from "./notes.js";
import { headline, terminal } from "./result.js";
import { Status } from "./status.js";

/** @import { Finding, Line } from "../types.js" */
/** @import { Task } from "./engine.js" */
/** @import { Note } from "./notes.js" */

/**
 * @typedef {{file: string, source: string, ptx: string, warnings: string}} Program
 *
 * @typedef {object} Shown
 * @property {Node[]} parts The result, headline first. `result.js` makes them.
 * @property {Finding[]} [findings] To mark in the editor.
 * @property {Line[]} [profile] To show beside the lines.
 *
 * @typedef {object} Options
 * @property {string} name What the reader's text is saved under.
 * @property {string} file What the source is compiled as.
 * @property {string} original The text that the reader begins from.
 * @property {string} [before] The whole lines of the file above that text. They are not shown.
 * @property {string} [after] The rest of the file.
 * @property {string} [ptx] The unchanged file's, which then runs with no compiler.
 * @property {(program: Program, task: Task) => Promise<Shown>} perform A rejection's message is shown.
 * @property {(source: string) => string} [trim] Gives the compiler less to do, on the same lines.
 * @property {() => void} [onEdit] Is called when the text changes.
 * @property {Node} [form] Goes between the editor and the buttons.
 * @property {Node[]} [buttons] Go after the others.
 */

const ABOUT =
  "Ctrl-Enter runs, and Tab leaves the editor. The compiler here is clang, so counts may differ from NVRTC's.";

export class Workbench {
  #options;
  #draft;
  #editor;
  #keeping;
  status = new Status();
  #runButton = button("Run", () => (this.#running ? this.#running.abort() : this.run()));
  #counts = element("input", { type: "checkbox", onchange: () => this.#annotate() });
  #countsLabel = element("label", { hidden: true }, this.#counts, "Counts");
  #result = element("div", { className: "bench-result" });
  /** @type {AbortController | undefined} */
  #running;
  #wasEdited = false;
  /** @type {Program | undefined} The last that compiled. */
  #compiled;
  /** @type {{text: string, notes: Note[]}} From the last run, with the text that they are about. */
  #noted = { text: "", notes: [] };

  /** @param {Options} options */
  constructor(options) {
    const { name, file, original, before = "", form = "", buttons = [] } = options;
    this.#options = options;
    this.#draft = new Draft(name);
    this.#editor = new Editor({
      text: this.#draft.text ?? original,
      label: `The source of ${file}`,
      linesAbove: before.split("\n").length - 1,
      onEdit: () => this.#edited(),
    });
    this.#keeping = new Keeping(this.#draft, {
      name: file.replace(/.*\//, ""),
      source: () => this.source,
      restore: (text) => this.#replace(text),
    });
    this.#draft.follow((text) => {
      this.#editor.replace(text, { fromElsewhere: true });
      this.#keeping.refresh();
    });

    this.#runButton.className = "run-main";
    const reset = button("Reset", () => this.#replace(original));
    const controls = [this.#runButton, reset, ...buttons, this.#countsLabel, this.status.element];
    const label = element("span", { className: "file-name" }, file);
    const licences = element(
      "a",
      { href: new URL("licences.txt", bookSite.root).href },
      "Licences",
    );
    this.element = element(
      "div",
      {
        className: "bench",
        role: "group",
        ariaLabel: file,
        onkeydown: (event) => this.#pressed(event),
      },
      element("div", { className: "bench-source" }, label, this.#editor.element),
      form,
      element("div", { className: "run-bar" }, ...controls),
      this.#result,
      this.#keeping.element,
      element("p", { className: "run-note" }, ABOUT, " ", licences),
    );
  }

  /** The whole file, as it is now. */
  get source() {
    const { before = "", after = "" } = this.#options;
    return before + this.#editor.text + after;
  }

  /**
   * Takes the place of a listing, and does what the button that was pressed there says.
   * @param {Element} listing
   * @param {string} [pressed]
   */
  open(listing, pressed) {
    listing.replaceWith(this.element);
    if (pressed === "Edit") this.#editor.focus();
    if (pressed !== "Run") return;
    this.#runButton.focus({ preventScroll: true });
    this.run();
  }

  /** @param {Node[]} parts Take the place of the result. */
  show(...parts) {
    this.#result.replaceChildren(...parts);
  }

  /** Compiles the text if need be, runs it, and shows what came of that. It never rejects. */
  async run() {
    if (this.#running) return;
    const { signal } = (this.#running = new AbortController());
    const [text, { file }] = [this.#editor.text, this.#options];
    /** @type {Task} */
    const task = {
      signal,
      say: (words, fraction) => signal.aborted || this.status.say(words, fraction),
    };
    this.#runButton.textContent = "Stop";
    this.#result.ariaBusy = "true";
    /** @type {Shown} */
    let shown;
    let log = "";
    try {
      const program = await this.#program(task);
      log = "error" in program ? program.error : program.warnings;
      shown =
        "error" in program
          ? { parts: [headline("bad", "It does not compile."), terminal(log), ...advice(log)] }
          : await this.#options.perform(program, task);
    } catch (error) {
      shown = {
        parts: [signal.aborted ? headline("plain", "Stopped.") : headline("bad", sentence(error))],
      };
    }
    const { parts, findings = [], profile = [] } = shown;
    const counts = countNotes(profile, file);
    this.#noted = {
      text,
      notes: [...compilerNotes(log, file), ...findingNotes(findings), ...counts],
    };
    this.#countsLabel.hidden = counts.length === 0;
    this.#annotate();
    this.show(...parts);
    this.status.announce(parts[0]?.textContent ?? "");
    this.#result.ariaBusy = null;
    this.#runButton.textContent = "Run";
    this.#running = undefined;
  }

  /** @type {(task: Task) => Promise<Program | {error: string}>} */
  async #program(task) {
    const [{ file, original, ptx }, source] = [this.#options, this.source];
    if (ptx !== undefined && this.#editor.text === original)
      return { file, source, ptx, warnings: "" };
    if (this.#compiled?.source === source) return this.#compiled;
    const compiled = await compile(file, this.#options.trim?.(source) ?? source, task);
    return "error" in compiled ? compiled : (this.#compiled = { file, source, ...compiled });
  }

  #annotate() {
    // After an edit, the notes' line numbers may be those of other lines.
    const notes = this.#noted.text === this.#editor.text ? this.#noted.notes : [];
    this.#editor.annotate(notes.filter(({ kind }) => kind !== "count" || this.#counts.checked));
  }

  #edited() {
    this.#options.onEdit?.();
    this.#draft.save(this.#editor.text);
    this.#keeping.refresh();
    this.#countsLabel.hidden ||= !this.#counts.checked;
    if (this.#wasEdited || this.#editor.text === this.#options.original) return;
    this.#wasEdited = true;
    // A run has its own things to say.
    prepareCompiler((words, fraction) => this.#running || this.status.say(words, fraction)).then(
      () => this.#running || this.status.say("The compiler is ready."),
      (error) => this.#running || this.status.fail(sentence(error)),
    );
  }

  /** @param {string} text Takes the place of the reader's, which is set aside. */
  #replace(text) {
    if (text === this.#editor.text) return;
    if (this.#editor.text !== this.#options.original) this.#draft.setAside(this.#editor.text);
    this.#editor.replace(text);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    // mdBook would turn the page on an arrow, and open its search on `s` or `/`.
    event.stopPropagation();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.run();
  }
}
