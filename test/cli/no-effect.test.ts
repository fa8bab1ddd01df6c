/** A command says when what it did has no effect, and where it recorded it. */
import { expect, test } from "vitest";
import { APPROVAL } from "../../src/core/statements/approval.js";
import { ASSESSMENT } from "../../src/core/statements/assessment.js";
import { PAUSE, RESUME } from "../../src/core/statements/pause.js";
import { REVOCATION } from "../../src/core/statements/revocation.js";
import { openToken } from "../../src/index.js";
import { coder, root, signer, stranger, sub } from "../support/core.js";
import { attemptCall } from "./oversight.js";
import { deskWithChain, deskWithKeys, expectFailure } from "./story.js";

const HASH = "a".repeat(64);
const CALL = "sub.token --action status --arg resource=staging/web";
const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000).toISOString();

/** A gate that has allowed one call, so its ledger knows the root and sub's token. */
async function gate() {
  const desk = deskWithChain();
  await desk.ok("audit init", "verify proof.json --root root --record");
  const [upper, lower] = openToken(desk.read("sub.token")).links.map(({ id }) => id);
  const carry = (...statements) => desk.write("in", statements.map(({ wire }) => JSON.stringify(wire)).join("\n"));
  const size = async () => (await desk.json("audit")).records;
  return { desk, upper, lower, carry, size };
}

const revocation = (by, subject) => REVOCATION.sign(by, { subject }, Date.now());
const answer = (by, token, minutes = 5) => {
  const call = { root: root.did, token, action: "status", args_hash: HASH, audience: null };
  return APPROVAL.sign(by, { ...call, decision: "approve", expires_at: inMinutes(minutes) }, Date.now());
};
const assessment = (by, level) => {
  const hashes = { subject: HASH, material: HASH, findings: HASH };
  return ASSESSMENT.sign(by, { ...hashes, token: null, level, expires_at: inMinutes(5) }, Date.now());
};

test("audit add says what effect each statement has, and adds none twice", async () => {
  const { desk, upper, lower, carry, size } = await gate();
  const mediator = signer("mediator");
  desk.write("kernel.json", JSON.stringify({ version: 1, mediation: { mediators: [mediator.did], actions: ["x"] } }));
  await desk.ok("kernel freeze kernel.json --key root");
  const pause = PAUSE.sign(root, { subject: stranger.did }, Date.now());
  const resume = (by, id) => RESUME.sign(by, { subject: stranger.did, pauses: [id] }, Date.now());
  const cases = [
    [revocation(stranger, coder.did), "none", "except in the signer's own beliefs, only the key itself or a root"],
    [revocation(stranger, lower), "none", "is none of those"],
    [revocation(sub, upper), "none", "is none of those"],
    [revocation(stranger, HASH), "unknown", "no token in this ledger"],
    [revocation(root, HASH), "in_force", null],
    [answer(root, lower), "in_force", null],
    [answer(root, HASH, -1), "none", "it expired"],
    [answer(coder, lower), "none", "has no say"],
    [answer(coder, HASH), "unknown", "does not hold its token"],
    [assessment(stranger, 3), "none", "as a mediator"],
    [assessment(mediator, 3), "in_force", null],
    [resume(coder, pause.id), "none", "only a root may resume"],
    [resume(root, HASH), "none", "names no pause"],
    [pause, "in_force", null],
  ] as const;
  carry(...cases.map(([statement]) => statement));
  const expected = cases.map(([{ id }, effect, why]) => ({ id, effect, why: why && expect.stringContaining(why) }));
  const first = await desk.json("audit add in");
  expect(first).toMatchObject({ exit: 0, statements: expected, place: desk.path("home/ledger.db") });
  expect(first.records).toHaveLength(cases.length - 1);

  const before = await size();
  expect(await desk.json("audit add in")).toMatchObject({ exit: 0, statements: expected, records: [] });
  const { status, stderr } = await desk.run("audit add in");
  expect([status, await size(), stderr.match(/^warning: .* has no effect here: /gm)?.length]).toEqual([0, before, 8]);
  expect(stderr).not.toContain("recorded");
  expect(await attemptCall(desk, CALL)).toBe("ok");
});

test("a stranger's pause is refused with all that came with it, even by a ledger that knows no root", async () => {
  const { desk, lower, carry, size } = await gate();
  carry(revocation(root, lower), PAUSE.sign(stranger, { subject: null }, Date.now()));
  expectFailure(await desk.run("audit add in"), 1, "only a root or the recorder may pause");
  expect([await size(), await attemptCall(desk, CALL)]).toEqual([2, "ok"]);
  await desk.ok("audit init --ledger new.db");
  expect(await desk.json("audit add in --ledger new.db")).toMatchObject({ exit: 1 });
  expect(await desk.json("audit add in --ledger new.db --root stranger")).toMatchObject({ records: [1, 2] });
});

