// The box from which drafts are sent.

import { define } from "./actions.js";
import { field, find } from "./dom.js";
import { ask } from "./server.js";

export const box = /** @type {HTMLDialogElement} */ (find("#box"));

define({
  close: () => box.close(),
  send: async () => {
    if (box.open) return;
    const summary = field(box, "summary")?.value ?? "";
    box.innerHTML = await ask("send");
    if (field(box, "summary")) field(box, "summary").value = summary;
    box.showModal();
  },
});
