import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { expectFailure } from "../../cli/story.js";
import { eventually, fixture, guard, mcpDesk, rawClient, sign, textOf } from "./support.js";

const PAIR = sign(guard(fixture("plain.js")));

async function paired(env = {}) {
  const desk = await mcpDesk();
  return { desk, ...rawClient(desk, PAIR, env) };
}

const calling = (id: string | number, name: string, more = {}) => ({
  id,
  method: "tools/call",
  params: { name, ...more },
});
const cancelling = (requestId: string | number) => ({ method: "notifications/cancelled", params: { requestId } });

test("what the server says keeps its order, though the outcome is recorded in between", async () => {
  const { send, received } = await paired();
  send(calling(1, "chatter", { _meta: { progressToken: "p" } }));
  await eventually(() => expect(received).toHaveLength(5));
  expect(received.map(({ id, params }) => params?.progress ?? params?.data ?? `answer ${id}`)).toEqual([
    1,
    2,
    3,
    "answer 1",
    "after",
  ]);
});

test("a slow call blocks no other, and its cancellation reaches the server and the ledger", async () => {
  const { desk, send, call, received } = await paired();
  send(calling("slow", "hang"));
  const answers = await Promise.all(Array.from({ length: 20 }, (_, n) => call("say", { text: `${n}` })));
  expect(answers.map(textOf)).toEqual(answers.map((_, n) => `${n}`));
  send(cancelling("slow"));
  await call("fail");
  const seen = desk
    .read("seen.log")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(seen.at(-2)).toMatchObject(cancelling(seen.find(({ params }) => params?.name === "hang").id));
  expect(await desk.statuses()).toEqual([...Array(20).fill("ok"), "cancelled", "error"]);
  expect(received).toEqual([]);
});

test("a call that is cancelled before it is passed on never is", async () => {
  const { desk, send, call } = await paired();
  send(
    [calling(1, "crash"), cancelling(1)]
      .map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
      .join(""),
  );
  expect(textOf(await call("say", { text: "alive" }))).toBe("alive");
  expect(desk.read("seen.log")).not.toContain("crash");
});

test("stdout carries messages only, with the server's numbers exact, and an unreadable answer fails its call", async () => {
  const { ask, texts, child, ended } = await paired();
  const raw = (text: string) => ask("tools/call", { name: "raw", arguments: { text } });
  await raw('Server ready!\n{"jsonrpc":"2.0","id":ID,"result":{"n":9007199254740993}}');
  expect(texts).toEqual(['{"jsonrpc":"2.0","id":"n1","result":{"n":9007199254740993}}']);
  expect((await raw('{"jsonrpc":"2.0","id":ID,"result":7}')).error.message).toContain("result must be an object");
  child.stdin.end();
  expect(await ended).toMatchObject({ status: 0, stderr: expect.stringContaining("left out: not valid JSON") });
});

test("the server does not inherit the settings that sign or record", async () => {
  const { call } = await paired({ TRUSTCHAIN_KEY: "coder", SERVER_TOKEN: "x" });
  const names = textOf(await call("environment")).split(" ");
  expect([names.includes("SERVER_TOKEN"), names.includes("TRUSTCHAIN_KEY")]).toEqual([true, false]);
});

describe("ending", () => {
  /** A process that has ended may stay listed, as a zombie, until someone waits for it. */
  const isRunning = (pid: string) =>
    /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());

  test.each(["stdin", "SIGTERM", "SIGKILL"])("by %s ends a stubborn server and its child", async (how) => {
    const { call, child, ended } = await paired();
    const pids = textOf(await call("linger")).split(" ");
    expect(pids.map(isRunning)).toEqual([true, true]);
    if (how === "stdin") child.stdin.end();
    else child.kill(how);
    expect((await ended).status).toBe(how === "SIGKILL" ? null : 0);
    await eventually(() => expect(pids.map(isRunning)).toEqual([false, false]));
  });

  test("stdin still lets the calls before it be answered", async () => {
    const { desk, send, child, ended, received } = await paired();
    send(JSON.stringify({ jsonrpc: "2.0", ...calling(1, "say", { arguments: { text: "last" } }) }));
    child.stdin.end();
    expect((await ended).status).toBe(0);
    expect([received.map(({ result }) => textOf(result)), await desk.statuses()]).toEqual([["last"], ["ok"]]);
  });

  test("in a crash fails the calls in flight, on record", async () => {
    const { desk, send, ended, received } = await paired();
    send(calling(1, "hang"));
    send(calling(2, "crash"));
    expect(await ended).toMatchObject({ status: 2, stderr: expect.stringContaining("the server ended with status 7") });
    const error = { code: -32603, message: "trustchain: the server ended with status 7" };
    expect(received).toMatchObject([
      { id: 1, error },
      { id: 2, error },
    ]);
    expect(await desk.statuses()).toEqual(["interrupted", "interrupted"]);
  });

  test("at once, if there is no such program", async () => {
    const desk = await mcpDesk();
    expectFailure(await rawClient(desk, guard(["no-such-server"])).ended, 2, 'cannot start "no-such-server"');
    expectFailure(await desk.run("mcp tools -- no-such-server"), 2, 'cannot start "no-such-server"');
  });
});
