// Short ways to find and copy the page's elements.

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement | null} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
export const findAll = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {Element} from @param {string} selector @returns {HTMLElement | null} */
export const around = (from, selector) => from.closest(selector);

/** @param {Element} form @param {string} name @returns {HTMLInputElement} */
export const field = (form, name) => /** @type {HTMLInputElement} */ (find(`[name=${name}]`, form));

/** @param {string} id @returns {HTMLElement} */
export const copyOf = (id) => /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (find(id)).content.children[0].cloneNode(true));

/** Whether the person has typed something that a reload would lose. @returns {boolean} */
export const typing = () => findAll("main textarea").some((area) => /** @type {HTMLTextAreaElement} */ (area).value.trim() !== "");
