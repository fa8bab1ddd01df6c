/** Answers that must not read as an all-clear, or as an alarm, when they are neither. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { Audit, exposureOf, headlineOf, ledgerSource, listRecords, revokeKey, traceOf } from "../../../src/index.js";
import { assessment, enclosing, mediated, mediator } from "../../core/oversight.js";
import { site } from "../../gate/oversight.js";
import { coder, NOW, proofOf, root, tokenOf } from "../../support/core.js";
import { gateOn, newLedger, present, recorder, recordRevocation, smallLog, sourceOf } from "../../support/custody.js";
import { startGate } from "../../support/served.js";
import { call, sqlite } from "../retention/support.js";

const TRUST = { roots: [root.publicKey], recorders: [recorder.publicKey] };
const TELLING = { nameOf: () => undefined, now: NOW };
const PRUNE = "audit prune --before now --archive archive --key root --root root";
const DEPLOY = "t --action deploy --arg resource=web";

async function rowsOf(audit: Audit, filter = {}) {
  const rows = [];
  await listRecords(audit, filter, (row, event) => rows.push(event ?? row));
  return rows;
}

test("audit log --agent notices a record that was deleted", async () => {
  const desk = await sqlite.fresh();
  for (const _ of [1, 2]) await call(desk, DEPLOY);
  const db = new DatabaseSync(desk.path("home/ledger.db"));
  db.exec("DELETE FROM records WHERE seq = 2");
  db.close();
  expect(await desk.json("audit log --agent coder")).toMatchObject({
    exit: 1,
    error: { code: "record_missing", record: 2 },
  });
  expect(await desk.json("audit log --quick")).toMatchObject({ exit: 2, error: { code: "usage" } });
});

test("each question reads a ledger again, and a stream is refused a second time", async () => {
  const { ledger, lines } = await smallLog();
  const source = ledgerSource(ledger);
  for (const audit of [new Audit([source], TRUST), new Audit([source], TRUST)]) {
    expect(await audit.run()).toMatchObject({ ok: true, records: 6 });
    expect(await rowsOf(audit)).toHaveLength(6);
    expect((await exposureOf(audit, coder.did, { now: NOW })).calls).toHaveLength(3);
    for (const _ of [1, 2])
      expect(await traceOf(audit, "0".repeat(64))).toMatchObject({ result: { records: 6 }, complete: true });
    const running = headlineOf(audit, TELLING);
    await expect(rowsOf(audit)).rejects.toThrow("still running");
    await running;
    audit.close();
  }
  const once = new Audit([sourceOf(lines)], TRUST);
  await once.run();
  await expect(rowsOf(once)).rejects.toThrow("can be read only once");
  once.close();
});

test("an outcome reaches a SIEM as a failure only if it is one", async () => {
  const expected = {
    Success: ["ok", "exit 0", "HTTP 101", "HTTP 200", "HTTP 304"],
    Unknown: ["ended", "task", "input_required"],
    Failure: [
      "error",
      "exit 1",
      "signal SIGTERM",
      "HTTP 404",
      "HTTP 500",
      "not started",
      "stopped: paused",
      "cancelled",
    ],
  };
  const ledger = await newLedger();
  const gate = gateOn(ledger);
  for (const status of Object.values(expected).flat()) {
    const { record } = await gate.admit({ proof: proofOf(tokenOf()), via: "exec" });
    await gate.recordOutcome(record, { status, duration_ms: 1, output: null });
  }
  const audit = new Audit([ledgerSource(ledger)], TRUST);
  const found = { Success: [], Unknown: [], Failure: [] };
  for (const event of await rowsOf(audit, { ocsf: {} }))
    if (event.activity_name === "Outcome") found[event.status].push(event.status_code);
  audit.close();
  expect(found).toEqual(expected);
});

test("a trace says what an erasure or a prune hides from it", async () => {
  const desk = await sqlite.fresh();
  writeFileSync(desk.path("page"), "poison");
  writeFileSync(desk.path("summary"), "summary\n");
  await desk.ok("exec --token t --root root --action login --arg resource=web --input page -- echo summary {resource}");
  writeFileSync(desk.path("summary"), "summary web\n");
  await call(desk, `${DEPLOY} --input summary`);
  const trace = (flags = "") => desk.json(`audit trace page --root root ${flags}`);
  const page = async () => (await desk.run("audit report --root root --trace page")).stdout;
  expect(await trace()).toMatchObject({ complete: true, calls: [{ seq: 2 }, { seq: 4 }], possible: [] });

  await desk.ok("audit erase 2 --key root --root root --reason secret");
  expect(await trace()).toMatchObject({ complete: false, calls: [], possible: [{ seq: 2 }, { seq: 4 }] });
  expect((await desk.run("audit trace page --root root")).stdout).toContain("cannot tell");
  expect(await page()).toMatch(/cannot tell whether any call is downstream[\s\S]*2 calls may be downstream/);

  await desk.ok(PRUNE);
  expect(await trace()).toMatchObject({ complete: false, calls: [], possible: [] });
  expect(await page()).toMatch(/cannot tell whether any call is downstream[\s\S]*were not given/);
  expect((await trace("--archive archive")).possible).toHaveLength(2);
});

test("good archives are not called tampered with, and damaged ones are", async () => {
  const desk = await sqlite.fresh();
  for (const _ of [1, 2]) {
    for (const _ of [1, 2]) await call(desk, DEPLOY);
    await desk.ok(PRUNE);
  }
  await desk.ok("audit checkpoint -o later");
  const [first, second] = readdirSync(desk.path("archive"))
    .sort()
    .map((name) => `archive/${name}`);
  const verify = (files: string) => desk.json(`audit verify ${files} --root root --recorder recorder`);
  const undecided = { exit: 2, error: { code: "archived" } };
  expect(await verify(`${second} ${first}`)).toMatchObject({ exit: 0, records: 6 });
  expect(await verify(second)).toMatchObject(undecided);
  expect(await verify(`${first} --checkpoint later`)).toMatchObject(undecided);

  const lines = gunzipSync(readFileSync(desk.path(second)))
    .toString()
    .trimEnd()
    .split("\n");
  for (const at of [0, 1, 2]) {
    writeFileSync(desk.path(second), gzipSync(`${lines.toSpliced(at, 1).join("\n")}\n`));
    for (const files of [second, `${first} ${second}`])
      expect(await verify(files)).toMatchObject({ exit: 1, error: { record: 4 + at } });
  }
});

test("an approver's leak shows in the headline, the findings and its exposure", async () => {
  const desk = await sqlite.fresh("--require-approval deploy --approvers stranger");
  await call(desk, DEPLOY);
  await desk.ok("approve proof.json --root root --key stranger --yes");
  expect(await call(desk, DEPLOY)).toBe("allowed");
  const exposure = await desk.json("audit exposure stranger --root root");
  expect(exposure).toMatchObject({
    activity: [{ action: "deploy", verdict: "allowed", count: 1, role: "approver" }],
    named: [{ role: "approver" }],
    revoke: [expect.stringContaining("--key root")],
  });
  expect((await desk.run("audit exposure stranger")).stdout).toMatch(/on its word\n.*deploy.*approved by it/);
  await desk.ok("revoke --subject stranger --key root --compromised-at 1h");
  for (const flags of ["--root root", ""])
    expect(await desk.json(`audit ${flags}`)).toMatchObject({
      finding_counts: { "after-compromise": 1 },
      headline: { level: "grave", text: expect.stringContaining("stranger's key leaked: 1 call was allowed") },
    });
  expect((await desk.json("audit exposure stranger --root root")).named).toEqual([]);
});

test.each([
  ["mediator", mediator, NOW, 1],
  ["mediator", mediator, NOW + 1, 0],
  ["recorder", recorder, NOW, 1],
])("a %s's leak taints the calls from then on", async (role, key, compromisedAt, count) => {
  const { ledger, gate } = await site(mediated());
  const proof = proofOf(tokenOf({ action_scope: ["deploy"] }), { args: {} });
  expect(await present(gate, enclosing(proof, assessment(0, proof)))).toEqual(["ok"]);
  const recordsFrom = role === "recorder" ? { ledger: ledger.id, seq: 9 } : undefined;
  await recordRevocation(ledger, revokeKey(root, key.did, { now: NOW + 1, compromisedAt, recordsFrom }));
  const audit = new Audit([ledgerSource(ledger)], TRUST);
  expect((await headlineOf(audit, TELLING)).headline.incidents[0]).toMatchObject({ type: "leak", key: key.did, count });
  expect((await exposureOf(audit, key.did, { now: NOW })).activity).toMatchObject([{ role, count: 1 }]);
  audit.close();
});

async function vouched() {
  const desk = await sqlite.fresh();
  await desk.keys("bank", "reader");
  await desk.ok(
    ["delegate", ..."--key root --to coder --action pay -o pay".split(" "), "--where", "to vouched by bank"],
    "belief sign GB29 --key bank --confidence 0.9 -o 1.json",
    "belief sign --from 1.json --key reader --confidence 0.6 -o 2.json",
  );
  return desk;
}

const PAY = "pay --action pay --arg to=GB29 --belief 2.json";

test("a source's revocation of a hop is reported as in force, and its own leak taints the call", async () => {
  const desk = await vouched();
  expect(await call(desk, PAY)).toBe("allowed");
  const { stderr } = await desk.run("revoke --subject reader --key bank --list list");
  expect(stderr).toContain("revoked key reader");
  expect(stderr).not.toMatch(/no effect|warning/);
  expect((await desk.run("audit add list")).stderr).not.toContain("no effect");
  expect(await call(desk, PAY)).toBe("argument_not_allowed");
  await desk.ok("revoke --subject bank --key root --compromised-at 1h");
  expect((await desk.json("audit --root root")).headline.text).toContain("bank's key leaked: 1 call was allowed");
});

test("a served gate stores a source's revocation of a hop, and not a stranger's", async () => {
  const desk = await vouched();
  const gate = await startGate(desk, "--root home/keys/root.pub");
  const pay = async () => {
    await desk.ok(`invoke ${PAY} --force -o proof.json`);
    return (await desk.json(`verify proof.json --record ${gate.flags}`)).error?.code;
  };
  expect(await pay()).toBeUndefined();
  expect(await desk.json(`revoke --subject reader --key coder ${gate.flags}`)).toMatchObject({
    error: { code: "not_authorised" },
  });
  const { status, stderr } = await desk.run(`revoke --subject reader --key bank ${gate.flags}`);
  expect([status, /no effect|warning/.test(stderr)]).toEqual([0, false]);
  expect(await pay()).toBe("argument_not_allowed");
});
