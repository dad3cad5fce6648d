// The Changes tab: moving through its steps, read marks, and the ways to view them.

import { actions, defineActions, enqueue } from "./actions.js";
import { closest, find, findAll } from "./dom.js";
import "./keys.js";
import { bringToTop, currentHunk, savePlace, setCurrentHunk } from "./place.js";
import { redraw } from "./redraw.js";
import { request } from "./server.js";
import { countUnread } from "./side.js";
import { ensureStep, expand, inFocusMode, requireNoTyping, scope, steps } from "./steps.js";

/** @returns {HTMLElement | null} */
const currentStep = () => currentHunk()?.closest(".step") ?? null;

/** @param {number} by @returns {Promise<boolean>} whether there is such a step */
async function moveStep(by) {
  const step = await ensureStep(Number(currentStep()?.dataset.index ?? 0) + by);
  if (!step) return false;
  if (inFocusMode()) scrollTo(0, 0);
  else bringToTop(step, 8);
  setCurrentHunk(find("[data-hunk]", step));
  return true;
}

/** @param {number} by @returns {Promise<void>} */
async function moveHunk(by) {
  const [hunk, step] = [currentHunk(), currentStep()];
  if (!hunk || !step) return;
  const siblings = findAll("[data-hunk]", step);
  let next = /** @type {HTMLElement | undefined} */ (siblings[siblings.indexOf(hunk) + by]);
  if (!next) {
    const neighbour = await ensureStep(Number(step.dataset.index) + by);
    // Going on leads to the next step's first hunk, and going back to the last hunk of the step before.
    next = neighbour ? findAll("[data-hunk]", neighbour).at(by > 0 ? 0 : -1) : hunk;
  }
  if (next) bringToTop(next, 8);
  setCurrentHunk(next ?? null);
}

/** @param {HTMLElement[]} hunks @param {boolean} isRead @returns {Promise<void>} */
async function markRead(hunks, isRead) {
  const changing = hunks.filter((hunk) => hunk.classList.contains("read") !== isRead);
  try {
    const ids = changing.map((hunk) => ["id", hunk.dataset.hunk ?? ""]);
    await request("mark", [["set", "read"], ["on", isRead ? "1" : ""], ...ids]);
    for (const hunk of changing) {
      hunk.classList.toggle("read", isRead);
      countUnread(hunk.dataset.file, isRead ? -1 : 1);
    }
    countRead(isRead ? changing.length : -changing.length);
  } finally {
    for (const hunk of hunks) {
      const checkbox = /** @type {HTMLInputElement} */ (find("[data-mark]", hunk));
      checkbox.checked = hunk.classList.contains("read");
    }
  }
}

/** @param {number} by @returns {void} */
function countRead(by) {
  const count = find("#tally b, #progress b");
  const bar = /** @type {HTMLProgressElement} */ (find("#tally progress, #progress progress"));
  if (!count) return;
  bar.value += by;
  count.textContent = String(bar.value);
}

/** Turns the flag that a button of the bar shows on or off. @param {string} name @returns {Promise<void>} */
async function toggleFlag(name) {
  requireNoTyping();
  const button = /** @type {HTMLElement} */ (find(`#bar [data-do=${name}]`));
  const isOn = button.ariaPressed !== "true";
  await request("mark", { set: "flags", id: name, on: isOn ? "1" : "" });
  button.ariaPressed = String(isOn);
}

defineActions({
  focus: async () => {
    await toggleFlag("focus");
    history.replaceState(null, "", `changes?${scope}`);
    savePlace();
    location.reload();
  },
  split: async () => {
    await toggleFlag("split");
    await redraw();
  },
  back: () => moveStep(-1),
  forward: () => moveStep(1),
  previousHunk: () => moveHunk(-1),
  nextHunk: () => moveHunk(1),
  advance: async (button) => {
    const step = currentStep();
    if (!step) return;
    await markRead(findAll("[data-hunk]", step), true);
    if (!(await moveStep(1))) actions.send(button);
  },
  unread: () => markRead(findAll("[data-hunk]", currentStep() ?? steps), false),
  surroundings: async () => {
    for (const button of findAll(".gap > :first-child", currentHunk() ?? steps)) await expand(button);
  },
  fold: (button) => {
    button.ariaExpanded = String(button.ariaExpanded !== "true");
    button.scrollIntoView({ block: "nearest" });
  },
  gutter: (button) => {
    const isShown = closest(button, ".hunk")?.classList.toggle("gutter");
    button.ariaPressed = String(isShown);
  },
  help: () => {
    const help = /** @type {HTMLDialogElement} */ (find("#help"));
    if (help.open) help.close();
    else help.showModal();
  },
});

steps?.addEventListener("change", (event) => {
  const box = /** @type {HTMLInputElement} */ (event.target);
  const [hunk, isRead] = [closest(box, ".hunk"), box.checked];
  if (hunk && "mark" in box.dataset) enqueue(() => markRead([hunk], isRead));
});

// A selection in a split hunk stays on the side where it began.
steps?.addEventListener("mousedown", (event) => {
  const row = closest(/** @type {Element} */ (event.target), ".pair > .row");
  const side = row?.nextElementSibling ? "old" : "new";
  steps.dataset.selecting = row ? side : "";
});

// The bar and the list stick below the page's own header, whose height depends on the window.
if (steps) {
  const header = /** @type {HTMLElement} */ (find(".top"));
  const measure = () => {
    const height = getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0;
    document.documentElement.style.setProperty("--header", `${height}px`);
  };
  new ResizeObserver(measure).observe(header);
  measure();
}
