import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { Citations } from "../../../src/gate/citations.js";
import { hashesOf } from "../../../src/guards/mcp/client/reply-hashes.js";
import { expectFailure } from "../../cli/story.js";
import { fixture, guard, mcpDesk, rawClient, refusalIn, sign, textOf } from "./support.js";

const PLAIN = fixture("plain.js");

async function signing(limits = {}, signFlags = "", guardFlags = "") {
  const desk = await mcpDesk(limits);
  const client = rawClient(desk, sign(guard(PLAIN, guardFlags), signFlags));
  const listed = async () => (await client.ask("tools/list")).result.tools.map(({ name }) => name);
  return { desk, ...client, listed };
}

const inputsOf = ({ attachment }) => JSON.parse(attachment.invocation).payload.inputs ?? [];

test("a renewed token changes the tools shown and the calls allowed, and the client is told", async () => {
  const { desk, ask, send, call, next, listed } = await signing({ action_scope: ["hang"] });
  expect((await ask("initialize")).result.capabilities.tools).toEqual({ listChanged: true });
  send({ method: "notifications/initialized" });
  expect([await listed(), refusalIn(await call("echo"))]).toEqual([["hang"], "action_not_allowed"]);

  desk.write("coder.token", '{"issuer_did":');
  expect(textOf(await call("echo"))).toContain("coder.token: not valid JSON");
  expect((await ask("tools/list")).error.message).toContain("coder.token");

  desk.grant({ action_scope: ["echo", "crash"] });
  await next(({ method }) => method === "notifications/tools/list_changed");
  expect([await listed(), refusalIn(await call("echo"))]).toEqual([["echo", "crash"], undefined]);
});

test("a tool that needs a human is shown, and a plain retry succeeds once its call is approved", async () => {
  const { desk, call, listed } = await signing({
    action_scope: ["echo"],
    scope_decay: { classes: {}, hops: [["read"]] },
  });
  expect(await listed()).toEqual(["echo"]);
  const [, command] = /run: trustchain (.*)/.exec(textOf(await call("echo")));
  await desk.ok(`${command} --key root --yes`);
  await call("echo");
  await call("echo");
  expect(await desk.verdicts()).toEqual(["scope_decayed", "allowed", "scope_decayed"]);
});

test("the token's one audience is signed in, and a client's own _proof is replaced", async () => {
  const { call } = await signing({ audience: ["files"] }, "", "--audience files");
  const result = await call("echo", { _proof: "mine" }, { _meta: { "trustchain/proof": "mine too" } });
  expect(JSON.parse(textOf(result)).params).toEqual({ name: "echo", arguments: {}, _meta: {} });
});

test("a call that cannot be signed exactly, or sent whole, is refused with the cause", async () => {
  const { desk, send, answer, call } = await signing();
  send('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"n":9007199254740993}}}\n');
  expect(textOf((await answer(1)).result)).toContain("9007199254740993 cannot be signed without rounding");
  expect(refusalIn(await call("echo", { n: "x".repeat(11 * 2 ** 20) }))).toBe("too_large");
  expect(await desk.verdicts()).toEqual([]);
});

test("it does not start without a token that its key holds", async () => {
  const desk = await mcpDesk();
  expectFailure(await desk.run("mcp sign --token coder.token --key sub -- touch ran"), 1, "does not hold the token");
  expectFailure(await desk.run("mcp sign --token none.token -- touch ran"), 2, "cannot read none.token");
  expectFailure(await desk.run("mcp sign --token - -- touch ran"), 2, "must be a file");
  expect(desk.exists("ran")).toBe(false);
});

describe("citing", () => {
  test("each call cites what is new, and the last allowed call for the rest", async () => {
    const { desk, call, ask } = await signing({ action_scope: ["say"] }, "", "--allow-method resources/read");
    await call("say", { text: "one" });
    const resource = textOf((await ask("resources/read", { uri: "a" })).result);
    await call("echo");
    for (let n = 0; n < 10; n++) await call("say", { text: `more ${n}` });

    const [first, refused, second, third, ...rest] = await desk.records("action");
    const [outcome] = await desk.records("outcome");
    expect(inputsOf(first)).toEqual([]);
    expect(inputsOf(second)).toEqual(
      expect.arrayContaining([first.instruction, outcome.output, sha256("one"), sha256(resource)]),
    );
    expect(inputsOf(refused)).toEqual(inputsOf(second));
    expect(inputsOf(third)).toContain(second.instruction);
    expect([third, ...rest].map((record) => inputsOf(record).length)).toEqual(Array(9).fill(3));
  });

  test("can be turned off", async () => {
    const { desk, call } = await signing({}, "--no-cite");
    await call("echo");
    await call("echo");
    expect((await desk.records("action")).map(inputsOf)).toEqual([[], []]);
  });

  test("what does not fit in one call goes into the next, with a warning", () => {
    const warnings = [];
    const citations = new Citations((warning) => warnings.push(warning));
    const texts = Array.from({ length: 200 }, (_, n) => `text ${n}`);
    for (const text of texts) citations.shown(hashesOf({ result: { contents: [{ text }] } }));
    const first = citations.current();
    citations.recorded(sha256("call"), first);
    expect([first.length, warnings.length]).toEqual([LIMITS.inputs, 1]);
    expect([...first, ...citations.current()]).toEqual(expect.arrayContaining([sha256("call"), ...texts.map(sha256)]));
  });
});
