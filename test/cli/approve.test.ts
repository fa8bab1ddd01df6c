import { describe, expect, test } from "vitest";
import { root, signer } from "../support/core.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { attemptCall, deskWith, deskWithHops } from "./oversight.js";

test("a booking succeeds, passing on contacts is refused, and a forgery shows in the audit", async () => {
  const desk = await deskWithHops(1);
  expect(await attemptCall(desk, "hop1 --action book --arg table=2")).toBe("ok");
  expect(await desk.json("attenuate hop1 --to a2 --read contacts -o wide")).toMatchObject({
    exit: 1,
    error: { code: "would_widen" },
  });
  desk.write("forged.json", desk.read("proof.json").replaceAll('"look"', '"contacts"'));
  expect(await desk.json("verify forged.json --root root --record")).toMatchObject({
    exit: 1,
    error: { kind: "SignatureInvalid" },
  });
  expect((await desk.json("audit --root root")).findings).toMatchObject([
    { type: "authority-spoofing", record: 3, agent: null },
  ]);
});

test.each(["hop3 --action book", "hop4 --action look"])("%s stops, is approved, and succeeds once", async (call) => {
  const desk = await deskWithHops(4);
  expect((await desk.run(`invoke ${call} --arg n=1 -o request.json`)).status).toBe(3);
  expect((await desk.run("verify request.json --root root")).status).toBe(3);
  const approved = await desk.run("approve request.json --key root --yes --no-record -o approval.json");
  expect(approved).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/arguments +\{"n":1\}[\s\S]*scope decay needs a human/),
  });

  expect(await attemptCall(desk, `${call} --arg n=2 --approval approval.json`)).toBe("scope_decayed");
  await desk.ok(`invoke ${call} --arg n=1 --approval approval.json -o proof.json`);
  expect(await desk.json("verify proof.json --root root")).toMatchObject({ exit: 2, error: { code: "needs_ledger" } });
  const { record } = await desk.json("verify proof.json --root root --record");
  expect(await attemptCall(desk, `${call} --arg n=1 --approval approval.json`)).toBe("scope_decayed");

  expect(await desk.json(`audit show ${record} --root root`)).toMatchObject({ exit: 0, approved_by: [root.did] });
  expect(await desk.ok(`audit show ${record}`)).toMatch(/approved by +root/);
});

test("no approval widens a token, and only the root lifts decay", async () => {
  const desk = await deskWithHops(3, "--where 'n<=5'");
  await attemptCall(desk, "hop3 --action book --arg n=9");
  expect(await desk.json("approve proof.json --key root --yes")).toMatchObject({
    exit: 1,
    error: { code: "argument_not_allowed" },
  });
  await attemptCall(desk, "hop3 --action book --arg n=1");
  expect(await desk.json("approve proof.json --key a1 --yes")).toMatchObject({
    exit: 1,
    error: { code: "not_authorised" },
  });
  expect(await desk.json("approve proof.json --key root --root stranger --yes")).toMatchObject({
    error: { code: "untrusted_root" },
  });
  expect(await desk.json("approve proof.json --key root -o a.json")).toMatchObject({
    exit: 2,
    error: { code: "usage" },
  });
  expect(desk.exists("a.json")).toBe(false);
});

test("a call waits in the ledger, and the agent's plain retry gets the answer", async () => {
  const desk = await deskWithHops(3);
  const book = (n: number) => desk.json(`exec --token hop3 --root root --action book --arg n=${n} -- true`);
  const waiting = async () => (await desk.json("approve --pending")).pending.map(({ call }) => call.args.n);
  const [, , { record }] = [await book(1), await book(1), await book(2)];
  expect(await waiting()).toEqual([1, 2]);
  await desk.ok(
    `approve --pending --request ${record} --key root --deny --reason 'too late'`,
    "approve --pending --key root --yes",
  );
  expect(await waiting()).toEqual([]);
  expect(await book(2)).toMatchObject({
    exit: 125,
    error: { code: "denied", message: "the root denied this call: too late" },
  });
  expect([(await book(1)).exit, (await book(1)).error.kind]).toEqual([0, "NeedsHuman"]);
  expect(await waiting()).toEqual([1]);
  const audit = await desk.json("audit --root root --fail-on any");
  expect(audit).toMatchObject({ exit: 0, logs: [{ counts: { kinds: { approval: 2 } } }] });
});

