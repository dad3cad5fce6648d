// What buttons do. A button names its action in data-do, and each module defines its own actions.

import { cloneTemplate, closest, find, findAll } from "./dom.js";

/** @typedef {(button: HTMLElement) => unknown} Action */

/** @type {Record<string, Action>} */
export const actions = {
  reload: () => location.reload(),
  dismiss: (button) => button.parentElement?.remove(),
};

/** @param {Record<string, Action>} more @returns {void} */
export function defineActions(more) {
  Object.assign(actions, more);
}

/** @param {string} text @returns {void} */
export function announce(text) {
  if (findAll("#notices span").some((shown) => shown.textContent === text)) return;
  const notice = cloneTemplate("#notice");
  notice.children[0].textContent = text;
  find("#notices")?.append(notice);
}

// Each action waits for the one before it, so that quick keys lose no step.
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {() => unknown} action @returns {void} */
export function enqueue(action) {
  queue = queue.then(action).catch((error) => announce(error.message));
}

/** The buttons whose actions wait their turn. @type {Set<HTMLElement>} */
const waiting = new Set();

/** @param {HTMLElement} part @returns {boolean} whether an action still needs one of its buttons to be on the page */
export const hasWaitingButton = (part) => [...waiting].some((button) => part.contains(button));

document.addEventListener("click", (event) => {
  const button = closest(/** @type {Element} */ (event.target), "[data-do]");
  if (!button) return;
  waiting.add(button);
  enqueue(() => {
    waiting.delete(button);
    return actions[button.dataset.do ?? ""](button);
  });
});

// A double click on these counts once. Its second half would act again, or on what has slid under the mouse.
const actOnce = "form button:not([type=button]), [data-do=discard], [data-do=seed], [data-do=reply], [data-do=remark]";

document.addEventListener("click", (event) => {
  if (event.detail < 2 || !closest(/** @type {Element} */ (event.target), actOnce)) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
