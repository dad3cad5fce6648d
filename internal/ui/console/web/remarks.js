// Writing, editing and discarding drafts.

import { defineActions, enqueue } from "./actions.js";
import { cloneTemplate, closest, field, find, findAll } from "./dom.js";
import { queryFor, rowsOf, setHighlight } from "./links.js";
import { updatePage } from "./live.js";
import { currentHunk } from "./place.js";
import { request } from "./server.js";
import { scope } from "./steps.js";

/** @typedef {import("./links.js").Lines} Lines */

/**
 * @param {Element} after
 * @param {Record<string, string | undefined>} values of the form's fields
 * @param {string} where says what the remark is on
 * @param {HTMLElement} form
 * @returns {HTMLElement}
 */
function compose(after, values, where, form = cloneTemplate("#composer")) {
  for (const [name, value] of Object.entries(values)) field(form, name).value = value ?? "";
  /** @type {HTMLElement} */ (find(".where", form)).textContent = where && `On ${where}`;
  after.after(form);
  field(form, "body").focus();
  return form;
}

/** @param {Lines} lines @returns {Record<string, string>} */
function fieldsFor({ file, old, line, end }) {
  return { file, side: old ? "old" : "new", start: String(line), line: String(end) };
}

/** @param {Lines} lines @returns {string} */
function nameOf({ old, line, end }) {
  const name = line === end ? `line ${line}` : `lines ${line}-${end}`;
  return old ? `old ${name}` : name;
}

/**
 * The lines from one row of a hunk to another. They are old ones if either end was deleted, and neither was added.
 * @param {HTMLElement} from @param {HTMLElement} to @returns {Lines}
 */
function linesBetween(from, to) {
  const hunk = /** @type {HTMLElement} */ (closest(to, ".hunk"));
  const all = findAll(".row", hunk);
  const [first, last] = [all.indexOf(from), all.indexOf(to)].sort((a, b) => a - b);
  const old = [from, to].some((row) => row.matches(".del")) && ![from, to].some((row) => row.matches(".add"));
  const numbers = all.slice(first, last + 1).map((row) => Number(old ? row.dataset.old : row.dataset.new)).filter(Boolean);
  return { file: hunk.dataset.file ?? "", old, line: Math.min(...numbers), end: Math.max(...numbers) };
}

/**
 * The remark that was last begun on lines, and the row where its range starts.
 * @type {{form: HTMLElement, from: HTMLElement} | null}
 */
let begun = null;

/** @param {HTMLElement} from @param {HTMLElement} to @returns {void} */
function remarkOnRows(from, to) {
  const lines = linesBetween(from, to);
  const rows = rowsOf(/** @type {HTMLElement} */ (closest(to, ".hunk")), lines);
  const last = /** @type {HTMLElement} */ (rows.at(-1));
  // A remark moves with its range, and an empty one moves to wherever the reader presses next.
  const moves = begun?.form.isConnected && (begun.from === from || field(begun.form, "body").value === "");
  const reusedForm = moves ? begun?.form : undefined;
  const form = compose(closest(last, ".pair") ?? last, fieldsFor(lines), nameOf(lines), reusedForm);
  begun = { from, form };
  setHighlight(rows);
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
  const row = closest(/** @type {Element} */ (event.target), ".row");
  return row && rangeStart && closest(row, ".hunk") === closest(rangeStart, ".hunk") ? row : null;
}

document.addEventListener("mousedown", (event) => {
  const row = closest(/** @type {Element} */ (event.target), ".row > button")?.parentElement ?? null;
  const lengthens = row && event.shiftKey && begun?.form.isConnected && closest(begun.from, ".hunk") === closest(row, ".hunk");
  if (event.button !== 0) rangeStart = null;
  else if (lengthens && begun) rangeStart = begun.from;
  else rangeStart = row;
  if (rangeStart) event.preventDefault();
});

document.addEventListener("mouseover", (event) => {
  const row = rangeEnd(event);
  if (row && rangeStart) setHighlight(rowsOf(/** @type {HTMLElement} */ (closest(row, ".hunk")), linesBetween(rangeStart, row)));
});

document.addEventListener("mouseup", (event) => {
  const [from, to] = [rangeStart, rangeEnd(event)];
  rangeStart = null;
  if (from && to) enqueue(() => remarkOnRows(from, to));
});

/** Starts a remark from a finding, on those of its lines that its hunk shows. @param {HTMLElement} button @returns {void} */
function remarkOnFinding(button) {
  const mostLines = 200;
  const { file = "", body } = button.dataset;
  const finding = /** @type {HTMLElement} */ (closest(button, ".finding"));
  const line = Number(button.dataset.line ?? 0);
  const code = closest(finding, ".code");
  const end = Math.max(line, Number(button.dataset.end ?? 0));
  const hasOnlyOldLines = code !== null && !find("[data-new]", code);
  const wanted = { file, old: hasOnlyOldLines, line, end };
  const rows = code ? rowsOf(code, wanted).slice(0, mostLines) : [];
  const last = rows.at(-1);
  const lines = { ...wanted, end: last ? Number(wanted.old ? last.dataset.old : last.dataset.new) : line };
  if (line > 0) compose(finding, { ...fieldsFor(lines), body }, nameOf(lines));
  else compose(finding, { file, body }, file ? "the file" : "the whole change");
}

/** @param {HTMLElement} button @param {boolean} previewing @returns {Promise<void>} */
async function showPreview(button, previewing) {
  const form = /** @type {HTMLElement} */ (closest(button, "form"));
  const preview = /** @type {HTMLElement} */ (find(".prose", form));
  if (previewing) preview.innerHTML = await request("preview", { body: field(form, "body").value });
  preview.hidden = !previewing;
  field(form, "body").hidden = previewing;
  for (const tab of findAll("[aria-pressed]", form)) tab.ariaPressed = String(tab === button);
}

defineActions({
  remark: (button) => {
    // The mouse's own events have dealt with a line's number.
    if (!closest(button, ".row")) remarkOnFile(/** @type {HTMLElement} */ (closest(button, ".hunk")));
  },
  remarkHere: () => {
    const hunk = currentHunk();
    const rows = hunk ? findAll(".row.lit", hunk).filter((row) => !closest(row, "#excerpt")) : [];
    if (rows.length > 0) remarkOnRows(rows[0], rows[rows.length - 1]);
    else if (hunk) remarkOnFile(hunk);
  },
  seed: remarkOnFinding,
  reply: (button) => {
    const thread = closest(button, ".thread")?.dataset.thread;
    compose(/** @type {HTMLElement} */ (button.parentElement), { thread }, "");
  },
  edit: (button) => {
    const draft = /** @type {HTMLElement} */ (closest(button, ".draft"));
    compose(draft, { body: draft.dataset.body, replaces: draft.dataset.draft }, draft.dataset.where ?? "");
    draft.hidden = true;
  },
  cancel: (button) => {
    const form = /** @type {HTMLElement} */ (closest(button, "form"));
    if (field(form, "replaces").value) /** @type {HTMLElement} */ (form.previousElementSibling).hidden = false;
    form.remove();
  },
  discard: async (button) => {
    const id = closest(button, ".draft")?.dataset.draft ?? "";
    await request("discard", { id });
    for (const draft of findAll(`[data-draft="${id}"]`)) draft.remove();
    await updatePage();
  },
  write: (button) => showPreview(button, false),
  preview: (button) => showPreview(button, true),
});

// An agent's outline cannot be copied, because a person is to write the reply in their own words.
document.addEventListener("copy", (event) => {
  if (findAll(".outline").some((outline) => getSelection()?.containsNode(outline, true))) event.preventDefault();
});
