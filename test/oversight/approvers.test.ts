/** Approvers who are not the root, and callers that wait for them. */
import { expect, test } from "vitest";
import { connected, eventually, fixture, guard, refusalIn, sign, textOf, transportTo } from "../guards/mcp/support.js";
import { finished, newDesk } from "../support/cli.js";

async function teamWith(grant: object) {
  const desk = newDesk();
  await desk.keys("root", "coder", "sub", "ops", "sec", "bot");
  desk.write("grant.json", JSON.stringify({ version: 1, depth: 2, ...grant }));
  await desk.ok("delegate --key root --to coder --grant grant.json -o coder.token");
  const call = async (words = "--action deploy", token = "coder.token") => {
    await desk.run(`invoke ${token} ${words} --force -o proof.json`);
    return (await desk.json("verify proof.json --root root --record")).error?.code ?? "ok";
  };
  const answer = async (key, how = "--yes") =>
    (await desk.json(`approve --pending ${how} --key ${key}`)).answers.length;
  const waiting = (count = 1) =>
    eventually(async () => expect((await desk.json("approve --pending")).pending).toHaveLength(count));
  return { desk, call, answer, waiting };
}

test("the first ask entry that holds says who answers, and its quorum must be met", async () => {
  const { desk, call, answer } = await teamWith({
    ask: [
      { actions: "deploy", where: "env=prod", approvers: ["ops", "sec", "coder"], threshold: 2 },
      { actions: "deploy", approvers: "bot" },
    ],
  });
  const prod = "--action deploy --arg env=prod";
  expect([await call(), await answer("ops"), await answer("bot"), await call(), await call()]).toEqual([
    ...["approval_required", 0, 1, "ok", "approval_required"],
  ]);
  expect([await answer("bot", "--deny"), await call()]).toEqual([1, "denied"]);
  expect([await call(prod), await answer("bot"), await answer("coder")]).toEqual(["approval_required", 0, 0]);
  expect((await desk.run("approve --pending --yes --key root")).stderr).toContain("does not count");
  expect([await answer("ops"), await call(prod)]).toEqual([1, "approval_required"]);
  expect([await answer("sec"), await call(prod)]).toEqual([1, "ok"]);
  await desk.ok("revoke --subject bot --key root", "audit verify --root root");
  expect(
    [await call("--action deploy --arg n=1"), await answer("bot"), await call("--action deploy --arg n=1")].at(-1),
  ).not.toBe("ok");
});

test("each command of a line needs its own entry's approvers", async () => {
  const ask = ["ops", "sec"].map((key) => ({ actions: "shell", where: `command runs ${key} *`, approvers: key }));
  const { call, answer } = await teamWith({ ask });
  const line = "--action shell --arg 'command=ops a && sec b'";
  expect([await call(line), await answer("ops"), await call(line), await answer("sec"), await call(line)]).toEqual([
    ...["approval_required", 1, "approval_required", 1, "ok"],
  ]);
});

test("a later link cannot add an approver to an earlier one", async () => {
  const { desk, call, answer } = await teamWith({ ask: [{ actions: "deploy", class: "read" }] });
  const child = (more) =>
    desk.write("child.json", JSON.stringify({ version: 1, ask: [{ actions: "deploy", approvers: "bot" }], ...more }));
  child({ decay_approvers: "bot" });
  expect((await desk.json("attenuate coder.token --to sub --grant child.json")).error.code).toBe("would_widen");
  child({});
  await desk.ok("attenuate coder.token --to sub --grant child.json -o sub.token");
  const asSub = () => call(undefined, "sub.token");
  expect([await asSub(), await answer("bot"), await asSub(), await answer("root"), await asSub()]).toEqual([
    ...["approval_required", 1, "approval_required", 1, "ok"],
  ]);
});

test("the root's link names who answers for scope decay, and for nothing else", async () => {
  const grant = { allow: [{ actions: "deploy" }], ask: [{ actions: "drop" }], decay_approvers: ["ops", "sub"] };
  const { desk, call, answer } = await teamWith(grant);
  await desk.ok("attenuate coder.token --to sub -o sub.token");
  const asSub = () => call(undefined, "sub.token");
  expect([await asSub(), await answer("sub"), await answer("ops"), await asSub()]).toEqual([
    "scope_decayed",
    0,
    1,
    "ok",
  ]);
  expect([await asSub(), await answer("root"), await asSub()]).toEqual(["scope_decayed", 1, "ok"]);
  expect([await call("--action drop"), await answer("ops")]).toEqual(["approval_required", 0]);
  await desk.ok("audit verify --root root");
});

test.each([
  [{ allow: [{ actions: "a", approvers: "ops" }] }, "only an ask entry"],
  [{ ask: [{ actions: "a", threshold: 2 }] }, "needs approvers"],
  [{ ask: [{ actions: "a", approvers: "ops", threshold: 2 }] }, "from 1 to"],
  [{ ask: [{ actions: "a", approvers: "nobody" }] }, "no key or file"],
  [{ ask: [{ actions: "a" }, { actions: "a", where: "n=1", approvers: "ops" }] }, "would never decide"],
  [{ allow: [{ actions: "a" }], no_decay: true, decay_approvers: "ops" }, "no scope decay"],
])("%j is refused", async (grant, cause) => {
  await expect(teamWith(grant)).rejects.toThrow(cause);
});

test.each([
  "exec --token coder.token --root root --action deploy --wait 1m -- echo deployed",
  "exec --proof proof.json --root root --action deploy --wait 1m -- echo deployed",
  "verify proof.json --root root --record --wait 1m",
])("%s goes ahead once it is approved", async (words) => {
  const { desk, answer, waiting } = await teamWith({ ask: [{ actions: "deploy", approvers: "ops" }] });
  await desk.run("invoke coder.token --action deploy -o proof.json");
  const running = finished(desk.start(words));
  await waiting();
  await answer("ops");
  expect(await running).toMatchObject({ status: 0, stderr: expect.stringContaining("trustchain approve --pending") });
  await desk.run("invoke coder.token --action deploy -o proof.json");
  expect((await desk.run(words.replace("1m", "1s"))).status).toBe(words.startsWith("exec") ? 125 : 3);
});

test("mcp guard holds a call for its answer, holds up no other, and spends nothing on one that was cancelled", async () => {
  const { desk, answer, waiting } = await teamWith({ allow: [{ actions: "echo" }], ask: [{ actions: "say" }] });
  const client = await connected(transportTo(desk, sign(guard(fixture("plain.js"), "--wait 1m"))));
  const say = (text, signal?) => client.callTool({ name: "say", arguments: { text } }, undefined, { signal });
  const stop = new AbortController();
  const [held, cancelled] = [say("held"), say("cancelled", stop.signal).catch(() => "gone")];
  await waiting(2);
  expect(refusalIn(await client.callTool({ name: "echo", arguments: {} }))).toBeUndefined();
  stop.abort();
  await Promise.all([cancelled, client.callTool({ name: "echo", arguments: {} })]);
  await answer("root");
  expect(textOf(await held)).toBe("held");
  expect(desk.read("seen.log")).not.toContain('"text":"cancelled"');
  expect(textOf(await say("cancelled"))).toBe("cancelled");
});
