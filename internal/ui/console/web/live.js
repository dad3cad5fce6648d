// Asks for news, and never replaces anything that a person is reading or typing.

import { announce, define } from "./actions.js";
import { find, findAll } from "./dom.js";
import { ask } from "./server.js";

let lastComment = document.body.dataset.comment ?? "0";

/** @type {Map<string, string>} */
const shownParts = new Map();

/** @returns {Promise<void>} */
export async function news() {
  /** @type {{moved: boolean, notices: string[], comment: number, parts: Record<string, string>}} */
  const latest = JSON.parse(await ask(`news?comment=${lastComment}`));
  lastComment = String(latest.comment);
  /** @type {HTMLElement} */ (find("#moved")).hidden = !latest.moved;
  latest.notices.forEach(announce);
  for (const [id, html] of Object.entries(latest.parts)) {
    const part = find(`#${id}`);
    if (!part || shownParts.get(id) === html) continue;
    const hadFocus = part !== document.activeElement && part.contains(document.activeElement);
    const opened = findAll("details", part).map((details) => details.hasAttribute("open"));
    part.innerHTML = html;
    shownParts.set(id, html);
    findAll("details", part).forEach((details, i) => details.toggleAttribute("open", opened[i] ?? false));
    if (hadFocus) find("button, a", part)?.focus();
  }
}

/** @returns {Promise<void>} */
async function poll() {
  // Notices are given once, so a tab that nobody is looking at must not take them.
  if (!document.hidden) await news().catch(() => announce("The console does not answer, or the change has moved too far. Is lensgate serve still running?"));
  setTimeout(poll, find("#run .now") ? 400 : 1500);
}

define({
  refresh: async () => {
    await ask("refresh", {});
    location.reload();
  },
});

poll();
