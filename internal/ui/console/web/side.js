// The list of findings, threads and files that stays beside the steps.

import { announce, defineActions, enqueue } from "./actions.js";
import { find, findAll } from "./dom.js";
import { followLink } from "./links.js";
import { currentHunk } from "./place.js";
import { request } from "./server.js";
import { scope, steps } from "./steps.js";

const side = /** @type {HTMLElement} */ (find("#side"));

/** @returns {HTMLInputElement} */
const filterField = () => /** @type {HTMLInputElement} */ (find("#filter"));

/** @param {string | undefined} file @returns {HTMLElement | undefined} */
const linkTo = (file) => findAll("[data-file]", side).find((link) => link.dataset.file === file);

/** @returns {Promise<void>} */
export async function fillSide() {
  const html = await request(`files?${scope}`);
  const field = find("#filter");
  const hadFocus = field === document.activeElement;
  side.innerHTML = html;
  // The reader may be typing there, and without the focus the next letters would act as keys.
  if (field) filterField().replaceWith(field);
  if (hadFocus) field?.focus({ preventScroll: true });
  filter();
  markFile(currentHunk());
  markLink();
}

/** @returns {void} */
function filter() {
  const words = filterField().value.toLowerCase().split(/\s+/);
  for (const folder of findAll("section", side)) {
    const links = findAll("a", folder);
    for (const link of links) link.hidden = !words.every((word) => link.dataset.file?.toLowerCase().includes(word));
    folder.hidden = links.every((link) => link.hidden);
  }
}

/** @param {HTMLElement | null} hunk @returns {void} */
function markFile(hunk) {
  find("#side-files [aria-current]")?.removeAttribute("aria-current");
  const link = linkTo(hunk?.dataset.file);
  link?.setAttribute("aria-current", "location");
  if (link) keepInSight(link);
}

/** Scrolls the part of the list that has a link, and never the page. @param {HTMLElement} link @returns {void} */
function keepInSight(link) {
  const list = /** @type {HTMLElement} */ (link.closest("details"));
  const [inner, outer] = [link.getBoundingClientRect(), list.getBoundingClientRect()];
  const underHeading = outer.top + inner.height * 2;
  if (inner.top < underHeading || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 2;
}

/** Marks the finding or the thread that the page's address names. @returns {void} */
function markLink() {
  const shown = new URLSearchParams(location.search);
  for (const link of findAll("#side-findings li a, #side-threads li a")) {
    const [[name, value]] = new URLSearchParams(/** @type {HTMLAnchorElement} */ (link).search);
    link.ariaCurrent = shown.get(name) === value ? "location" : null;
    if (link.ariaCurrent) keepInSight(link);
  }
}

/** @param {string | undefined} file @param {number} by how many more of its hunks are unread @returns {void} */
export function countUnread(file, by) {
  const link = linkTo(file);
  if (link) link.dataset.unread = String(Number(link.dataset.unread) + by);
}

/**
 * Follows the next or the previous link of one list, and wraps around at its ends.
 * @param {string} kind @param {number} by @returns {Promise<void>}
 */
async function cycleLinks(kind, by) {
  const links = /** @type {HTMLAnchorElement[]} */ (findAll(`#side-${kind} li a`));
  if (links.length === 0) return announce(`There are no ${kind} here.`);
  const at = links.findIndex((link) => link.ariaCurrent);
  const next = at < 0 ? Math.min(by, 0) : at + by;
  await followLink(links[(next + links.length) % links.length].search);
}

// On a wide screen the class hides the list, and on a narrow one it shows it.
const toggle = () => find("#workbench")?.classList.toggle("switched");
const isDrawer = () => getComputedStyle(side).position === "fixed";

defineActions({
  side: toggle,
  filter: () => {
    if (!side.checkVisibility()) toggle();
    find("#side-files")?.setAttribute("open", "");
    filterField().focus();
    filterField().select();
  },
  nextFinding: () => cycleLinks("findings", 1),
  previousFinding: () => cycleLinks("findings", -1),
  nextThread: () => cycleLinks("threads", 1),
  previousThread: () => cycleLinks("threads", -1),
});

if (steps) {
  enqueue(fillSide);
  side.addEventListener("input", filter);
  side.addEventListener("keydown", (event) => {
    if (event.target !== filterField() || (event.key !== "Enter" && event.key !== "Escape")) return;
    filterField().blur();
    if (event.key === "Enter") find("#side-files a:not([hidden])")?.click();
  });
  document.addEventListener("click", (event) => {
    const isOutside = !(/** @type {Element} */ (event.target).closest("#side, #side-switch"));
    if (isOutside && isDrawer() && side.checkVisibility()) toggle();
  });
  document.addEventListener("hunkchosen", (event) => markFile(/** @type {CustomEvent} */ (event).detail));
  document.addEventListener("arrived", () => {
    markLink();
    if (isDrawer() && side.checkVisibility()) toggle();
  });
  // A finding's content is replaced when it may have changed, as by a waiver.
  new MutationObserver((records) => {
    if (records.some((record) => /** @type {Element} */ (record.target).matches(".finding"))) enqueue(fillSide);
  }).observe(steps, { childList: true, subtree: true });
}
