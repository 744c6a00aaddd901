// The part of highlight.js 10, which mdBook ships, that the book's scripts use.

interface HighlightMode {
  className?: string;
  begin?: RegExp;
  keywords?: Record<string, string>;
  contains?: HighlightMode[];
}

declare const hljs: {
  C_LINE_COMMENT_MODE: HighlightMode;
  C_BLOCK_COMMENT_MODE: HighlightMode;
  QUOTE_STRING_MODE: HighlightMode;
  registerLanguage(name: string, define: () => HighlightMode): void;
  highlightBlock(block: Element): void;
};
