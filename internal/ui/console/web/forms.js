// Forms are posted without leaving the page. A form names its route in data-post.

import { announce, enqueue } from "./actions.js";
import { fieldsOf, find, hasUnsavedText } from "./dom.js";
import { updatePage } from "./live.js";
import { request } from "./server.js";

/** The forms that are being sent, or wait their turn. A second click on one is ignored. @type {Set<HTMLFormElement>} */
const pending = new Set();

/** @param {HTMLFormElement} form @param {string} text @returns {void} */
function showError(form, text) {
  // News may have replaced the form since it was submitted.
  if (!form.isConnected) return announce(text);
  const message = document.createElement("p");
  message.className = "error";
  message.role = "alert";
  message.textContent = text;
  form.append(message);
}

/** @param {HTMLFormElement} form @returns {Promise<void>} */
async function submit(form) {
  find(".error", form)?.remove();
  try {
    const answer = await request(form.dataset.post ?? "", fieldsOf(form));
    if (form.dataset.then === "replace") form.outerHTML = answer;
    if (form.dataset.then === "announce") announce(JSON.parse(answer));
  } catch (error) {
    showError(form, /** @type {Error} */ (error).message);
  }
  pending.delete(form);
  updatePage();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (pending.has(form)) return;
  pending.add(form);
  enqueue(() => submit(form));
});

addEventListener("beforeunload", (event) => { if (hasUnsavedText()) event.preventDefault(); });
