// The checks of the text in a page's drawings, for size and room, and of all text for contrast.
"use strict";

/**
 * Runs in the page, so it may use nothing outside itself.
 * @param {string} selector Which drawings. The contrast of the page's other text is checked too.
 * @returns {string[]} What is wrong: the first label of each drawing with each fault.
 */
function labelProblems(selector) {
  const THEMES = ["light", "rust", "coal", "navy", "ayu"];
  const SMALLEST_PX = 10.5;
  /** What WCAG's level AA asks of small text. */
  const LEAST_CONTRAST = 4.5;
  /** Two numbers that stand closer than this, for their height, read as one. */
  const LEAST_GAP = 0.27;
  const SHAPES = "rect, circle, ellipse, path, polygon";

  /** @typedef {{text: SVGTextContentElement, box: DOMRect, under: Element[]}} Label */

  const drawings = [...document.querySelectorAll(selector)].filter(isShown);
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) throw new Error("there is no canvas to mix colours on");
  const pixel = canvas;

  /** @type {Map<string, string>} */
  const problems = new Map();
  const labels = drawings.map(labelsOf);
  labels.forEach(checkPlaces);
  const kinds = kindsOfText();
  const html = document.documentElement;
  const classes = html.className;
  for (const theme of THEMES) {
    html.classList.remove(...THEMES);
    html.classList.add(theme);
    finishTransitions();
    labels.forEach((some, drawing) => some.forEach((one) => checkContrast(one, drawing, theme)));
    kinds.forEach((one, kind) => checkText(one, kind, theme));
  }
  html.className = classes;
  return [...problems.values()];

  /** @param {Element} element */
  function isShown(element) {
    const { width, height } = element.getBoundingClientRect();
    const options = { opacityProperty: true, visibilityProperty: true };
    return width > 0 && height > 0 && element.checkVisibility(options);
  }

  function finishTransitions() {
    for (const animation of document.getAnimations()) {
      if (animation instanceof CSSTransition) animation.finish();
    }
  }

  /** @type {(drawing: number, fault: string, label: Label, detail: string) => void} */
  function report(drawing, fault, label, detail) {
    const key = `${drawing} ${fault}`;
    const words = label.text.textContent?.trim();
    if (!problems.has(key)) problems.set(key, `the label "${words}" ${fault}${detail}`);
  }

  /**
   * A drawing's labels, each with the shapes that were painted under its middle.
   * @param {Element} drawing
   */
  function labelsOf(drawing) {
    /** @type {Label[]} */
    const found = [];
    /** @type {[SVGGeometryElement, DOMRect][]} */
    const shapes = [];
    for (const element of drawing.querySelectorAll(`text, tspan, ${SHAPES}`)) {
      if (!isShown(element)) continue;
      const box = element.getBoundingClientRect();
      if (element instanceof SVGGeometryElement) {
        shapes.push([element, box]);
      } else if (element instanceof SVGTextContentElement && element.textContent?.trim()) {
        const middle = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
        const under = shapes.filter(([shape, extent]) => covers(shape, extent, middle));
        found.push({ text: element, box, under: under.map(([shape]) => shape) });
      }
    }
    return found;
  }

  /** @type {(shape: SVGGeometryElement, box: DOMRect, point: DOMPoint) => boolean} */
  function covers(shape, box, point) {
    const { x, y } = point;
    if (x < box.left || x > box.right || y < box.top || y > box.bottom) return false;
    return shape.isPointInFill(point.matrixTransform(shape.getScreenCTM()?.inverse()));
  }

  /** @type {(labels: Label[], drawing: number) => void} */
  function checkPlaces(labels, drawing) {
    const frame = drawings[drawing].getBoundingClientRect();
    for (const [index, label] of labels.entries()) {
      const matrix = label.text.getScreenCTM() ?? new DOMMatrix();
      const size = parseFloat(getComputedStyle(label.text).fontSize);
      const shown = size * Math.hypot(matrix.a, matrix.b);
      if (shown < SMALLEST_PX) report(drawing, "is too small", label, `: ${shown.toFixed(1)} px`);

      const own = ink(label.box);
      const isInside =
        own.left >= frame.left &&
        own.right <= frame.right &&
        own.top >= frame.top &&
        own.bottom <= frame.bottom;
      if (!isInside) report(drawing, "is cut off", label, "");

      const other = labels
        .slice(0, index)
        .find((earlier) => overlap(own, ink(earlier.box)) && !earlier.text.contains(label.text));
      if (other) report(drawing, "runs into", label, ` "${other.text.textContent}"`);
      const close = labels.slice(0, index).find((earlier) => readAsOne(earlier, label));
      if (close) report(drawing, "runs together with", label, ` "${close.text.textContent}"`);
    }
  }

  /** @type {(a: Label, b: Label) => boolean} */
  function readAsOne(a, b) {
    const gap = Math.max(a.box.left - b.box.right, b.box.left - a.box.right);
    const areNumbers = [a, b].every(({ text }) => /^\d+$/.test(text.textContent ?? ""));
    return areNumbers && Math.abs(a.box.y - b.box.y) < 2 && gap < LEAST_GAP * a.box.height;
  }

  /** One element of each kind that holds text. Its kind is its tags and classes, from the top. */
  function kindsOfText() {
    /** @type {Map<string, Element>} */
    const kinds = new Map();
    for (const element of document.querySelectorAll("main :not(svg *, script, style)")) {
      const isWords = (/** @type {Node} */ node) => node instanceof Text && node.data.trim();
      if (![...element.childNodes].some(isWords)) continue;
      const kind = lineage(element)
        .map((one) => `${one.localName}.${one.classList[0]}`)
        .join(" ");
      if (!kinds.has(kind) && isShown(element)) kinds.set(kind, element);
    }
    return kinds;
  }

  /**
   * A label's box, less the blank that a font leaves round its letters.
   * @param {DOMRect} box
   */
  function ink({ x, y, width, height }) {
    const blank = Math.min(height / 4, 4);
    return new DOMRect(x + 1, y + blank, width - 2, height - 2 * blank);
  }

  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  function overlap(a, b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  }

  /** @type {(label: Label, drawing: number, theme: string) => void} */
  function checkContrast(label, drawing, theme) {
    paintBehind(drawings[drawing]);
    label.under.forEach(paintFill);
    const fault = faintness(() => paintFill(label.text), theme);
    if (fault) report(drawing, "is too faint", label, fault);
  }

  /** @type {(element: Element, kind: string, theme: string) => void} */
  function checkText(element, kind, theme) {
    paintBehind(element);
    const fault = faintness(() => paint(getComputedStyle(element).color, 1), theme);
    const words = element.textContent?.trim().slice(0, 40);
    if (fault && !problems.has(kind))
      problems.set(kind, `the text "${words}" is too faint${fault}`);
  }

  /** @param {Element} element A printer leaves out backgrounds. */
  function paintBehind(element) {
    paint("white", 1);
    if (matchMedia("print").matches) return;
    for (const one of lineage(element)) paint(getComputedStyle(one).backgroundColor, 1);
  }

  /** @type {(paintText: () => void, theme: string) => string} Nothing if the text can be read. */
  function faintness(paintText, theme) {
    const behind = luminance();
    paintText();
    const front = luminance();
    const ratio = (Math.max(front, behind) + 0.05) / (Math.min(front, behind) + 0.05);
    return ratio < LEAST_CONTRAST ? ` in the ${theme} theme: ${ratio.toFixed(2)} to 1` : "";
  }

  /** @type {(element: Element) => Element[]} From <html> down to `element`. */
  function lineage(element) {
    return element.parentElement ? [...lineage(element.parentElement), element] : [element];
  }

  /** @param {Element} element */
  function paintFill(element) {
    const { fill, fillOpacity } = getComputedStyle(element);
    const opacities = lineage(element).map((one) => Number(getComputedStyle(one).opacity));
    paint(
      fill,
      opacities.reduce((product, one) => product * one, Number(fillOpacity)),
    );
  }

  /** @type {(colour: string, opacity: number) => void} */
  function paint(colour, opacity) {
    // A fill that is no colour, such as `none`, is ignored and leaves this one in force.
    pixel.fillStyle = "transparent";
    pixel.fillStyle = colour;
    pixel.globalAlpha = opacity;
    pixel.fillRect(0, 0, 1, 1);
  }

  /** WCAG's relative luminance of what has been painted. */
  function luminance() {
    const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }
}

module.exports = { labelProblems };
