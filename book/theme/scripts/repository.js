// Tells the reader how to get the repository, if the book was built with its address. That is
// mdBook's setting `git-repository-url`. It runs before terminal.js lays out the commands.
(() => {
  "use strict";

  const address = document
    .querySelector('.menu-bar a[title="Git repository"]')
    ?.getAttribute("href");
  if (!address) return;

  /** @param {string} word As one word for a shell. */
  const quoted = (word) =>
    /^\w[\w@:/.+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

  // The folder that git will make.
  const folder = address.replace(/(\.git)?\/*$/, "").replace(/.*[/:]/, "");
  for (const step of document.querySelectorAll(".first-step")) {
    step
      .querySelector("pre > code")
      ?.prepend(`$ git clone ${quoted(address)}\n$ cd ${quoted(folder)}\n`);
    step.querySelector("p")?.replaceChildren("Get the book's repository, and run a chapter:");
  }
})();