describe("a quorum", () => {
  async function deskWithQuorum(holder: string) {
    const desk = deskWith("a", "b", "c", "fresh");
    await desk.ok(
      `delegate --key root --to ${holder} --reversible deploy --any-resource --depth 1 --require-approval deploy --approvers a,b,c --threshold 2 -o t`,
    );
    return desk;
  }
  const approve = (key: string, file = key) =>
    `approve proof.json --key ${key} --root root --yes --no-record -o ${file}.json`;

  test("two of three suffice; one who signs twice, or the root, does not", async () => {
    const desk = await deskWithQuorum("coder");
    expect(await attemptCall(desk, "t --action deploy")).toBe("approval_required");
    await desk.ok(approve("a"), approve("a", "again"), approve("root"), approve("c"));
    expect(
      await attemptCall(desk, "t --action deploy --approval a.json --approval again.json --approval root.json"),
    ).toBe("approval_required");
    await desk.sh("cat a.json c.json > both.jsonl");
    expect(await attemptCall(desk, "t --action deploy --approval both.jsonl")).toBe("ok");
    const { records } = await desk.json("audit log --root root --verdict allowed");
    expect((await desk.json(`audit show ${records[0].seq}`)).approved_by).toEqual([signer("a").did, signer("c").did]);
  });

  test("an approver who delegates to a fresh key cannot approve its call, and a revoked one does not count", async () => {
    const desk = await deskWithQuorum("a");
    await desk.ok("attenuate t --to fresh -o lower");
    expect(await attemptCall(desk, "lower --action deploy")).toBe("approval_required");
    expect(await desk.json(approve("a"))).toMatchObject({ exit: 1, error: { code: "not_authorised" } });
    await desk.ok(
      "approve --pending --key b --yes",
      "approve --pending --key c --yes",
      "revoke --subject c --key root",
    );
    expect(await attemptCall(desk, "lower --action deploy")).toBe("approval_required");
  });

  test.each([
    "--require-approval deploy",
    "--require-approval deploy --approvers a,a --threshold 2",
    "--require-approval other --approvers a",
  ])("%s is not signed", async (flags) => {
    const minted = await deskWith("a").json(`delegate --key root --to coder --action deploy --any-resource ${flags}`);
    expect(minted).toMatchObject({ exit: 2, error: { code: "usage" } });
  });
});

test("each hop's intent stands beside the root's and the call", async () => {
  const desk = await deskWithHops(1, "--intent 'book a table for two'");
  await desk.ok(["attenuate", "hop1", "--to", "a2", "--intent", "any venue\x1b[2J", "-o", "hop2"]);
  await attemptCall(desk, "hop2 --action book --arg guests=40");
  const shown = [
    await desk.ok("inspect proof.json"),
    await desk.ok("audit show 3"),
    (await desk.run("approve proof.json --key root --yes")).stderr,
  ];
  for (const text of shown) {
    expect(text).toMatch(
      /root said +"book a table for two"\n +a1 said +"any venue\\u001b\[2J"\n +a2 called +book \{"guests":40\}/,
    );
  }
});

describe.runIf(hasTerminal())("on a terminal", () => {
  test.each([
    ["y", 0, "ok"],
    ["n", 1, "denied"],
    ["", 2, "scope_decayed"],
  ])("answering %j", async (answer, status, retry) => {
    const desk = await deskWithHops(3);
    await attemptCall(desk, "hop3 --action book");
    const terminal = new Terminal(desk, "trustchain approve proof.json --key root -o approval.json");
    await terminal.sees("Why it stopped");
    await terminal.answer("Allow it?", answer);
    expect([await terminal.status(), desk.exists("approval.json")]).toEqual([status, status === 0]);
    expect(await attemptCall(desk, "hop3 --action book")).toBe(retry);
  });

  test("--pending walks through each request, newest first", async () => {
    const desk = await deskWithHops(3);
    const book = (n: number) => attemptCall(desk, `hop3 --action book --arg n=${n}`);
    for (const n of [1, 2]) await book(n);
    const terminal = new Terminal(desk, "trustchain approve --pending --key root");
    for (const [n, answer] of [
      [2, "o"],
      [1, "s"],
    ]) {
      await terminal.sees(`{"n":${n}}`);
      await terminal.answer("Allow it?", String(answer));
    }
    expect(await terminal.status()).toBe(0);
    expect([await book(1), await book(2)]).toEqual(["scope_decayed", "ok"]);
  });
});
