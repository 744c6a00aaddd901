// The parts of mdBook's own scripts, and of the libraries that it ships, that the book's use.

interface HighlightMode {
  className?: string;
  begin?: RegExp;
  keywords?: Record<string, string>;
  contains?: HighlightMode[];
}

/** highlight.js 10. */
declare const hljs: {
  C_LINE_COMMENT_MODE: HighlightMode;
  C_BLOCK_COMMENT_MODE: HighlightMode;
  QUOTE_STRING_MODE: HighlightMode;
  registerLanguage(name: string, define: () => HighlightMode): void;
  highlightBlock(block: Element): void;
};

/** What a listing's copy button copies. */
declare var playground_text: (pre: HTMLElement, withHiddenLines?: boolean) => string;

/** The text under one heading, as the search index holds it. */
interface IndexedSection {
  title: string;
  body: string;
  breadcrumbs: string;
}

interface SearchResult {
  /** The section's place in `search.doc_urls`. */
  ref: string;
  doc: Omit<IndexedSection, "title">;
}

declare const search: { doc_urls: string[] };

declare const elasticlunr: {
  stemmer(word: string): string;
  Index: {
    load(saved: { documentStore: { docs: Record<string, IndexedSection> } }): {
      search(query: string): SearchResult[];
    };
  };
};

/** mark.js, which highlights words. */
declare class Mark {
  constructor(within: Element | NodeList);
  mark(words: string): void;
}
