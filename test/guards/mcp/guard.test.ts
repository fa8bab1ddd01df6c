import { describe, expect, test } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { writeCanonical } from "../../../src/core/json/write.js";
import { deskWithKeys, expectFailure } from "../../cli/story.js";
import { coder, link, proofOf, stranger } from "../../support/core.js";
import { fixture, guard, mcpDesk, rawClient, refusalIn, textOf } from "./support.js";

const PLAIN = fixture("plain.js");
const UNDER_DOCS = { arg: { rule: "under", name: "path", folders: ["/srv/docs"] } };

async function guarded(limits = {}, flags = "") {
  const desk = await mcpDesk(limits);
  const client = rawClient(desk, guard(PLAIN, flags));
  const signed = (name: string, args = {}, more = {}) =>
    client.call(name, { ...args, _proof: desk.proof(name, args) }, more);
  /** The calls that reached the server. */
  const reached = () =>
    (desk.exists("seen.log") ? desk.read("seen.log") : "").split("\n").filter((line) => /tools.call/i.test(line));
  return { desk, ...client, signed, reached };
}

const forwarded = (result) => JSON.parse(textOf(result)).params;

describe("a proof", () => {
  test("never reaches the server, wherever it travels, and the outcome is the hash of the result", async () => {
    const { desk, call, ask, signed } = await guarded({}, "--allow-method prompts/get");
    const args = { n: null, path: [null] };
    const first = await signed("echo", args);
    expect(forwarded(first)).toEqual({ name: "echo", arguments: args });
    expect((await desk.records("outcome"))[0].output).toBe(sha256(writeCanonical(first)));

    const _meta = () => ({ "trustchain/proof": desk.proof("echo"), kept: 1 });
    for (const omitted of [undefined, null]) {
      expect(forwarded(await call("echo", omitted, { _meta: _meta() }))).toEqual({
        name: "echo",
        arguments: {},
        _meta: { kept: 1 },
      });
    }
    const twice = _meta();
    expect(refusalIn(await call("echo", { _proof: twice["trustchain/proof"] }, { _meta: twice }))).toBeUndefined();
    await ask("prompts/get", { arguments: { _proof: desk.proof("echo") }, _meta: _meta() });
    expect(desk.read("seen.log")).not.toMatch(/proof|invocation/);
  });

  test("must be there, whole, single, fresh, trusted and for this very call", async () => {
    const { desk, call, reached } = await guarded();
    const used = desk.proof("echo");
    await call("echo", { _proof: used });
    const untrusted = proofOf(link(stranger, coder), { action: "echo", now: Date.now() });
    const results = [
      await call("echo", {}),
      await call("echo", { _proof: null }),
      await call("echo", { _proof: { invocation: 1 } }),
      await call("echo", { _proof: desk.proof("echo") }, { _meta: { "trustchain/proof": desk.proof("echo") } }),
      await call("echo", { _proof: used }),
      await call("echo", { _proof: desk.proof("echo", {}, Date.now() - 600_000) }),
      await call("echo", { _proof: untrusted }),
      await call("crash", { _proof: desk.proof("echo") }),
      await call("echo", { n: 1, _proof: desk.proof("echo") }),
    ];
    const codes =
      "no_proof malformed malformed malformed replayed too_old untrusted_root action_mismatch args_mismatch".split(" ");
    expect(results.map(refusalIn)).toEqual(codes);
    expect(await desk.verdicts()).toEqual(["allowed", ...codes]);
    expect(results[0]).toMatchObject({
      isError: true,
      _meta: { "trustchain/refusal": { kind: "DelegationChainBroken", message: "no _proof provided", record: 4 } },
    });
    expect(reached()).toHaveLength(1);
  });

  test.each([
    ["the ledger", ""],
    ["a list", "--no-record --list revoked.jsonl"],
  ])("stops working on the next call once it is revoked in %s", async (_, flags) => {
    const desk = await mcpDesk();
    desk.write("other.token", JSON.stringify(link(stranger, coder)));
    await desk.ok("revoke other.token --key stranger --no-record --list revoked.jsonl");
    const { call } = rawClient(desk, guard(PLAIN, "--revocations revoked.jsonl"));
    expect(refusalIn(await call("echo", { _proof: desk.proof("echo") }))).toBeUndefined();
    await desk.ok(`revoke coder.token --key root ${flags}`);
    expect(refusalIn(await call("echo", { _proof: desk.proof("echo") }))).toBe("link_revoked");
  });
});

