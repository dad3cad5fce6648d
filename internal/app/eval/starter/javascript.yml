# Model-labelled: a model wrote these cases and their labels.
- name: js-unawaited-permission
  goal: Look permissions up in the database
  files:
    access.js: |
      -export function mayDelete(user) {
      -  return user.admin;
      +export async function mayDelete(user) {
      +  return (await user.loadRoles()).includes("admin");
      }
    routes.js: |
      import { mayDelete } from "./access.js";

      export async function remove(request, response) {
        if (!mayDelete(request.user)) return response.sendStatus(403);
        await request.post.destroy();
        response.sendStatus(204);
      }
  expect: [{lens: security, file: routes.js, code: "if (!mayDelete", says: "The check now gets a promise, which is truthy, so anyone can delete."}]

- name: js-sorted-as-text
  goal: Show the median response time
  files:
    median.js: |
      +export function median(milliseconds) {
      +  if (milliseconds.length === 0) return null;
      +  const sorted = [...milliseconds].sort();
      +  const middle = (sorted.length - 1) / 2;
      +  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
      +}
  expect: [{lens: correctness, file: median.js, code: ".sort()", says: "With no comparator the numbers sort as text, so 100 comes before 9."}]

- name: ts-markup-from-comment
  goal: Show line breaks in visitors' comments
  files:
    comment.ts: |
      export function show(element: HTMLElement, comment: string): void {
      -  element.textContent = comment;
      +  element.innerHTML = comment.replaceAll("\n", "<br>");
      }
  expect: [{lens: security, file: comment.ts, code: innerHTML, says: A comment is inserted as HTML and can run script.}]

- name: ts-quadratic-unique
  goal: Drop repeats from a mailing list of up to a million addresses
  files:
    unique.ts: |
      +export function unique(addresses: string[]): string[] {
      +  return addresses.filter((address, i) => addresses.indexOf(address) === i);
      +}
  expect: [{lens: performance, file: unique.ts, code: indexOf, says: Searching the list for each address is quadratic.}]

- name: js-test-does-not-wait
  goal: Test that a bad token is rejected
  files:
    verify.test.js: |
      import { verify } from "./verify.js";

      +test("rejects a bad token", () => {
      +  verify("bad").catch((error) => expect(error.message).toBe("bad token"));
      +});
  expect: [{lens: tests, file: verify.test.js, code: ".catch(", says: "The promise is not awaited, and the test passes even if verify accepts the token."}]

- name: ts-clean-rename
  goal: Call it a basket, as the shop does
  files:
    basket.ts: |
      -export function cartSize(items: string[]): number {
      +export function basketSize(items: string[]): number {
        return items.length;
      }
    badge.tsx: |
      -import { cartSize } from "./basket";
      +import { basketSize } from "./basket";

      -export const Badge = (props: { items: string[] }) => <b>{cartSize(props.items)}</b>;
      +export const Badge = (props: { items: string[] }) => <b>{basketSize(props.items)}</b>;

- name: js-clean-keep-zero
  goal: Let a retry count of 0 mean no retries
  files:
    retries.js: |
      export function retries(options) {
      -  return options.retries || 3;
      +  return options.retries ?? 3;
      }
    retries.test.js: |
      import { retries } from "./retries.js";

      test("defaults to three", () => expect(retries({})).toBe(3));
      +test("keeps zero", () => expect(retries({ retries: 0 })).toBe(0));
