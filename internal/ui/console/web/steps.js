// The steps that are on the page. They are a run of those in scope, which grows at either end as the reader scrolls.

import { defineActions, enqueue } from "./actions.js";
import { find, findAll, hasUnsavedText } from "./dom.js";
import { request } from "./server.js";

/** It is null on the other tabs. */
export const steps = /** @type {HTMLElement} */ (find("#steps"));

/** The query that names what is in scope. */
export const scope = steps?.dataset.query ?? "";

/** @returns {boolean} */
export const inFocusMode = () => find("#progress") !== null;

/** @returns {void} */
export function requireNoTyping() {
  if (hasUnsavedText()) throw new Error("Keep or cancel the remark that you are writing, before you move on.");
}

/**
 * Replaces the steps with those that a query asks for.
 * @param {string} query
 * @param {() => boolean} isWanted is asked once they have come
 * @returns {Promise<boolean>} whether they were replaced
 */
export async function loadSteps(query, isWanted = () => true) {
  requireNoTyping();
  const html = await request(`steps?${query}&${scope}`);
  if (!isWanted()) return false;
  requireNoTyping();
  steps.innerHTML = html;
  await fillAbove();
  return true;
}

/** Loads the steps before the first on the page, so that there is something to see above it. @returns {Promise<void>} */
export const fillAbove = () => loadEarlier(find("#earlier"));

/** @param {number} index @returns {HTMLElement | null} */
const stepAt = (index) => find(`.step[data-index="${index}"]`, steps);

/**
 * Brings the step with some index onto the page, if there is one.
 * @param {number} index @returns {Promise<HTMLElement | null>}
 */
export async function ensureStep(index) {
  if (stepAt(index) || index < 0 || index >= Number(steps.dataset.total)) return stepAt(index);
  if (!inFocusMode() && stepAt(index - 1)) await loadLater(find("#more"));
  else if (!inFocusMode() && stepAt(index + 1)) await loadEarlier(find("#earlier"));
  else await loadSteps(`from=${index}`);
  return stepAt(index);
}

/** @param {HTMLElement | null} button @returns {Promise<void>} */
async function loadLater(button) {
  if (!button?.isConnected) return;
  const html = await request(`steps?from=${button.dataset.from}&way=down&${scope}`);
  // The browser has measured these by now, and need not lay them out again while they are out of sight.
  for (const step of findAll(".step", steps)) step.classList.add("measured");
  button.outerHTML = html;
}

/** @param {HTMLElement | null} button @returns {Promise<void>} */
async function loadEarlier(button) {
  if (!button?.isConnected) return;
  const html = await request(`steps?from=${button.dataset.from}&way=up&${scope}`);
  keepStill(/** @type {Element} */ (button.nextElementSibling), () => {
    button.outerHTML = html;
  });
}

/**
 * Changes what is above an element, which stays where it is on screen.
 * @param {Element} element @param {() => unknown} change @returns {void}
 */
function keepStill(element, change) {
  const before = element.getBoundingClientRect().top;
  change();
  scrollBy(0, element.getBoundingClientRect().top - before);
}

/** The gaps that the reader has opened, by their queries, with whether that was all the way. @type {Map<string, string>} */
const openedGaps = new Map();

/** @param {HTMLElement} gap @param {string} all @returns {Promise<void>} */
async function openGap(gap, all) {
  if (gap.isConnected) gap.outerHTML = await request(`context?${gap.dataset.query}&all=${all}`);
}

/** @param {HTMLElement} button @returns {Promise<void>} */
export async function expand(button) {
  const gap = /** @type {HTMLElement} */ (button.parentElement);
  const all = button.dataset.all ?? "";
  await openGap(gap, all);
  openedGaps.set(gap.dataset.query ?? "", all);
}

/** Opens those gaps again, once the steps have been replaced. @returns {Promise<void>} */
export async function reopenGaps() {
  for (const [query, all] of openedGaps) {
    const gap = findAll(".gap", steps).find((each) => each.dataset.query === query);
    if (gap) await openGap(gap, all);
  }
}

/** @param {HTMLElement} thread @param {string} comment the id of its last @returns {Promise<void>} */
async function markSeen(thread, comment) {
  await request("mark", { set: "seen", on: "1", id: comment });
  find(`#side a[href^="changes?thread=${thread.dataset.thread}&"] .new`)?.remove();
}

// A thread is seen once it has been on screen, and more steps come as either end comes into view.
const onScreen = new IntersectionObserver((entries) => {
  for (const entry of entries.filter((each) => each.isIntersecting)) {
    const element = /** @type {HTMLElement} */ (entry.target);
    const comment = element.dataset.unseen;
    onScreen.unobserve(element);
    delete element.dataset.unseen;
    if (comment) enqueue(() => markSeen(element, comment));
    else enqueue(() => (element.id === "more" ? loadLater(element) : loadEarlier(element)));
  }
});

/** @returns {void} */
function watch() {
  for (const element of findAll("[data-unseen], #more, #earlier")) onScreen.observe(element);
}

defineActions({ more: loadLater, earlier: loadEarlier, expand });

if (steps) {
  new MutationObserver(watch).observe(steps, { childList: true });
  watch();
}
