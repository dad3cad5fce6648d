// The Changes tab: its steps, read marks and keys.

import { actions, announce, define, perform } from "./actions.js";
import { around, find, findAll, typing } from "./dom.js";
import { box } from "./send.js";
import { ask } from "./server.js";

/** @param {number} from @returns {Promise<string>} */
const stepsFrom = (from) => ask(`steps?from=${from}&${find("#steps")?.dataset.query}`);

/** @param {number} by @returns {Promise<void>} */
async function move(by) {
  const progress = find("#progress");
  if (!progress) return;
  if (typing()) return announce("Keep or cancel the remark that you are writing, before you move on.");
  /** @type {HTMLElement} */ (find("#steps")).innerHTML = await stepsFrom(Number(progress.dataset.from) + by);
  scrollTo(0, 0);
}

define({
  focus: async () => {
    if (!find("#steps")) return;
    await ask("mark", { set: "flags", id: "focus", on: find("#progress") ? "" : "1" });
    location.assign(`changes?${find("#steps")?.dataset.query}`);
  },
  back: () => move(-1),
  forward: () => move(1),
  advance: async () => {
    const progress = find("#progress");
    if (!progress) return;
    await ask("mark", [["set", "read"], ["on", "1"], ...findAll("[data-hunk]").map((hunk) => ["id", hunk.dataset.hunk ?? ""])]);
    await move(1);
    if (Number(progress.dataset.from) + 1 === Number(progress.dataset.total)) await actions.send(progress);
  },
  more: async (button) => {
    if (button.isConnected) button.outerHTML = await stepsFrom(Number(button.dataset.from));
  },
  gutter: (button) => { button.ariaPressed = String(around(button, ".hunk")?.classList.toggle("gutter")); },
});

// A thread is seen once it has been on screen, and more steps come as the end nears.
const onScreen = new IntersectionObserver((entries) => {
  for (const entry of entries.filter((each) => each.isIntersecting)) {
    const element = /** @type {HTMLElement} */ (entry.target);
    const comment = element.dataset.unseen;
    onScreen.unobserve(element);
    delete element.dataset.unseen;
    perform(() => (comment ? ask("mark", { set: "seen", on: "1", id: comment }) : actions.more(element)));
  }
});

/** @returns {void} */
function watch() {
  for (const element of findAll("[data-unseen], #more")) onScreen.observe(element);
}

document.addEventListener("change", (event) => {
  const mark = /** @type {HTMLInputElement} */ (event.target);
  const hunk = around(mark, ".hunk");
  if (!hunk || !("mark" in mark.dataset)) return;
  perform(async () => {
    await ask("mark", { set: "read", id: hunk.dataset.hunk ?? "", on: mark.checked ? "1" : "" });
    hunk.classList.toggle("read", mark.checked);
  });
});

document.addEventListener("toggle", (event) => {
  const details = /** @type {HTMLElement} */ (event.target);
  const path = details.dataset.load;
  delete details.dataset.load;
  if (path) perform(async () => details.insertAdjacentHTML("beforeend", await ask(path)));
}, true);

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return /** @type {HTMLFormElement | null} */ (around(target, ".composer"))?.requestSubmit();
  if (box.open || event.metaKey || event.ctrlKey !== event.altKey || target.matches("textarea, input:not([type=checkbox])")) return;
  const name = /** @type {Record<string, string>} */ ({ f: "focus", v: "advance", "[": "back", "]": "forward", s: "send" })[event.key];
  if (name) perform(() => actions[name](target));
});

document.addEventListener("copy", (event) => {
  if (findAll(".outline").some((outline) => getSelection()?.containsNode(outline, true))) event.preventDefault();
});

new MutationObserver(watch).observe(document.body, { childList: true, subtree: true });
watch();
