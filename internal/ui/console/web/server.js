// Requests to the console. Those of a page of changes name the version that it was made from.

/** @typedef {Record<string, string> | string[][] | URLSearchParams} Fields */

const version = document.body.dataset.version ?? "";

const longestPressMilliseconds = 10_000;

// Chromium leaves a summary active for good if the focus leaves it while Space is down.
const pressed = ":is(a, button, input, label):active, summary:active:is(:hover, :focus)";

/**
 * Waits while a control is held down. A browser gives no click if the control is replaced or moved before it is let go.
 * @returns {Promise<void>}
 */
async function pressEnded() {
  const deadline = performance.now() + longestPressMilliseconds;
  while (document.querySelector(pressed) && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

/**
 * Callers change the page with the answer, so it is not given in the middle of a click.
 * @param {string} path @param {Fields} [fields] to post @returns {Promise<string>}
 */
export async function request(path, fields) {
  const address = new URL(path, location.href);
  address.searchParams.set("v", version);
  const response = await fetch(address, fields && { method: "POST", body: new URLSearchParams(fields) });
  const text = await response.text();
  await pressEnded();
  if (!response.ok) throw new Error(text);
  return text;
}
