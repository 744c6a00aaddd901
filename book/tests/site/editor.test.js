// The editor: by keyboard, in each theme and on a phone; and that it never loses the reader's text.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { PHONE, siteTest } from "./harness.js";
import { readRepo } from "./reader.js";

const PAGE = "02-vector-add/exercise-pairs.html";
const starter = await readRepo("book/exercises/02-vector-add/pairs/starter.cu");

/** Opens the editor. The compiler that an edit asks for is not needed here, and never comes. */
async function edit(reader) {
  reader.server.intercept = (name) => name.includes("llvm");
  await reader.open(PAGE);
  await reader.press("Edit");
  await reader.bench.waitFor();
}

siteTest("the keyboard opens the editor, types, runs and leaves it", async (reader) => {
  const { page } = reader;
  const { keyboard } = page;
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  reader.server.intercept = (name) => name.includes("llvm");
  await reader.open(PAGE);
  await page.getByRole("button", { name: "Run" }).focus();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await reader.bench.waitFor();
  assert.equal(await focused(), "The source of pairs.cu");

  // Each of these is also one of mdBook's keys.
  for (const key of ["s", "/", "?", "ArrowLeft", "ArrowRight"]) await keyboard.press(key);
  assert.equal(await reader.text(), `s/?${starter}`);
  assert.ok(page.url().endsWith(PAGE));
  await reader.write(starter);
  await keyboard.press("ControlOrMeta+Enter");
  assert.match(await reader.result(), /^pairs failed/);
  assert.equal(await reader.text(), starter);

  await keyboard.press("Tab");
  assert.equal(await focused(), "Run");
  await keyboard.press("Shift+Tab");
  await keyboard.press("Shift+Tab");
  assert.equal(await page.locator(".cm-editor:focus-within").count(), 0);
});

/** Runs in the page. Gives each text of the workbench whose contrast is under 4.5 to 1. */
function faintTexts() {
  // Some colours fade from one theme to the next.
  document.getAnimations().forEach((one) => one instanceof CSSTransition && one.finish());
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const linear = (value) =>
      value < 10.4 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4;
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const layers = (element) =>
    element ? [...layers(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = (element) =>
    element.value || [...element.childNodes].some((node) => node.data?.trim());
  const texts = [
    ...document.querySelectorAll(".bench :not(progress, :disabled, [type=checkbox])"),
  ].filter(hasText);
  const faint = texts.filter((element) => {
    const [paper, ink] = [
      layers(element),
      [...layers(element), getComputedStyle(element).color],
    ].map(luminance);
    return Math.max(paper / ink, ink / paper) < 4.5;
  });
  return { checked: texts.length, faint: faint.map((element) => element.outerHTML.slice(0, 80)) };
}

siteTest(
  "it can be read in each theme, and fits a phone",
  async (reader) => {
    const { page } = reader;
    await reader.open("playground/index.html");
    await page.getByLabel("Length").first().fill("100");
    assert.match(await reader.run(), /out-of-bounds/);
    await page.getByLabel("Counts").check();
    await reader.marked();
    for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
      await page.locator(`#mdbook-theme-${theme}`).dispatchEvent("click");
      await page.locator(`html.${theme}`).waitFor();
      const { checked, faint } = await page.evaluate(faintTexts);
      assert.deepEqual([checked > 50, faint], [true, []], theme);
    }
    const beyond = await page
      .locator(".bench :is(button, input, pre, .cm-editor, .line-note)")
      .evaluateAll((all) =>
        all
          .filter((each) => each.getBoundingClientRect().right > innerWidth)
          .map((each) => each.outerHTML.slice(0, 80)),
      );
    assert.deepEqual(beyond, []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  },
  { viewport: PHONE },
);

siteTest("Reset keeps the attempt, through a reload", async (reader) => {
  await edit(reader);
  await reader.write("// Mine");
  await reader.press("Reset");
  await reader.page.reload();
  assert.equal(await reader.text(), starter);
  await reader.page.getByText("Earlier versions (1)").click();
  await reader.press("Restore version 1");
  assert.equal(await reader.text(), "// Mine");
});

siteTest("two tabs show one text, and one that missed a change keeps both", async (reader) => {
  const other = await reader.newTab();
  await edit(reader);
  await edit(other);
  await reader.write("// From the first");
  await other.bench.getByText("// From the first").waitFor();

  // A tab is not told of what it writes itself, so this is a change that it missed.
  await other.page.evaluate(() =>
    localStorage.setItem(bookSite.key("exercise/pairs"), "// Missed"),
  );
  await other.write("// From the second");
  await reader.bench.locator(".cm-line", { hasText: "// From the second" }).waitFor();
  await other.page.getByText("Earlier versions (1)").click();
  await other.press("Restore version 1");
  assert.equal(await other.text(), "// Missed");
});

siteTest(
  "with storage full, the reader is warned, can download the text, and is asked before leaving",
  async (reader) => {
    const { page } = reader;
    await edit(reader);
    await page.evaluate(() => {
      for (let size = 1 << 22, key = 0; size >= 1;) {
        try {
          localStorage.setItem(key++, "x".repeat(size));
        } catch {
          size >>= 1;
        }
      }
    });
    await reader.write("// Precious");
    assert.match(await reader.bench.getByRole("alert").innerText(), /not saved/);
    assert.equal(await readFile(await reader.download("Download it"), "utf8"), "// Precious");

    const asked = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    assert.equal((await asked).type(), "beforeunload");
    await (await asked).dismiss();

    await page.evaluate(() => localStorage.clear());
    await reader.write("// Precious, and saved");
    assert.equal(await reader.bench.getByRole("alert").count(), 0);
    await page.reload();
    assert.equal(await reader.text(), "// Precious, and saved");
  },
);
