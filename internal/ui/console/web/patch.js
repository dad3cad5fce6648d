// Replaces a part of the page with a newer one, and keeps what the person has typed, opened or focused in it.

import { announce, hasWaitingButton } from "./actions.js";
import { closest, find, findAll, parse } from "./dom.js";

/**
 * Identifies a form by its route and the markup of its inputs, which typing does not change.
 * @param {HTMLElement} form @returns {string}
 */
const formKey = (form) =>
  JSON.stringify([form.dataset.post, ...findAll("input", form).map((input) => input.outerHTML)]);

/** Tells a control from the like ones of other findings and forms. @param {HTMLElement} control @returns {string} */
function controlKey(control) {
  const form = closest(control, "form");
  return JSON.stringify([closest(control, "[id]")?.id, form && formKey(form), control.outerHTML]);
}

/** @param {HTMLElement} part @returns {HTMLElement[]} */
const formsWithFields = (part) => findAll("form", part).filter((form) => find("input:not([type=hidden])", form));

/**
 * Changes nothing, and returns false, while a remark is being written in the part or a click in it waits its turn.
 * @param {HTMLElement} part @param {string} html its new content @returns {boolean}
 */
export function patch(part, html) {
  if (find("textarea", part) || hasWaitingButton(part)) return false;
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const hadFocus = part !== focused && part.contains(focused);
  const focusKey = hadFocus ? controlKey(focused) : "";
  const errors = findAll("form > .error", part);
  const opened = findAll("details", part).map((details) => details.hasAttribute("open"));
  const forms = new Map(formsWithFields(part).map((form) => [formKey(form), form]));

  part.innerHTML = html;

  findAll("details", part).forEach((details, i) => details.toggleAttribute("open", opened[i] ?? false));
  for (const form of formsWithFields(part)) form.replaceWith(forms.get(formKey(form)) ?? form);
  for (const error of errors.filter((each) => !each.isConnected)) announce(error.textContent ?? "");
  if (hadFocus) {
    const same = findAll("a, button, summary, select", part).find((other) => controlKey(other) === focusKey);
    (focused.isConnected ? focused : same)?.focus({ preventScroll: true });
  }
  return true;
}

/** Replaces an element that has an id, such as a finding. @param {HTMLElement} element @param {string} html @returns {boolean} */
export function patchWhole(element, html) {
  const newer = parse(html).content.children[0];
  element.classList.remove("bad", "warn", "quiet");
  element.classList.add(...newer.classList);
  return patch(element, newer.innerHTML);
}
