// Forms are posted without leaving the page. A form names its route in data-post.

import { announce, enqueue } from "./actions.js";
import { fieldsOf, find, hasUnsavedText } from "./dom.js";
import { updatePage } from "./live.js";
import { request } from "./server.js";

/** @param {HTMLFormElement} form @returns {Promise<void>} */
async function submit(form) {
  if (!form.isConnected) return; // An earlier click has sent it already.
  find(".error", form)?.remove();
  try {
    const answer = await request(form.dataset.post ?? "", fieldsOf(form));
    if (form.dataset.then === "replace") form.outerHTML = answer;
    if (form.dataset.then === "announce") announce(JSON.parse(answer));
  } catch (error) {
    const message = document.createElement("p");
    message.className = "error";
    message.role = "alert";
    message.textContent = /** @type {Error} */ (error).message;
    form.append(message);
  }
  updatePage();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(() => submit(/** @type {HTMLFormElement} */ (event.target)));
});

addEventListener("beforeunload", (event) => { if (hasUnsavedText()) event.preventDefault(); });
