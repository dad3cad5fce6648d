// The reader's place: the hunk that the keys act on. It survives a reload, and leaving the tab.

import { closest, find, findAll } from "./dom.js";
import { fillAbove, inFocusMode, loadSteps, scope, steps } from "./steps.js";

/**
 * @typedef {object} Place
 * @property {string} query asks for the hunk, or for the nearest one if it has changed
 * @property {string} hunk
 * @property {string} row a selector of the first row in sight, or ""
 * @property {number} top where that row, or else the hunk, is on screen
 */

/** @type {HTMLElement | null} */
let current = null;

// Where the page was when the hunk was chosen. Scrolling away from there chooses another.
let chosenAt = 0;

/** The height of the bars that stay at the top of the window. @returns {number} */
function barsHeight() {
  const bar = /** @type {HTMLElement} */ (find("#bar"));
  return parseFloat(getComputedStyle(bar).top) + bar.offsetHeight;
}

/** @param {HTMLElement[]} elements in the page's order @returns {HTMLElement | undefined} */
function firstInSight(elements) {
  const edge = barsHeight() + 12;
  return elements.find((element) => element.getBoundingClientRect().bottom > edge);
}

/** @param {HTMLElement | null} hunk @returns {void} */
export function setCurrentHunk(hunk) {
  chosenAt = scrollY;
  if (hunk === current) return;
  current?.classList.remove("current");
  current = hunk;
  current?.classList.add("current");
  document.dispatchEvent(new CustomEvent("hunkchosen", { detail: hunk }));
}

/** @returns {HTMLElement | null} */
export function currentHunk() {
  const box = current?.isConnected ? current.getBoundingClientRect() : null;
  const isInSight = box !== null && box.bottom > barsHeight() && box.top < innerHeight;
  const hasScrolled = Math.abs(scrollY - chosenAt) > 2;
  if (!isInSight || (hasScrolled && box.top > innerHeight / 2)) {
    const all = findAll(".step", steps);
    const hunks = findAll("[data-hunk]", firstInSight(all) ?? all.at(-1) ?? steps);
    setCurrentHunk(firstInSight(hunks) ?? hunks.at(-1) ?? null);
  }
  return current;
}

/** Scrolls an element to some way below the bars. @param {Element} element @param {number} below @returns {void} */
export function bringToTop(element, below) {
  scrollBy(0, element.getBoundingClientRect().top - barsHeight() - below);
}

/** @returns {Place | null} null at the very start */
export function currentPlace() {
  const hunk = currentHunk();
  if (!hunk) return null;
  const isAtStart = scrollY === 0 && closest(hunk, ".step")?.dataset.index === "0" && !inFocusMode();
  if (isAtStart) return null;
  const { hunk: id = "", file = "", line = "" } = hunk.dataset;
  const row = hunk.getBoundingClientRect().top < barsHeight() ? firstInSight(findAll(".row[data-new]", hunk)) : undefined;
  return {
    query: new URLSearchParams({ hunk: id, file, near: line }).toString(),
    hunk: id,
    row: row ? `.row[data-new="${row.dataset.new}"]` : "",
    top: (row ?? hunk).getBoundingClientRect().top,
  };
}

/** Scrolls to a place, and loads its steps if they are not there. @param {Place | null} place @returns {Promise<void>} */
export async function returnTo(place) {
  if (!place || !find(`[data-hunk="${place.hunk}"]`, steps)) await loadSteps(place?.query ?? "from=0");
  else await fillAbove();
  scrollToPlace(place);
}

/** @param {Place | null} place whose steps are on the page @returns {void} */
export function scrollToPlace(place) {
  const same = place && find(`[data-hunk="${place.hunk}"]`, steps);
  const file = new URLSearchParams(place?.query).get("file");
  const hunk = same ?? findAll("[data-hunk]", steps).find((each) => each.dataset.file === file) ?? null;
  const anchor = same && (place.row ? find(place.row, same) : same);
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - place.top);
  else if (hunk) bringToTop(hunk, 8);
  else scrollTo(0, 0);
  setCurrentHunk(hunk);
}

// The history's entry has the place for going back, and the session has it for a reload or a return from another tab.
const storageKey = `place?${scope}`;

/** @returns {void} */
export function savePlace() {
  const place = currentPlace();
  history.replaceState({ place }, "");
  sessionStorage.setItem(storageKey, JSON.stringify(place));
}

/** @returns {Place | null} */
export const lastPlace = () => JSON.parse(sessionStorage.getItem(storageKey) ?? "null");

/** Keeps the place from now on. @returns {void} */
export function trackPlace() {
  let timer = 0;
  const later = () => {
    clearTimeout(timer);
    timer = setTimeout(savePlace, 150);
  };
  addEventListener("scroll", later, { passive: true });
  document.addEventListener("hunkchosen", later);
  addEventListener("beforeunload", savePlace);
  steps.addEventListener("pointerdown", (event) => {
    const pressed = closest(/** @type {Element} */ (event.target), "[data-hunk]");
    setCurrentHunk(pressed ?? current);
  });
  currentHunk();
}
