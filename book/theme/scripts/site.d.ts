// What the theme's scripts give to each other, and to the code in `book/playground/page`.

type PageCode = typeof import("../../playground/page/main.js");

/** The words of the last button to be pressed, which may have been while the editor was loading. */
type Pressed = () => string | undefined;

interface BookSite {
  /** Whether `cargo xtask site` built this page, so that kernels can run in it. */
  isBuilt: boolean;
  /** The book's top folder. */
  root: URL;
  /** Where a file of the site's `playground/` folder is. */
  address(name: string): string;
  /** What a name is called in the browser's storage. */
  key(name: string): string;
  isStored(name: string): boolean;
  /**
   * Puts buttons after `listing`. The first press calls `open`, and the buttons then go. If it
   * rejects, they stay, beside its message. `atOnce` waits for no press.
   */
  offer(
    listing: Element,
    open: (code: PageCode, pressed: Pressed) => Promise<unknown>,
    options?: { buttons?: string[]; atOnce?: boolean },
  ): void;
}

declare var bookSite: BookSite;

/** What a program printed, as coloured lines for a `code` element. */
declare var terminalLines: (text: string) => HTMLElement[];

/** From mdBook: such as `../`. */
declare const path_to_root: string;
