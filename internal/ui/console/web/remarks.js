// Writing, editing and discarding drafts.

import { define } from "./actions.js";
import { around, copyOf, field, find, findAll } from "./dom.js";
import { news } from "./live.js";
import { ask } from "./server.js";

/** @param {Element} after @param {{file?: string, line?: string, thread?: string, body?: string, replaces?: string}} values @returns {void} */
function compose(after, values) {
  const form = copyOf("#composer");
  for (const [name, value] of Object.entries(values)) field(form, name).value = name !== "body" && value === "0" ? "" : (value ?? "");
  /** @type {HTMLElement} */ (field(form, "line").parentElement).hidden = !values.file || Number(values.thread) > 0;
  after.after(form);
  field(form, "body").focus();
}

/** @param {HTMLElement} button @param {boolean} previewing @returns {Promise<void>} */
async function showPreview(button, previewing) {
  const form = /** @type {HTMLElement} */ (around(button, "form"));
  const preview = /** @type {HTMLElement} */ (find(".prose", form));
  if (previewing) preview.innerHTML = await ask("preview", { body: field(form, "body").value });
  preview.hidden = !previewing;
  field(form, "body").hidden = previewing;
  for (const tab of findAll("[aria-pressed]", form)) tab.ariaPressed = String(tab === button);
}

define({
  remark: (button) => {
    const row = around(button, ".row");
    compose(row ?? /** @type {HTMLElement} */ (around(button, "header")), { file: around(button, ".hunk")?.dataset.file, line: row ? (button.textContent ?? "") : "" });
  },
  seed: (button) => compose(/** @type {HTMLElement} */ (around(button, ".finding")), { file: button.dataset.file, line: button.dataset.line, body: button.dataset.body }),
  reply: (button) => compose(/** @type {HTMLElement} */ (button.parentElement), { thread: around(button, ".thread")?.dataset.thread }),
  edit: (button) => {
    const draft = /** @type {HTMLElement} */ (around(button, ".draft"));
    const { file, line, reply, body } = draft.dataset;
    compose(draft, { file, line, body, thread: reply, replaces: draft.dataset.draft });
    draft.hidden = true;
  },
  cancel: (button) => {
    const form = /** @type {HTMLElement} */ (around(button, "form"));
    if (field(form, "replaces").value) /** @type {HTMLElement} */ (form.previousElementSibling).hidden = false;
    form.remove();
  },
  discard: async (button) => {
    const id = around(button, ".draft")?.dataset.draft ?? "";
    await ask("discard", { id });
    for (const draft of findAll(`[data-draft="${id}"]`)) draft.remove();
    await news();
  },
  write: (button) => showPreview(button, false),
  preview: (button) => showPreview(button, true),
});
