// Draws notes in the editor: under their lines, and in its margin. They move with the text.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, WidgetType } from "@codemirror/view";

import { element } from "./dom.js";

/** @import { StateEffectType, Text } from "@codemirror/state" */
/** @import { Note } from "./notes.js" */

/** @type {StateEffectType<Note[]>} Replaces the notes. Their lines count from the editor's top. */
export const setNotes = StateEffect.define();

class NoteBelow extends WidgetType {
  /** @type {Note} */
  note;

  constructor(/** @type {Note} */ note, /** @type {number} */ indent) {
    super();
    this.note = note;
    this.indent = indent;
  }

  toDOM() {
    const box = element(
      "div",
      { className: `line-note line-note-${this.note.kind}` },
      this.note.text,
    );
    box.style.setProperty("--indent", String(this.indent));
    return box;
  }
}

class NoteBeside extends GutterMarker {
  constructor(/** @type {string} */ text) {
    super();
    this.text = text;
  }

  toDOM() {
    return element("span", { title: "instructions" }, this.text);
  }
}

/** @param {Note[]} notes @param {Text} text */
function draw(notes, text) {
  const below = [];
  const beside = [];
  for (const note of notes) {
    if (note.line < 1 || note.line > text.lines) continue;
    const line = text.line(note.line);
    const widget = new NoteBelow(note, Math.max(0, line.text.search(/\S/)));
    if (note.kind !== "count")
      below.push(Decoration.line({ class: `line-${note.kind}` }).range(line.from));
    if (note.text) below.push(Decoration.widget({ widget, block: true, side: 1 }).range(line.to));
    if (note.margin) beside.push(new NoteBeside(note.margin).range(line.from));
  }
  return { below: Decoration.set(below, true), beside: RangeSet.of(beside, true) };
}

const drawn = StateField.define({
  create: (state) => draw([], state.doc),
  update({ below, beside }, { effects, changes, newDoc }) {
    for (const effect of effects) if (effect.is(setNotes)) return draw(effect.value, newDoc);
    return { below: below.map(changes), beside: beside.map(changes) };
  },
  provide: (field) => EditorView.decorations.from(field, ({ below }) => below),
});

export const annotations = [
  drawn,
  gutter({ class: "line-counts", markers: (view) => view.state.field(drawn).beside }),
];
