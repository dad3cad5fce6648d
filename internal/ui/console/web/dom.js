// Short ways to find and copy the page's elements.

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement | null} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
export const findAll = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {Element} from @param {string} selector @returns {HTMLElement | null} */
export const closest = (from, selector) => from.closest(selector);

/** @param {Element} form @param {string} name @returns {HTMLInputElement} */
export const field = (form, name) => /** @type {HTMLInputElement} */ (find(`[name=${name}]`, form));

/** Copies the element that a template holds. @param {string} selector of the template @returns {HTMLElement} */
export function cloneTemplate(selector) {
  const template = /** @type {HTMLTemplateElement} */ (find(selector));
  return /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
}

/** @param {string} html @returns {HTMLTemplateElement} */
export const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html });

/** Whether the person has typed something that a reload would lose. @returns {boolean} */
export function hasUnsavedText() {
  const areas = /** @type {HTMLTextAreaElement[]} */ (findAll("main textarea"));
  return areas.some((area) => area.value.trim() !== "");
}

/** @param {HTMLFormElement} form @returns {string[][]} */
export const fieldsOf = (form) => [...new FormData(form)].map(([name, value]) => [name, String(value)]);
