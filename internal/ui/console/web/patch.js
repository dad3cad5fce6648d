// Replaces a part of the page with a newer one, and keeps what the person has typed, opened or focused in it.

import { find, findAll, parse } from "./dom.js";

/**
 * Identifies a form by its route and the markup of its inputs, which typing does not change.
 * @param {HTMLElement} form @returns {string}
 */
const formKey = (form) =>
  JSON.stringify([form.dataset.post, ...findAll("input", form).map((input) => input.outerHTML)]);

/** @param {HTMLElement} part @returns {HTMLElement[]} */
const formsWithFields = (part) => findAll("form", part).filter((form) => find("input:not([type=hidden])", form));

/**
 * Changes nothing, and returns false, while a remark is being written in the part.
 * @param {HTMLElement} part @param {string} html its new content @returns {boolean}
 */
export function patch(part, html) {
  if (find("textarea", part)) return false;
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const hadFocus = part !== focused && part.contains(focused);
  const opened = findAll("details", part).map((details) => details.hasAttribute("open"));
  const forms = new Map(formsWithFields(part).map((form) => [formKey(form), form]));

  part.innerHTML = html;

  findAll("details", part).forEach((details, i) => details.toggleAttribute("open", opened[i] ?? false));
  for (const form of formsWithFields(part)) form.replaceWith(forms.get(formKey(form)) ?? form);
  if (hadFocus) {
    const same = findAll("a, button, summary, select", part).find((other) => other.outerHTML === focused.outerHTML);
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
