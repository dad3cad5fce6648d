// The box from which drafts are sent. Whatever waits for the forge does so outside the
// queue of actions, so that a forge that hangs holds up no key.

import { announce, defineActions } from "./actions.js";
import { cloneTemplate, closest, fieldsOf, find, findAll } from "./dom.js";
import { updatePage } from "./live.js";
import { request } from "./server.js";

const box = /** @type {HTMLDialogElement} */ (find("#box"));

/** The latest request to save the verdict and the summary. Every later request waits for it. @type {Promise<unknown>} */
let saving = Promise.resolve();

/** Set while drafts are on their way. The box then keeps what it shows, open or closed. */
let isSending = false;

/** Counts the box's openings, so that a late answer does not fill a later one. */
let opening = 0;

/**
 * The latest request for the list of what there is to send. The next waits for it, since a browser has only a few
 * connections to the console, and a forge that hangs would have each opening take one.
 * @type {Promise<unknown>}
 */
let listing = Promise.resolve();

/** @param {string} html @returns {void} */
function show(html) {
  box.innerHTML = html;
  if (box.open) find("[autofocus]", box)?.focus({ preventScroll: true });
}

/** @param {string} message @returns {void} */
function showError(message) {
  const line = find(".error", box);
  if (!box.open || !line) return announce(message);
  line.textContent = message;
  line.hidden = false;
}

/** Takes from the page the drafts that are no longer kept. @param {string[]} kept @returns {void} */
function removeDraftsExcept(kept) {
  const gone = findAll("main [data-draft]").filter((draft) => !kept.includes(draft.dataset.draft ?? ""));
  for (const draft of gone) draft.remove();
}

/** @returns {string[]} */
const listedDrafts = () => findAll("[data-draft]", box).map((draft) => draft.dataset.draft ?? "");

/** @returns {Promise<void>} */
async function open() {
  if (box.open) return;
  opening++;
  const thisOpening = opening;
  if (!isSending) box.replaceChildren(cloneTemplate("#asking"));
  box.showModal();
  if (isSending) return;
  const isWanted = () => box.open && thisOpening === opening;
  await Promise.allSettled([saving, listing]);
  if (!isWanted()) return;
  const answer = request("send");
  listing = answer;
  const html = await answer;
  if (!isWanted()) return;
  show(html);
  removeDraftsExcept(listedDrafts());
}

/** @param {HTMLFormElement} form @returns {Promise<void>} */
async function send(form) {
  const fields = fieldsOf(form);
  const submitted = listedDrafts();
  isSending = true;
  for (const control of findAll("textarea, input, button:not([data-do=close])", form)) control.toggleAttribute("disabled", true);
  /** @type {HTMLElement} */ (find(".main", form)).textContent = "Sending…";
  /** @type {HTMLElement} */ (find(".error", form)).hidden = true;
  try {
    await saving;
    show(await request("send", fields));
    if (!box.open) announce(find(".banner", box)?.textContent ?? "");
    dropSent(submitted, []);
  } catch (error) {
    await showFailure(submitted, /** @type {Error} */ (error).message);
  } finally {
    isSending = false;
    if (!box.open) box.replaceChildren();
    updatePage();
  }
}

/**
 * Says what went wrong, and lists what is left to send.
 * @param {string[]} submitted @param {string} message @returns {Promise<void>}
 */
async function showFailure(submitted, message) {
  showError(message);
  show(await request("send"));
  showError(message);
  dropSent(submitted, listedDrafts());
}

/** @param {string[]} submitted @param {string[]} left @returns {void} */
function dropSent(submitted, left) {
  for (const id of submitted.filter((each) => !left.includes(each))) find(`main [data-draft="${id}"]`)?.remove();
}

defineActions({
  send: () => void open().catch((error) => {
    box.close();
    announce(error.message);
  }),
  close: () => box.close(),
});

box.addEventListener("submit", (event) => {
  event.preventDefault();
  event.stopPropagation();
  if (!isSending) send(/** @type {HTMLFormElement} */ (event.target)).catch((error) => announce(error.message));
});

box.addEventListener("click", (event) => {
  if (closest(/** @type {Element} */ (event.target), "a[href^='changes?']")) box.close();
});

box.addEventListener("input", () => {
  const fields = fieldsOf(/** @type {HTMLFormElement} */ (find("form", box)));
  saving = saving.then(() => request("cover", fields)).catch((error) => showError(error.message));
});

box.addEventListener("close", () => {
  if (!isSending && !box.open) box.replaceChildren();
});
