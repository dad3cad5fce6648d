// Writing, editing and discarding drafts.

import { define, perform } from "./actions.js";
import { around, copyOf, field, find, findAll } from "./dom.js";
import { light, queryFor, rowsOf } from "./links.js";
import { news } from "./live.js";
import { currentHunk } from "./place.js";
import { ask } from "./server.js";
import { scope } from "./steps.js";

/** @typedef {import("./links.js").Lines} Lines */

/**
 * @param {Element} after
 * @param {Record<string, string | undefined>} values of the form's fields
 * @param {string} where says what the remark is on
 * @param {HTMLElement} form
 * @returns {HTMLElement}
 */
function compose(after, values, where, form = copyOf("#composer")) {
  for (const [name, value] of Object.entries(values)) field(form, name).value = value ?? "";
  /** @type {HTMLElement} */ (find(".where", form)).textContent = where && `On ${where}`;
  after.after(form);
  field(form, "body").focus();
  return form;
}

/** @param {Lines} lines @returns {Record<string, string>} */
const fieldsFor = (lines) => ({ file: lines.file, side: lines.old ? "old" : "new", start: String(lines.line), line: String(lines.end) });

/** @param {Lines} lines @returns {string} */
const nameOf = ({ old, line, end }) => `${old ? "old " : ""}${line === end ? `line ${line}` : `lines ${line}-${end}`}`;

/** The lines from one row of a hunk to another. They are old ones if either end was deleted, and neither was added.
 * @param {HTMLElement} from @param {HTMLElement} to @returns {Lines} */
function linesBetween(from, to) {
  const hunk = /** @type {HTMLElement} */ (around(to, ".hunk"));
  const all = findAll(".row", hunk);
  const [first, last] = [all.indexOf(from), all.indexOf(to)].sort((a, b) => a - b);
  const old = [from, to].some((row) => row.matches(".del")) && ![from, to].some((row) => row.matches(".add"));
  const numbers = all.slice(first, last + 1).map((row) => Number(old ? row.dataset.old : row.dataset.new)).filter(Boolean);
  return { file: hunk.dataset.file ?? "", old, line: Math.min(...numbers), end: Math.max(...numbers) };
}

/** The remark that was last begun on lines, and the row where its range starts. @type {{form: HTMLElement, from: HTMLElement} | null} */
let begun = null;

/** @param {HTMLElement} from @param {HTMLElement} to @returns {void} */
function remarkOnRows(from, to) {
  const lines = linesBetween(from, to);
  const rows = rowsOf(/** @type {HTMLElement} */ (around(to, ".hunk")), lines);
  const last = /** @type {HTMLElement} */ (rows.at(-1));
  // A remark moves with its range, and an empty one moves to wherever the reader presses next.
  const moves = begun?.form.isConnected && (begun.from === from || field(begun.form, "body").value === "");
  begun = { from, form: compose(around(last, ".pair") ?? last, fieldsFor(lines), nameOf(lines), moves ? begun?.form : undefined) };
  light(rows);
  history.replaceState(history.state, "", `changes?${[queryFor(lines), scope].filter(Boolean).join("&")}`);
}

/** @param {HTMLElement} hunk @returns {void} */
function remarkOnFile(hunk) {
  compose(/** @type {HTMLElement} */ (find(".reason", hunk) ?? find("header", hunk)), { file: hunk.dataset.file }, "the file");
}

/** The row whose number is being pressed, or with Shift the one where the last range began. @type {HTMLElement | null} */
let rangeStart = null;

/** @param {Event} event @returns {HTMLElement | null} the row of the event, if that is in the hunk of the range's start */
function rangeEnd(event) {
  const row = around(/** @type {Element} */ (event.target), ".row");
  return row && rangeStart && around(row, ".hunk") === around(rangeStart, ".hunk") ? row : null;
}

document.addEventListener("mousedown", (event) => {
  const row = around(/** @type {Element} */ (event.target), ".row > button")?.parentElement ?? null;
  const lengthens = row && event.shiftKey && begun?.form.isConnected && around(begun.from, ".hunk") === around(row, ".hunk");
  rangeStart = event.button !== 0 ? null : lengthens && begun ? begun.from : row;
  if (rangeStart) event.preventDefault();
});

document.addEventListener("mouseover", (event) => {
  const row = rangeEnd(event);
  if (row && rangeStart) light(rowsOf(/** @type {HTMLElement} */ (around(row, ".hunk")), linesBetween(rangeStart, row)));
});

document.addEventListener("mouseup", (event) => {
  const [from, to] = [rangeStart, rangeEnd(event)];
  rangeStart = null;
  if (from && to) perform(() => remarkOnRows(from, to));
});

/** Starts a remark from a finding, on those of its lines that its hunk shows. @param {HTMLElement} button @returns {void} */
function seed(button) {
  const mostLines = 200;
  const { file = "", body } = button.dataset;
  const finding = /** @type {HTMLElement} */ (around(button, ".finding"));
  const line = Number(button.dataset.line ?? 0);
  const code = around(finding, ".code");
  const wanted = { file, old: code !== null && !find("[data-new]", code), line, end: Math.max(line, Number(button.dataset.end ?? 0)) };
  const rows = code ? rowsOf(code, wanted).slice(0, mostLines) : [];
  const last = rows.at(-1);
  const lines = { ...wanted, end: last ? Number(wanted.old ? last.dataset.old : last.dataset.new) : line };
  if (line > 0) compose(finding, { ...fieldsFor(lines), body }, nameOf(lines));
  else compose(finding, { file, body }, file ? "the file" : "the whole change");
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
    // The mouse's own events have dealt with a line's number.
    if (!around(button, ".row")) remarkOnFile(/** @type {HTMLElement} */ (around(button, ".hunk")));
  },
  remarkHere: () => {
    const hunk = currentHunk();
    const rows = hunk ? findAll(".row.lit", hunk).filter((row) => !around(row, "#excerpt")) : [];
    if (rows.length > 0) remarkOnRows(rows[0], rows[rows.length - 1]);
    else if (hunk) remarkOnFile(hunk);
  },
  seed,
  reply: (button) => compose(/** @type {HTMLElement} */ (button.parentElement), { thread: around(button, ".thread")?.dataset.thread }, ""),
  edit: (button) => {
    const draft = /** @type {HTMLElement} */ (around(button, ".draft"));
    compose(draft, { body: draft.dataset.body, replaces: draft.dataset.draft }, draft.dataset.where ?? "");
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

// An outline is there to be put in one's own words.
document.addEventListener("copy", (event) => {
  if (findAll(".outline").some((outline) => getSelection()?.containsNode(outline, true))) event.preventDefault();
});
