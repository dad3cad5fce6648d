// Keeps the page up to date by polling for news: the parts that have changed.
// The gate and the tabs follow the change as it moves. A page of changes keeps its diff, and offers a refresh.

import { announce, defineActions, enqueue } from "./actions.js";
import { find, findAll, parse } from "./dom.js";
import { patch, patchWhole } from "./patch.js";
import { request } from "./server.js";

/**
 * @typedef {object} News
 * @property {boolean} moved
 * @property {string[]} notices
 * @property {number} comment
 * @property {string} revision
 * @property {string} review
 * @property {string} said
 * @property {Record<string, string>} parts
 * @property {Record<string, string> | null} findings
 */

const page = document.body.dataset;

/**
 * The markup that each part was last given. Those named here start with what the page was served with.
 * @type {WeakMap<HTMLElement, string>}
 */
let shownParts = new WeakMap(findAll("#choices, #run, #tests, #reading, #drafts").map((part) => [part, part.innerHTML]));

/** @param {string} id @param {string} sent its content @returns {boolean} whether the part is now up to date */
function showPart(id, sent) {
  const part = document.getElementById(id);
  const html = parse(sent).innerHTML;
  if (!part || shownParts.get(part) === html) return true;
  if (!patch(part, html)) return false;
  shownParts.set(part, html);
  return true;
}

/** @returns {Promise<void>} */
async function fetchNews() {
  const round = new URLSearchParams(location.search).get("id") ?? "";
  const query = new URLSearchParams({
    tab: page.tab ?? "",
    revision: page.revision ?? "",
    comment: page.comment ?? "0",
    id: round,
  });
  /** @type {News} */
  const latest = JSON.parse(await request(`news?${query}`));
  /** @type {HTMLElement} */ (find("#silent")).hidden = true;
  page.comment = String(latest.comment);
  /** @type {HTMLElement} */ (find("#moved")).hidden = !latest.moved;
  latest.notices.forEach(announce);

  // The body has parts of its own, which come after it.
  const { body, ...parts } = latest.parts;
  let isUpToDate = body === undefined || showPart("body", body);
  for (const [id, html] of Object.entries(parts)) isUpToDate = showPart(id, html) && isUpToDate;
  for (const [id, html] of Object.entries(latest.findings ?? {})) {
    const finding = document.getElementById(id);
    if (finding) isUpToDate = patchWhole(finding, html) && isUpToDate;
  }
  if (isUpToDate) page.revision = latest.revision;
  if (page.version && latest.review !== page.review) announce("A review has ended.");
  if (!latest.moved) document.dispatchEvent(new CustomEvent("said", { detail: latest.said }));
  page.review = latest.review;
}

/**
 * Takes the gate off a page that can no longer be kept up to date. The next news puts it back.
 * @param {Error} error @returns {void}
 */
function showOutOfDate(error) {
  const why = error instanceof TypeError ? "The console does not answer. Is lensgate serve still running?" : error.message;
  const warning = /** @type {HTMLElement} */ (find("#silent"));
  warning.hidden = false;
  warning.textContent = `This page may be out of date. ${why}`;
  const chip = /** @type {HTMLElement} */ (find("#state .chip"));
  chip.className = "chip warn";
  chip.textContent = "Gate unknown";
  find("#gate")?.remove();
  page.revision = "";
  shownParts = new WeakMap();
}

/** @type {Promise<void>} */
let asking = Promise.resolve();

/** Asks in turn, so that an older answer never replaces a newer. It never fails. @returns {Promise<void>} */
export function updatePage() {
  asking = asking.then(fetchNews).catch(showOutOfDate);
  return asking;
}

/** @returns {Promise<void>} */
async function poll() {
  // Notices are given once, so a tab that nobody is looking at must not take them.
  if (!document.hidden) await updatePage();
  setTimeout(poll, find("#run .running") ? 400 : 1500);
}

defineActions({
  refresh: async () => {
    await request("refresh", {});
    location.reload();
  },
});

document.addEventListener("change", (event) => {
  const select = /** @type {HTMLSelectElement} */ (event.target);
  if (select.id !== "choice") return;
  enqueue(async () => {
    try {
      await request("show", { choice: select.value });
    } catch (error) {
      select.selectedIndex = [...select.options].findIndex((option) => option.defaultSelected);
      throw error;
    }
    if (page.version) location.assign("changes");
    else updatePage();
  });
});

// A hidden tab has not kept up, and its timers are slowed.
document.addEventListener("visibilitychange", () => { if (!document.hidden) updatePage(); });

poll();
