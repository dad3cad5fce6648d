// Requests to the console. Those of a page of changes name the version that it was made from.

/** @typedef {Record<string, string> | string[][] | URLSearchParams} Fields */

const version = document.body.dataset.version ?? "";

/** @param {string} path @param {Fields} [fields] to post @returns {Promise<string>} */
export async function request(path, fields) {
  const address = new URL(path, location.href);
  address.searchParams.set("v", version);
  const response = await fetch(address, fields && { method: "POST", body: new URLSearchParams(fields) });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}