test("a root pauses and resumes a gate from a laptop", async () => {
  const [{ desk }, laptop] = [await gate(), deskWithKeys()];
  const carried = async (command: string) => {
    await laptop.ok(`${command} --key root -o out.json`);
    await desk.ok(["audit", "add", laptop.path("out.json")]);
    return attemptCall(desk, CALL);
  };
  await desk.ok("pause coder");
  const [{ id }] = (await desk.json("pause --list")).pauses;
  expect(await desk.ok("pause --list")).toContain(id);
  expectFailure(await laptop.run("resume coder --key root -o out.json"), 2, "is not paused in the ledger at");
  expect([await carried(`resume coder --pause ${id}`), laptop.exists("home/ledger.db")]).toEqual(["ok", false]);

  expect(await carried("pause coder")).toBe("paused");
  desk.write("old.json", laptop.read("out.json"));
  expect(await carried("resume coder")).toBe("ok");
  expect((await desk.run("audit add old.json")).stderr).toContain("a root has already ended it");
  expect([await attemptCall(desk, CALL), await carried("pause")]).toEqual(["ok", "paused"]);

  await desk.ok("pause");
  expect(await carried("resume")).toBe("paused");
  expect((await desk.run(["audit", "add", laptop.path("out.json")])).stderr).toContain("is still paused");
  expectFailure(await laptop.run("pause --key root --no-record"), 2, "needs -o");
});

test("every command that records names its ledger", async () => {
  const { desk } = await gate();
  const place = desk.path("home/ledger.db");
  desk.write("kernel.json", '{"version":1}');
  const commands = [
    "delegate --key root --to coder --action a --any-resource -o t",
    "attenuate coder.token --to sub --action status -o t",
    "revoke --subject stranger --key root -o -",
    "approve proof.json --key root --yes -o a.json",
    "audit add a.json",
    "verify proof.json --root root --record",
    `exec --token ${CALL} --root root -- true {resource}`,
    "kernel freeze kernel.json --key root",
    "pause coder",
    "resume coder --key root",
  ];
  for (const command of commands) expect((await desk.run(command)).stderr, command).toContain(`ledger at ${place}`);
  for (const command of commands) expect(await desk.json(command), command).toMatchObject({ place });
});

test("an empty revocation list is cannot decide, wherever it is given, until it is sealed", async () => {
  const desk = deskWithChain();
  await desk.ok("audit init");
  desk.write("empty", "\uFEFF\r\n");
  for (const command of [
    "verify proof.json",
    "verify proof.json --record",
    "audit",
    "approve --pending",
    "--json audit",
  ]) {
    const { status, stdout, stderr } = await desk.run(`${command} --root root --revocations empty`);
    expect(status, command).toBe(2);
    expect(stdout + stderr, command).toContain("empty is empty, which is how a failed download");
  }
  expect(await desk.run("audit add empty")).toMatchObject({ status: 2, stderr: expect.stringContaining("is empty") });
  await desk.ok("revoke --seal --key root --list empty");
  await desk.ok("audit add empty");
  const sealed = await desk.run("verify proof.json --root root --revocations empty");
  expect(sealed).toMatchObject({ status: 0, stderr: expect.not.stringContaining("warning") });
});

test("a new token gets a warning for what the ledger holds against it", async () => {
  const { desk } = await gate();
  const warnings = async (command: string) => (await desk.json(command)).warnings.join();
  const give = "delegate --key root --action a --any-resource --to";
  expect((await desk.run("revoke --subject sub --key stranger --list l")).stderr).toContain("has no effect here");
  expect((await desk.run("revoke --seal --key stranger --list l")).stderr).toContain("only where its signer is a root");
  expect(await warnings(`${give} sub`)).toBe("");
  await desk.ok("revoke --subject sub --key root", "pause stranger");
  for (const command of [`${give} sub`, `${give} sub --no-record`, "attenuate coder.token --to sub --action status"])
    expect(await warnings(command)).toContain(`key ${sub.did} was revoked`);
  expect(await warnings(`${give} stranger`)).toContain("was paused");
  expect(await warnings(`${give} coder --require-approval a --approvers sub --threshold 1`)).toContain("is revoked");
  expect((await desk.run(`${give} sub`)).stderr).toMatch(/^warning: .* was revoked/m);
});
