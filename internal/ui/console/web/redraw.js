// Asks for the steps again, when the view is switched or more has been said of them, and leaves the reader as they were.

import { perform } from "./actions.js";
import { around, find, findAll } from "./dom.js";
import { relight } from "./links.js";
import { here, scrollToPlace } from "./place.js";
import { fillSide } from "./side.js";
import { load, reopenGaps, steps } from "./steps.js";

/** @returns {Promise<void>} */
export async function redraw() {
  const place = here();
  const opened = findAll("details[id][open]", steps).map((details) => details.id);
  const folded = findAll('.fold[aria-expanded="false"]', steps).map((button) => around(button, ".hunk")?.dataset.hunk);
  const wasLit = find(".lit", steps) !== null;

  await load(place?.query ?? "from=0");
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  for (const hunk of folded) find(`[data-hunk="${hunk}"] .fold`, steps)?.setAttribute("aria-expanded", "false");
  scrollToPlace(place);
  await reopenGaps();
  if (wasLit) await relight();
  scrollToPlace(place);
}

/** Whether a redraw would take something from the reader's hands. @returns {boolean} */
function isBusy() {
  const fields = /** @type {HTMLInputElement[]} */ (findAll("input:not([type])", steps));
  const isFilling = fields.some((field) => field.value !== "" || field === document.activeElement);
  return isFilling || find(".composer, .row:active", steps) !== null || getSelection()?.type === "Range";
}

// The news says this every few seconds, so a reader who is busy has it afterwards.
document.addEventListener("said", (event) => {
  const said = /** @type {CustomEvent<string>} */ (event).detail;
  if (!steps) return;
  perform(async () => {
    if (said === steps.dataset.said || isBusy()) return;
    steps.dataset.said = said;
    await redraw();
    await fillSide();
  });
});
