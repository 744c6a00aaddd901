// The playground's page: a kernel of the reader's own, or one that a link holds.

import { button, element, sentence } from "../dom.js";
import { Draft } from "../draft.js";
import { fetchData, run } from "../engine.js";
import { fingerprint } from "../exercises/progress.js";
import { Workbench } from "../workbench.js";
import { LaunchForm } from "./form.js";
import { EXAMPLE, isTyped, toRequest } from "./launch.js";
import { fromHash, isShared, toHash } from "./link.js";
import { outcome } from "./outcome.js";

/** @import { Typed } from "./launch.js" */
/** @import { Shared } from "./link.js" */

const UNSAVED =
  "The launch is not saved: the browser's storage is full, or switched off. Share gives a link that holds it.";

/** @type {(listing: Element, pressed: Pressed) => Promise<void>} */
export async function openPlayground(listing, pressed) {
  /** @type {Prebuilt} */
  const example = await fetchData("example.json");
  const { hash } = location;
  const shared = isShared(hash) ? fromHash(hash) : undefined;
  // Changes to a link's kernel are a draft of their own, so the reader's stays as it is.
  const bench = shared
    ? workbench(`link/${fingerprint(hash)}`, shared, example)
    : workbench("playground", { source: example.source, launch: EXAMPLE }, example);
  bench.open(listing, pressed());
  if (isShared(hash)) bench.element.before(notice(Boolean(shared)));

  // Another link to this page does not load it again.
  addEventListener(
    "hashchange",
    () => isShared(location.hash) && location.hash !== hash && location.reload(),
  );
}

/** @param {boolean} isSound */
function notice(isSound) {
  const own = element("a", { href: location.pathname }, "Your own draft");
  const words = isSound
    ? ["This kernel came in a link. Nothing runs until you press Run. ", own, " is as you left it."]
    : ["This link is damaged, or was cut short. Here is your own draft instead."];
  return element("p", { className: "link-notice" }, ...words);
}

/** @type {(name: string, start: Shared, example: Prebuilt) => Workbench} */
function workbench(name, start, example) {
  const draft = new Draft(`${name}/launch`);
  const unsaved = element(
    "p",
    { className: "run-note result-bad", role: "alert", hidden: true },
    UNSAVED,
  );
  const form = new LaunchForm(parsed(draft.text) ?? start.launch, start.launch, () => {
    draft.save(JSON.stringify(form.typed));
    unsaved.hidden = draft.isSaved;
    hideLink();
  });
  draft.follow((text) => (form.typed = parsed(text) ?? form.typed));

  const address = element("input", { readOnly: true });
  const link = element(
    "label",
    { className: "link-field", hidden: true },
    element("span", {}, "Link"),
    address,
  );
  /** The link holds the kernel as it was. */
  function hideLink() {
    if (!link.hidden) bench.status.say("");
    link.hidden = true;
  }
  async function share() {
    try {
      address.value = new URL(
        toHash({ source: bench.source, launch: form.typed }),
        location.href,
      ).href;
    } catch (error) {
      return bench.status.fail(sentence(error));
    }
    link.hidden = false;
    address.select();
    // A page from plain HTTP has no clipboard.
    const copied = await navigator.clipboard?.writeText(address.value).then(
      () => true,
      () => false,
    );
    bench.status.say(copied ? "The link is copied." : "Copy the link above.");
  }

  const bench = new Workbench({
    name,
    file: example.file,
    original: start.source,
    ptx: start.source === example.source ? example.ptx : undefined,
    form: element("div", {}, form.element, unsaved, link),
    onEdit: hideLink,
    buttons: [button("Share", share)],
    async perform(program, task) {
      const { file, source, ptx } = program;
      const request = { file, source, ptx, ...toRequest(form.typed) };
      const ran = await run(request, task);
      return {
        parts: outcome(ran, program, request.launch),
        findings: ran.findings,
        profile: ran.profile,
      };
    },
  });
  return bench;
}

/** @type {(json: string | null) => Typed | undefined} */
function parsed(json) {
  try {
    const value = JSON.parse(json ?? "");
    return isTyped(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