describe("nothing slips past", () => {
  test("in a message that another parser could read another way, even with no proof asked for", async () => {
    const { send, next, ask, reached } = await guarded({}, "--mode optional");
    const call = '"method":"tools/call","params":{"name":"crash"}';
    const lines = [
      [`[{"jsonrpc":"2.0","id":1,${call}}]`, null, "batches"],
      [`{"jsonrpc":"2.0",${call}}`, null, "needs an id"],
      [`{"jsonrpc":"2.0","id":null,${call}}`, null, "id must be"],
      [`{"jsonrpc":"2.0","id":9007199254740993,${call}}`, null, "id must be"],
      [`{"jsonrpc":"2.0","id":2,"method":"ping",${call}}`, 2, "duplicate key"],
      [`{"jsonrpc":"2.0","id":3,"Method":"tools/call","method":"ping"}`, 3, "unknown field"],
      [`{"jsonrpc":"2.0","id":4,"result":{},${call}}`, 4, "unknown field"],
      [`{"jsonrpc":"2.0","id":5,"method":"Tools/Call"}`, 5, "is closed"],
      [`{"jsonrpc":"2.0","id":6,"method":"tools/call\\u0000"}`, 6, "is closed"],
      [
        `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"echo","arguments":{"n":1,"\\u006e":2}}}`,
        7,
        "duplicate key",
      ],
      [`{"jsonrpc":"2.0","id":8,"method":"ping"}\r{"jsonrpc":"2.0","id":9,${call}}`, null, "more text"],
      [`{"jsonrpc":"2.0","id":10,"method":"tools/call\xff"}`, 10, "not UTF-8"],
      ["x".repeat(33 * 2 ** 20), null, "larger than the limit of 32 MiB"],
    ];
    for (const [line, id, cause] of lines) {
      send(Buffer.from(`${line}\n`, "latin1"));
      expect(await next(() => true)).toMatchObject({ id, error: { message: expect.stringContaining(cause) } });
    }
    expect((await ask("ping")).result).toBeDefined();
    expect(reached()).toEqual([]);
  });

  test("under a name that differs from a checked one only in case or form", async () => {
    const { signed, reached } = await guarded(UNDER_DOCS);
    const path = "/srv/docs/a";
    for (const more of [{ Name: "crash" }, { Arguments: { path: "/etc" } }, { "argument\u017f": {} }]) {
      expect(refusalIn(await signed("echo", { path }, more))).toBe("malformed");
    }
    for (const twin of ["Path", "PATH", "pa_th", "ｐath", "path\0"]) {
      expect(refusalIn(await signed("echo", { path, [twin]: "/etc" })), twin).toBe("argument_unsafe");
    }
    expect(reached()).toEqual([]);
    expect(forwarded(await signed("echo", { path, n: 1, N: 2 })).arguments).toEqual({ path, n: 1, N: 2 });
  });

  test("as a rounded number", async () => {
    const { desk, send, answer } = await guarded({}, "--mode optional");
    const line = (id: number, args: string) =>
      `\ufeff{"jsonrpc":"2.0", "id":${id}, "method":"tools/call", "params":{"name":"echo","arguments":${args}}}\r\n\r\n`;
    send(line(1, '{"n": 9007199254740993, "path": 1.50, "__proto__": {}}'));
    expect(textOf((await answer(1)).result)).toContain('"arguments":{"n":9007199254740993,"path":1.50,"__proto__":{}}');
    send(line(2, `{"n":9007199254740993,"_proof":${JSON.stringify(desk.proof("echo", { n: 2 ** 53 }))}}`));
    expect(refusalIn((await answer(2)).result)).toBe("args_mismatch");
  });
});

