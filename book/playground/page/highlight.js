// Colours CUDA C++ in the editor, with the classes that the book's listings have.

import { cppLanguage } from "@codemirror/lang-cpp";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const CPP = HighlightStyle.define([
  { tag: tags.comment, class: "hljs-comment" },
  { tag: [tags.keyword, tags.bool], class: "hljs-keyword" },
  { tag: [tags.string, tags.character], class: "hljs-string" },
  { tag: tags.number, class: "hljs-number" },
  { tag: [tags.standard(tags.typeName), tags.processingInstruction], class: "hljs-type" },
]);

/** CUDA's own words, which a grammar of C++ takes for names. */
const CUDA = new MatchDecorator({
  regexp:
    /\b(?:(__\w+__)|__\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize|printf|atomic[A-Z]\w*)\b/g,
  decoration: ([, keyword]) =>
    Decoration.mark({ class: keyword ? "hljs-keyword" : "hljs-built_in" }),
});

const cudaWords = ViewPlugin.define(
  (view) => ({
    marks: CUDA.createDeco(view),
    update(update) {
      this.marks = CUDA.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

// The lower precedence makes the outer element, so such a word in a comment has the comment's colour.
export const cuda = [cppLanguage, syntaxHighlighting(CPP), Prec.lowest(cudaWords)];
