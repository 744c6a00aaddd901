// Finds and ranks the search's results. mdBook still draws the box and the list, and makes the
// index. Its own matching knows only whole English words, so this reads the sections' text.
(() => {
  "use strict";

  const bar = document.querySelector("input#mdbook-searchbar");
  const list = document.querySelector("#mdbook-searchresults");
  if (!bar || !list) return;

  const GLOSSARY = /glossary\.html#/;
  const EXERCISE = /\/exercise-([\w-]+)\.html/;
  /** Characters of text shown on each side of a match. */
  const AROUND = 90;

  /** @typedef {IndexedSection & {ref: string, url: string}} Section */

  /** @param {string} text */
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  /**
   * Matches `word` anywhere, or another form of it at a word's start: "coalescing" for "coalesce".
   * @param {string} word
   */
  function pattern(word) {
    const stem = /^[a-z]{4,}$/.test(word)
      ? `|\\b${elasticlunr.stemmer(word)}(?=[a-z]{0,5}\\b)`
      : "";
    // A word as short as "SM" is in too many others.
    const start = /^[a-z]{1,3}$/.test(word) ? "(?<![a-z])" : "";
    return new RegExp(`${start}${literal(word)}${stem}`, "gi");
  }

  /** @param {string} text Without case, punctuation or endings. */
  const plain = (text) =>
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map(elasticlunr.stemmer).join(" ");

  /**
   * How well a section answers the query, or 0 if it lacks one of the words.
   * @type {(section: Section, query: string, words: RegExp[]) => number}
   */
  function score({ title, body, breadcrumbs, ref, url }, query, words) {
    const count = (/** @type {string} */ text, /** @type {RegExp} */ word) =>
      text.match(word)?.length ?? 0;
    if (!words.every((word) => count(body, word) + count(breadcrumbs, word) > 0)) return 0;

    // Each use counts for less than the last, and for less in a long section.
    const damping = 0.5 + body.length / 1500;
    const often = (/** @type {number} */ uses) => uses / (uses + damping);
    const inBody = words.reduce((sum, word) => sum + often(count(body, word)), 0) / words.length;
    const inTitle = words.filter((word) => count(title, word) > 0).length / words.length;
    const asPhrase = often(count(`${title} ${body}`, new RegExp(literal(query), "gi")));
    const isTerm = GLOSSARY.test(url);
    // A glossary's heading lists a term's names, in English and then in Chinese.
    const names = isTerm ? title.split(/[,，]| (?=\S*\p{Script=Han})/u) : [title];
    const isNamed = names.some((name) => plain(name) === plain(query));
    const points = 0.01 + inBody + asPhrase + inTitle + (isNamed ? 4 : 0);
    // The book explains a thing where it first uses it.
    return points * (isTerm ? 1.4 : 1 - (0.3 * Number(ref)) / search.doc_urls.length);
  }

  /** @type {(text: string, words: RegExp[]) => string} The text around the first match. */
  function excerpt(text, words) {
    const at = words.map((word) => text.search(word)).find((place) => place >= 0) ?? 0;
    const start = at > AROUND ? text.indexOf(" ", at - AROUND) + 1 : 0;
    return (start ? "…" : "") + text.slice(Math.min(start, at), at + 2 * AROUND);
  }

  /**
   * An exercise's page holds its hints and its solution, so it is found by its title and its name.
   * @param {Section} section
   */
  function withoutSpoilers(section) {
    const name = EXERCISE.exec(section.url)?.[1];
    return name ? { ...section, body: `cargo xtask exercise ${name}` } : section;
  }

  /** @param {string} text mdBook puts a result's title into the page as HTML. */
  const escaped = (text) => new Option(text).innerHTML;

  elasticlunr.Index.load = ({ documentStore }) => {
    const sections = Object.entries(documentStore.docs).map(([ref, section]) =>
      withoutSpoilers({ ...section, ref, url: search.doc_urls[Number(ref)] }),
    );
    return {
      search(typed) {
        // A function's name is often typed with its brackets.
        const query = typed
          .toLowerCase()
          .replaceAll(/\(\)|[`"]/g, "")
          .replaceAll(/\s+/g, " ")
          .trim();
        if (!query) return [];
        const words = query.split(" ").map(pattern);
        const found = sections
          .map((section) => ({ section, points: score(section, query, words) }))
          .filter(({ points }) => points > 0)
          .sort((a, b) => b.points - a.points);
        // mdBook fills the list as soon as this returns, and marks only whole words in it.
        queueMicrotask(() => new Mark(list).mark(query));
        return found.map(({ section: { ref, body, breadcrumbs } }) => ({
          ref,
          doc: {
            body: excerpt(body, words),
            // A page's name and its first heading are the same.
            breadcrumbs: escaped([...new Set(breadcrumbs.split(" » "))].join(" » ")),
          },
        }));
      },
    };
  };

  // mdBook searches when a key comes up, which misses a paste and a Chinese input method.
  bar.addEventListener("input", () => bar.dispatchEvent(new Event("keyup")));

  // mdBook has marked the words that led here, but the listings have been drawn again since.
  const words = new URLSearchParams(location.search).get("highlight");
  if (words) new Mark(document.querySelectorAll("main pre > code:not(:has(mark))")).mark(words);
})();