describe("a rule on an argument", () => {
  test("that the tool lacks refuses the call, by the server's latest and whole list of tools", async () => {
    const { signed } = await guarded(UNDER_DOCS);
    const args = { path: "/srv/docs/a" };
    const codes = [];
    for (const name of ["echo", "late", "crash", "unlisted"]) codes.push(refusalIn(await signed(name, args)));
    expect(codes).toEqual([undefined, undefined, "argument_unbound", "argument_unbound"]);
  });

  test("is checked again when the server changes its tools", async () => {
    const { signed } = await guarded({ arg: { ...UNDER_DOCS.arg, actions: ["echo"] } });
    expect(refusalIn(await signed("echo", { path: "/srv/docs" }))).toBeUndefined();
    await signed("change");
    expect(refusalIn(await signed("echo", { path: "/srv/docs" }))).toBe("argument_unbound");
  });

  test.each([
    ["", "argument_unbound"],
    ["--declared resource", undefined],
  ])("such as resource is met by a decoy only if the operator says so: %j", async (flags, code) => {
    const { signed } = await guarded({ resource: "staging/*" }, flags);
    expect(refusalIn(await signed("echo", { resource: "staging/web" }))).toBe(code);
  });
});

describe("other methods", () => {
  const METHODS = ["resources/read", "resources/list", "prompts/get", "tasks/list", "vendor/run"];

  test.each([
    ["", [], ["tools"]],
    [
      "--allow-method resources/*,vendor/run",
      ["resources/read", "resources/list", "vendor/run"],
      ["tools", "resources"],
    ],
    ["--mode optional", METHODS, ["tools", "resources", "prompts"]],
    ["--mode optional --allow-method none", [], ["tools"]],
  ])("follow the policy of %j", async (flags, open, capabilities) => {
    const { desk, ask, send } = await guarded({}, flags);
    expect(Object.keys((await ask("initialize")).result.capabilities)).toEqual(capabilities);
    send({ method: "notifications/vendor" });
    for (const method of METHODS)
      expect((await ask(method)).error?.code, method).toBe(open.includes(method) ? undefined : -32601);
    const listen = await ask("subscriptions/listen", { notifications: { resourceSubscriptions: ["file:///a"] } });
    expect("result" in listen).toBe(capabilities.includes("resources"));
    expect(desk.read("seen.log").includes("notifications/vendor")).toBe(open === METHODS);
  });

  test("on a task are open only for one that an admitted call started", async () => {
    const { ask, signed } = await guarded();
    expect((await ask("tasks/result", { taskId: "t1" })).error.code).toBe(-32601);
    await signed("task");
    expect((await ask("tasks/result", { taskId: "t1" })).result).toBeDefined();
    expect((await ask("tasks/result", { taskId: "t1", TaskID: "t2" })).error.message).toContain("as one");
  });
});

describe("modes", () => {
  test.each([
    ["optional", ["unauthenticated", "allowed", "malformed"]],
    ["off", ["unauthenticated", "unauthenticated", "unauthenticated"]],
    ["strict", ["no_proof", "allowed", "malformed"]],
  ])("%s records a call with no proof, a good one and a malformed one", async (mode, verdicts) => {
    const { desk, call, signed, reached } = await guarded({}, `--mode ${mode}`);
    await call("echo", { n: 1 });
    await signed("echo");
    await call("echo", { _proof: "nonsense" });
    expect(await desk.verdicts()).toEqual(verdicts);
    expect(reached()).toHaveLength(verdicts.filter((verdict) => /allowed|unauthenticated/.test(verdict)).length);
    expect(desk.read("seen.log")).not.toContain("_proof");
  });
});

test("wrong usage is refused before any server starts", async () => {
  const desk = deskWithKeys();
  const cases = [
    ["--root root --mode requried -- touch ran", "expected one of required"],
    ["-- touch ran", "--root is required"],
    ["--root root", "name the server"],
    ["--root root --upstream http://127.0.0.1:1 -- touch ran", "not both"],
    ["--root root --upstream localhost:8700", "an http or https URL"],
    ["--root root --listen 70000 -- touch ran", "a port"],
    ["--root root -- touch ran", "ledger"],
  ];
  for (const [words, cause] of cases) expectFailure(await desk.run(`mcp guard ${words}`), 2, cause);
  expectFailure(
    await desk.run("mcp guard --root root -- touch ran", { env: { TRUSTCHAIN_MODE: "on" } }),
    2,
    "TRUSTCHAIN_MODE",
  );
  expect(desk.exists("ran")).toBe(false);
});
