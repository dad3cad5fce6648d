// The console's pages are rendered by the server. This sends forms, walks the steps
// and asks for news. It never replaces anything that a person is reading or typing.

/** @typedef {Record<string, string> | string[][] | URLSearchParams} Fields */

const version = document.body.dataset.version ?? "";
let lastComment = document.body.dataset.comment ?? "0";

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement | null} */
const find = (selector, within = document) => within.querySelector(selector);

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
const findAll = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {Element} from @param {string} selector @returns {HTMLElement | null} */
const around = (from, selector) => from.closest(selector);

/** @param {Element} form @param {string} name @returns {HTMLInputElement} */
const field = (form, name) => /** @type {HTMLInputElement} */ (find(`[name=${name}]`, form));

/** @param {string} id @returns {HTMLElement} */
const copyOf = (id) => /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (find(id)).content.children[0].cloneNode(true));

const box = /** @type {HTMLDialogElement} */ (find("#box"));

/** @param {string} path @param {Fields} [fields] to post @returns {Promise<string>} */
async function ask(path, fields) {
  const address = new URL(path, location.href);
  address.searchParams.set("v", version);
  const response = await fetch(address, fields && { method: "POST", body: new URLSearchParams(fields) });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

/** @param {string} text @returns {void} */
function announce(text) {
  if (findAll("#notices span").some((shown) => shown.textContent === text)) return;
  const notice = copyOf("#notice");
  notice.children[0].textContent = text;
  find("#notices")?.append(notice);
}

/** @returns {boolean} */
const typing = () => findAll("textarea").some((area) => /** @type {HTMLTextAreaElement} */ (area).value.trim() !== "");

// Each action waits for the one before it, so that quick keys lose no step.
let queue = Promise.resolve();

/** @param {() => unknown} action @returns {void} */
function perform(action) {
  queue = queue.then(action).then(watch, (error) => announce(error.message));
}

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

/** @type {Record<string, (button: HTMLElement) => unknown>} */
const actions = {
  refresh: async () => { await ask("refresh", {}); location.reload(); },
  reload: () => location.reload(),
  dismiss: (button) => button.parentElement?.remove(),
  close: () => box.close(),
  send: async () => {
    if (box.open) return;
    const summary = field(box, "summary")?.value ?? "";
    box.innerHTML = await ask("send");
    if (field(box, "summary")) field(box, "summary").value = summary;
    box.showModal();
  },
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
};

/** @param {HTMLFormElement} form @returns {Promise<void>} */
async function submit(form) {
  if (!form.isConnected) return; // it was sent by the click before
  find(".error", form)?.remove();
  try {
    const answer = await ask(form.dataset.post ?? "", [...new FormData(form)].map(([name, value]) => [name, String(value)]));
    if (form.dataset.then === "replace") form.outerHTML = answer;
  } catch (error) {
    const message = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: /** @type {Error} */ (error).message });
    form.append(message);
  }
  await news();
}

/** @type {Map<string, string>} */
const shownParts = new Map();

/** @returns {Promise<void>} */
async function news() {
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

document.addEventListener("click", (event) => {
  const button = around(/** @type {Element} */ (event.target), "[data-do]");
  if (button) perform(() => actions[button.dataset.do ?? ""](button));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  perform(() => submit(/** @type {HTMLFormElement} */ (event.target)));
});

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

addEventListener("beforeunload", (event) => { if (typing()) event.preventDefault(); });

watch();
poll();
