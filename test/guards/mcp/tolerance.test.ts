/** Whatever the official client gets from a server directly, it gets through the proxies. */
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { parseJson } from "../../../src/core/json/parse.js";
import { fingerprint, writeJson } from "../../../src/core/json/write.js";
import { parseLeniently } from "../../../src/guards/mcp/protocol/lenient-json.js";
import { readFromServer } from "../../../src/guards/mcp/protocol/server-messages.js";
import { replyHash, writeMessage } from "../../../src/guards/mcp/protocol/spelling.js";
import { connected, fixture, guard, listening, mcpDesk, sign, transportTo } from "./support.js";

const ANSWERS = ["twice", "half", "latin", "deep", "numbers", "proto", "textId", "decimalId"];

test.for([
  ["stdio", [...ANSWERS, "many"]],
  ["http", [...ANSWERS, "batch", "created", "zipped", "events"]],
])("odd answers on %s arrive unchanged, and are recorded and cited", async ([kind, names]) => {
  const desk = await mcpDesk();
  const server = kind === "http" ? await listening(desk, fixture("quirky.js", "http")) : fixture("quirky.js");
  const guarded = kind === "http" ? await listening(desk, guard(server, "--listen 0")) : guard(server);
  const [direct, proxied] = await Promise.all([server, sign(guarded)].map((to) => connected(transportTo(desk, to))));
  for (const name of [...names, "last"]) {
    const [wanted, got] = await Promise.all([direct, proxied].map((client) => client.callTool({ name })));
    expect(isDeepStrictEqual(got, wanted), name).toBe(true);
  }
  const [calls, outcomes] = [await desk.records("action"), await desk.records("outcome")];
  expect(outcomes.map(({ status }) => status)).toEqual(["error", ...names.map(() => "ok")]);
  expect(outcomes.slice(0, 3).map(({ output }) => output)).toEqual(
    [
      '{"content":[],"isError":true}',
      '{"content":[{"text":"cut \\ud83d","type":"text"}]}',
      '{"content":[{"text":"caf\ufffd","type":"text"}]}',
    ].map(sha256),
  );
  for (const [at, name] of names.entries()) expect(JSON.stringify(calls[at + 1]), name).toContain(outcomes[at].output);
  expect((await desk.json("audit --root root")).exit).toBe(0);
});

test.for([
  '{"b":[1.0,1e2,-0,9007199254740993,1e999],"10":null,"9":{"":"\\"\\\\"},"a":[[],{},true,false]}',
  ' { "__proto__" : [ "é\\u00e9😀" , { "z" : ":,]}" } ] ,\t"constructor" : 1 }\r',
])("what the strict parser reads keeps its spelling and its hash: %s", (text) => {
  const [strict, result] = [parseJson(text), parseLeniently(text)];
  expect([writeMessage(result), replyHash({ result })]).toEqual([writeJson(strict), sha256(fingerprint(strict))]);
});

test("no depth overflows the stack, and a long number is hashed as written", () => {
  const text = `${'{"a":['.repeat(50_000)}1.${"0".repeat(99)}${"]}".repeat(50_000)}`;
  const result = parseLeniently(text);
  expect([writeMessage(result) === text, replyHash({ result })]).toEqual([true, sha256(text)]);
});

test("a server may name its notifications as it likes", () => {
  expect(readFromServer('{"jsonrpc":"2.0","method":"vendor/event"}')).toEqual([
    { jsonrpc: "2.0", method: "vendor/event" },
  ]);
});
