// The editor: CodeMirror, set up for a kernel. Tab is left to the browser, so it traps nobody.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { Transaction } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

import { annotations, setNotes } from "./annotations.js";
import { cuda } from "./highlight.js";

/** @import { Note } from "./notes.js" */

export class Editor {
  #view;
  #linesAbove;

  /**
   * @param {object} options
   * @param {string} options.text
   * @param {string} options.label What a screen reader calls it.
   * @param {number} options.linesAbove How many lines of the file come before `text`.
   * @param {() => void} options.onEdit Is called after each change that is not `fromElsewhere`.
   */
  constructor({ text, label, linesAbove, onEdit }) {
    this.#linesAbove = linesAbove;
    this.#view = new EditorView({
      doc: text,
      extensions: [
        lineNumbers({ formatNumber: (line) => String(line + linesAbove) }),
        [annotations, cuda, history(), highlightSpecialChars(), bracketMatching()],
        [indentOnInput(), indentUnit.of("    ")],
        // Ctrl-Enter is the workbench's, for Run.
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ transactions }) => {
          if (transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote)))
            onEdit();
        }),
      ],
    });
    this.element = this.#view.dom;
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** Replaces the text, in a step that Undo can take back. @param {string} insert */
  replace(insert, { fromElsewhere = false } = {}) {
    this.#view.dispatch({
      changes: { from: 0, to: this.#view.state.doc.length, insert },
      effects: setNotes.of([]),
      annotations: [isolateHistory.of("full"), Transaction.remote.of(fromElsewhere)],
    });
  }

  /** Shows those of the notes whose lines are here, in place of any others. @param {Note[]} notes */
  annotate(notes) {
    const moved = notes.map((note) => ({ ...note, line: note.line - this.#linesAbove }));
    this.#view.dispatch({ effects: setNotes.of(moved) });
  }

  focus() {
    this.#view.focus();
  }
}
