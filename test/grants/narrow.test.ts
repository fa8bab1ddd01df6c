/** The entry that "always" makes from a call, and how it goes into a grant file's text. */
import { expect, test } from "vitest";
import { withAllowed } from "../../src/grants/extend.js";
import { entryLines, narrowEntry } from "../../src/grants/narrow.js";
import { parseGrantFile, testGrant } from "../../src/index.js";

const ASKS = "version: 1 # kept\nask: [{ actions: [fetch, tool, shell] }]\n";
const DENIES = "deny: [{ actions: [tool], where: name=drop }]\n";

async function after(action: string, args: object, text = ASKS + DENIES) {
  const file = await parseGrantFile(text);
  return parseGrantFile(await withAllowed(text, entryLines(narrowEntry(file, { action, args }), file)));
}

const get = (url: string) => ({ url, method: "GET", writes: false });
const post = (url: string, more = {}) => ({ url, method: "POST", writes: true, ...more });
const push = (...refs: string[]) => post("https://git.example/a.git/git-receive-pack", { refs });

test.each<[string, object, object[]]>([
  ["tool", { name: "a*, b" }, [{ name: "ab" }, { name: "b" }]],
  ["shell", { command: "ls 'a b'" }, [{ command: "ls a b" }, { command: "ls 'a b'; rm c" }]],
  ["fetch", get("https://a.example/x"), [get("https://a.example.net/x"), post("https://a.example/x")]],
  ["fetch", get("https://git.example/a.git/info/refs?service=git-upload-pack"), [get("https://git.example/b.git/")]],
  ["fetch", post("https://a.example/*"), [post("https://a.example/x"), post("https://a.example/*", { refs: ["r"] })]],
  ["fetch", push("refs/heads/a"), [push("refs/heads/a", "b"), { ...push("refs/heads/a"), deletes: ["refs/heads/a"] }]],
])("%s %j is allowed, and calls near it still ask", async (action, args, near) => {
  const calls = [args, ...near].map((one) => ({ action, args: one }));
  const { results } = testGrant(await after(action, args), calls);
  expect(results.map(({ verdict }) => verdict)).toEqual(["allow", ...near.map(() => "ask")]);
});

test.each<[string, object, string]>([
  ["tool", { name: "drop" }, "the grant refuses"],
  ["tool", { name: "a\nb" }, "one short line"],
  ["fetch", post("https://a.example/x", { method: "DELETE" }), "a deletion"],
  ["fetch", post("https://a.example/graphql"), "GraphQL"],
  ["fetch", post(`https://a.example/?password=masked_${"0".repeat(32)}`), "holds a secret"],
])("%s %j gets no entry", (action, args, why) => expect(after(action, args)).rejects.toThrow(why));

test.each([
  ASKS,
  `${ASKS}allow:\n`,
  `${ASKS}allow: []\n`,
  `${ASKS}allow: [{ actions: [go], where: id=007 }]\n`,
  `${ASKS}allow:\n  actions: [go]\n`,
  `${ASKS}allow:\n- actions: [go]`,
  `allow:\n    - actions: [go]\n      where: >-\n        id=1\n\n# kept\n${ASKS}`,
  `${ASKS}allow: [{ actions: [go] }]\n`.replaceAll("\n", "\r\n"),
  '{ "version": 1, "ask": [{ "actions": ["tool"] }] } # kept',
])("the entry is added to %j, and all else stays", async (text) => {
  const { entries } = (await parseGrantFile(text)).grant;
  const file = await after("tool", { name: "x" }, text);
  const added = { actions: ["tool"], where: ['name="x"'] };
  expect(file.grant.entries).toEqual({ ...entries, allow: [...(entries.allow ?? []), added] });
  expect(file.text.match(/# kept/g)).toEqual(text.match(/# kept/g));
  expect(/[^\r]\n/.test(file.text)).toBe(!text.includes("\r"));
});
