// Loads the steps again, when the view is switched or they have new findings or threads, and keeps the reader's place.

import { enqueue } from "./actions.js";
import { closest, find, findAll } from "./dom.js";
import { restoreHighlight } from "./links.js";
import { currentPlace, scrollToPlace } from "./place.js";
import { fillSide } from "./side.js";
import { loadSteps, reopenGaps, steps } from "./steps.js";

/** @param {() => boolean} [isWanted] see loadSteps @returns {Promise<boolean>} whether they were drawn again */
export async function redraw(isWanted) {
  const place = currentPlace();
  const opened = findAll("details[id][open]", steps).map((details) => details.id);
  const collapsed = findAll('.fold[aria-expanded="false"]', steps).map((button) => closest(button, ".hunk")?.dataset.hunk);
  const wasLit = find(".lit", steps) !== null;

  const isReplaced = await loadSteps(place?.query ?? "from=0", isWanted);
  if (!isReplaced) return false;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const hunk of collapsed) find(`[data-hunk="${hunk}"] .fold`, steps)?.setAttribute("aria-expanded", "false");
  scrollToPlace(place);
  await reopenGaps();
  if (wasLit) await restoreHighlight();
  scrollToPlace(place);
  return true;
}

/** Whether a redraw would lose what the reader is typing or selecting. @returns {boolean} */
function isBusy() {
  const fields = /** @type {HTMLInputElement[]} */ (findAll("input:not([type])", steps));
  const isFilling = fields.some((field) => field.value !== "" || field === document.activeElement);
  return isFilling || find(".composer, .row:active", steps) !== null || getSelection()?.type === "Range";
}

// What a click asks for waits its turn behind a redraw, and needs the elements that were clicked to be still on the page.
let clicks = 0;
steps?.addEventListener("click", () => clicks++);

// The event has a digest of the findings and threads. It comes with every poll, so a busy reader gets the redraw later.
document.addEventListener("said", (event) => {
  const said = /** @type {CustomEvent<string>} */ (event).detail;
  if (!steps) return;
  const clicksBefore = clicks;
  const isUndisturbed = () => clicks === clicksBefore && !isBusy();
  enqueue(async () => {
    if (said === steps.dataset.said || !isUndisturbed()) return;
    const isRedrawn = await redraw(isUndisturbed);
    if (!isRedrawn) return;
    steps.dataset.said = said;
    await fillSide();
  });
});
