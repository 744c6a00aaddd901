// A reader, in one tab: what they do to a page, and what they see there.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

/** The path of a file of the repository. */
export const inRepo = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
export const readRepo = (name) => readFile(inRepo(name), "utf8");

export class Reader {
  /** `page` is Playwright's. `bench` is the first workbench in it, unless a test sets another. */
  constructor(page, server) {
    this.page = page;
    this.server = server;
    this.bench = page.locator(".bench").first();
  }

  /** Another tab of the same browser. */
  async newTab() {
    return new Reader(await this.page.context().newPage(), this.server);
  }

  /** Goes to a page of the book, or to a whole address. */
  async open(name) {
    await this.page.goto(new URL(name, this.server.root).href);
  }

  /** Presses the first button that has these words. */
  press(name) {
    return this.page.getByRole("button", { name, exact: true }).first().click();
  }

  /** Replaces the editor's text. */
  async write(text) {
    await this.bench.locator(".cm-content").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** The editor's whole text, as Copy gives it. Only the lines in view are in the page. */
  async text() {
    const content = this.bench.locator(".cm-content");
    await content.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    return content.evaluate((element) => {
      const clipboardData = new DataTransfer();
      element.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true }));
      return clipboardData.getData("text/plain");
    });
  }

  /** Waits until no run is going on, and gives the result's text. */
  result() {
    return this.bench.locator(".bench-result:not([aria-busy]):has(.result-headline)").innerText();
  }

  /** Presses the workbench's Run, and gives the result's text. */
  async run() {
    await this.bench.getByRole("button", { name: "Run", exact: true }).click();
    return this.result();
  }

  /** Waits until the line beside the buttons says this. */
  sees(words) {
    return this.bench.getByRole("status").filter({ hasText: words }).waitFor();
  }

  /** The code of each line that is marked as an error. */
  async marked() {
    await this.bench.locator(".cm-editor").scrollIntoViewIfNeeded();
    return (await this.bench.locator(".line-error").allTextContents()).map((line) => line.trim());
  }

  /** Presses a button that saves a file, and gives that file's path. */
  async download(name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return download.path();
  }
}
