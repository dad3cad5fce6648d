// The keyboard. The template "help" lists these keys for the reader.

import { actions, enqueue } from "./actions.js";
import { closest, find } from "./dom.js";
import { steps } from "./steps.js";

/** @type {Record<string, string>} */
const onEveryTab = { s: "send" };

/** @type {Record<string, string>} */
const onChanges = {
  n: "nextFinding",
  p: "previousFinding",
  t: "nextThread",
  T: "previousThread",
  j: "nextHunk",
  k: "previousHunk",
  "]": "forward",
  "[": "back",
  v: "advance",
  u: "unread",
  e: "surroundings",
  c: "remarkHere",
  d: "split",
  f: "focus",
  b: "side",
  "/": "filter",
  "?": "help",
};

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const composer = /** @type {HTMLFormElement | null} */ (closest(target, ".composer"));
  if (composer && event.key === "Enter" && (event.ctrlKey || event.metaKey)) return composer.requestSubmit();
  if (composer && event.key === "Escape" && !find("textarea:valid", composer)) return find("[data-do=cancel]", composer)?.click();

  // Control with Alt is how some keyboards type a bracket.
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
  // A field in a dialog that has just closed keeps the focus until the page is next drawn.
  const isTyped = target.matches("textarea, select, input:not([type=checkbox])") && target.checkVisibility();
  const dialog = find("dialog[open]");
  const name = onEveryTab[event.key] ?? (steps ? onChanges[event.key] : undefined);
  if (!name || isShortcut || isTyped || (dialog && dialog.id !== name)) return;
  event.preventDefault();
  enqueue(() => actions[name](target));
});
