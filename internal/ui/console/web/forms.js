// Forms are posted without leaving the page. A form names its route in data-post.

import { announce, perform } from "./actions.js";
import { find, typing } from "./dom.js";
import { news } from "./live.js";
import { ask } from "./server.js";

/** @param {HTMLFormElement} form @returns {Promise<void>} */
async function submit(form) {
  if (!form.isConnected) return; // it was sent by the click before
  find(".error", form)?.remove();
  try {
    const answer = await ask(form.dataset.post ?? "", [...new FormData(form)].map(([name, value]) => [name, String(value)]));
    if (form.dataset.then === "replace") form.outerHTML = answer;
    if (form.dataset.then === "announce") announce(JSON.parse(answer));
  } catch (error) {
    const message = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: /** @type {Error} */ (error).message });
    form.append(message);
  }
  news();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  perform(() => submit(/** @type {HTMLFormElement} */ (event.target)));
});

addEventListener("beforeunload", (event) => { if (typing()) event.preventDefault(); });
