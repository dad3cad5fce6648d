// Links to a finding, a thread, a file or some lines. They are followed without leaving the page.

import { announce, enqueue } from "./actions.js";
import { closest, find, findAll } from "./dom.js";
import { bringToTop, lastPlace, returnTo, savePlace, setCurrentHunk, trackPlace } from "./place.js";
import { request } from "./server.js";
import { ensureStep, fillAbove, loadSteps, scope, steps } from "./steps.js";

/**
 * Where a link leads. spot.go explains the fields.
 * @typedef {{scope: string, step: number, hunk: string, element: string, outside: boolean, note: string} & Lines} Spot
 * @typedef {{file: string, old: boolean, line: number, end: number}} Lines
 */

/** @param {Lines} lines @returns {URLSearchParams} */
export function queryFor(lines) {
  const query = new URLSearchParams({ file: lines.file, line: String(lines.line) });
  if (lines.end > lines.line) query.set("end", String(lines.end));
  if (lines.old) query.set("side", "old");
  return query;
}

/** @param {Element} hunk @param {Lines} lines @returns {HTMLElement[]} */
export function rowsOf(hunk, lines) {
  return findAll(".row", hunk).filter((row) => {
    const number = Number(lines.old ? row.dataset.old : row.dataset.new);
    return lines.line <= number && number <= lines.end;
  });
}

/** Highlights these elements, and no others. @param {HTMLElement[]} elements @returns {void} */
export function setHighlight(elements) {
  for (const lit of findAll(".lit")) lit.classList.remove("lit");
  for (const element of elements) element.classList.add("lit");
}

/** Opens whatever hides an element. @param {HTMLElement} element @returns {void} */
function openAncestors(element) {
  for (let parent = /** @type {HTMLElement | null} */ (element); parent; parent = parent.parentElement) {
    if (parent instanceof HTMLDetailsElement) parent.open = true;
    if (parent.matches(".hunk")) find(".fold", parent)?.setAttribute("aria-expanded", "true");
  }
}

/**
 * Shows lines that are in no hunk, above the element that they are for.
 * @param {Spot} spot @param {Element | null} before @returns {Promise<HTMLElement | null>}
 */
async function showExcerpt(spot, before) {
  try {
    const html = await request(`excerpt?${queryFor(spot)}`);
    if (before) before.insertAdjacentHTML("beforebegin", html);
    else steps.insertAdjacentHTML("afterbegin", html);
  } catch (error) {
    announce(/** @type {Error} */ (error).message);
  }
  return find("#excerpt");
}

/** Highlights again what the page's address names, if that is on the page. @returns {Promise<void>} */
export async function restoreHighlight() {
  await highlightIfLoaded(JSON.parse(await request(`locate${location.search}`)));
}

/** @param {Spot} spot @returns {Promise<void>} */
async function highlightIfLoaded(spot) {
  const selector = spot.hunk === "" ? '.step[data-index="0"]' : `[data-hunk="${spot.hunk}"]`;
  if (find(selector, steps)) await highlight(spot);
}

/**
 * Highlights a spot, whose step is on the page.
 * @param {Spot} spot @returns {Promise<HTMLElement[]>} what to scroll to, from top to bottom
 */
async function highlight(spot) {
  find("#excerpt")?.remove();
  const element = spot.element ? document.getElementById(spot.element) : null;
  const hunk = find(`[data-hunk="${spot.hunk}"]`, steps);
  // The reader may have expanded the hunk to these lines.
  /** @param {number} line */
  const isShown = (line) => hunk !== null && rowsOf(hunk, { ...spot, line, end: line }).length > 0;
  const isExpanded = isShown(spot.line) && isShown(spot.end);
  const code = spot.outside && !isExpanded ? await showExcerpt(spot, element ?? hunk) : hunk;
  const rows = code && spot.line > 0 ? rowsOf(code, spot) : [];
  const shown = element ? [...rows, element] : rows;
  setHighlight(shown);
  return shown.length > 0 || !hunk ? shown : [hunk];
}

/** @param {Spot} spot @returns {Promise<void>} */
async function reveal(spot) {
  if (spot.note) announce(spot.note);
  if (spot.note && !spot.file) return;
  await ensureStep(spot.step);
  // A finding or a thread may be newer than the steps that are on the page.
  if (spot.element && !document.getElementById(spot.element)) await loadSteps(`from=${spot.step}`);
  const shown = await highlight(spot);
  shown.forEach(openAncestors);
  const [first, last] = [shown[0], shown.at(-1)];
  if (!last) return;
  // Some lines above the spot stay in sight. If its lines are many, the finding or thread below them matters more.
  const room = innerHeight / 5;
  const height = last.getBoundingClientRect().top - first.getBoundingClientRect().top;
  const isTall = spot.element !== "" && height > innerHeight / 2;
  let margin = isTall ? 2 * room : room;
  if (first.matches(".hunk")) margin = 8;
  bringToTop(isTall ? last : first, margin);
  setCurrentHunk(find(`[data-hunk="${spot.hunk}"]`, steps));
}

/** @param {string} search the query of a link to the Changes tab @returns {Promise<void>} */
export async function followLink(search) {
  const query = new URLSearchParams(search);
  for (const [name, value] of new URLSearchParams(scope)) {
    if (!query.has(name)) query.set(name, value);
  }
  /** @type {Spot} */
  const spot = JSON.parse(await request(`locate?${query}`));
  savePlace();
  if (spot.scope !== scope) return location.assign(`changes?${query}`);
  history.pushState(null, "", `changes?${query}`);
  await reveal(spot);
  document.dispatchEvent(new Event("arrived"));
}

/** @typedef {import("./place.js").Place} Place */

/** Where the reader was, if this page is a return to it. @param {Spot | null} spot @returns {Place | null} */
function placeOnOpening(spot) {
  const { type } = /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]);
  if (type === "back_forward" && history.state) return history.state.place;
  const pointsSomewhere = spot !== null || new URLSearchParams(location.search).has("from");
  return type === "reload" || !pointsSomewhere ? lastPlace() : null;
}

/**
 * Goes to a place, or else to where the page's address points.
 * @param {Spot | null} spot @param {Place | null} place @returns {Promise<void>}
 */
async function arrive(spot, place) {
  if (place) await returnTo(place);
  else if (spot) await fillAbove();
  if (spot && !place) await reveal(spot);
  else if (spot) await highlightIfLoaded(spot);
  document.dispatchEvent(new Event("arrived"));
}

document.addEventListener("click", (event) => {
  const link = /** @type {HTMLAnchorElement | null} */ (closest(/** @type {Element} */ (event.target), "a[href^='changes?']"));
  const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey;
  if (!steps || !link || !isPlain || !/[?&](file|finding|thread|draft|comments)=/.test(link.search)) return;
  event.preventDefault();
  enqueue(() => followLink(link.search));
});

if (steps) {
  history.scrollRestoration = "manual";
  addEventListener("popstate", (event) => {
    // Read the place now. While this waits in the queue, the place that the reader is leaving may be saved over it.
    const place = event.state?.place ?? null;
    enqueue(async () => {
      setHighlight([]);
      if (!place) await returnTo(null);
      await arrive(JSON.parse(await request(`locate${location.search}`)), place);
    });
  });
  const spot = JSON.parse(steps.dataset.spot ?? "null");
  enqueue(() => arrive(spot, placeOnOpening(spot)).finally(trackPlace));
}
