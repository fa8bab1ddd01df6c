import { expect, test } from "vitest";
import type { AuditOptions } from "../../../src/audit/check/audit.js";
import { Audit } from "../../../src/audit/check/audit.js";
import { listRecords } from "../../../src/audit/queries/listing.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import { coder, MINUTE, NOW, proofOf, root, tokenOf } from "../../support/core.js";
import {
  auditSources,
  checkpointOf,
  linesOf,
  logOf,
  newLedger,
  recorder,
  recordRevocation,
  rewritten,
  smallLog,
  sourceOf,
} from "../../support/custody.js";

const together = (east: string[], west: string[], options?: Partial<AuditOptions>) =>
  auditSources([sourceOf(east, "east"), sourceOf(west, "west")], options);

async function revoking(subject: string) {
  const ledger = await newLedger();
  await recordRevocation(ledger, revokeKey(root, subject, { now: NOW - MINUTE }));
  return linesOf(ledger);
}

test("one proof allowed by two gates is a double spend, though each log holds alone", async () => {
  const token = tokenOf();
  const proof = proofOf(token);
  const [east, west] = [await logOf(proof), await logOf(proofOf(token), proof)];
  const message = "the same proof was allowed as record 2 of east";
  expect(await together(east, west)).toMatchObject({
    records: 5,
    findings: [{ type: "double-spend", log: 1, record: 3, agent: coder.did, message }],
  });
  expect((await together(east, west, { failOn: ["double-spend"] })).error?.kind).toBe("Findings");
});

test("two exports of one ledger are one gate, and two copies that went on apart are two", async () => {
  const { lines } = await smallLog();
  expect(await together(lines.slice(0, 4), lines)).toMatchObject({ ok: true, findings: [] });
  expect((await together(lines, rewritten(lines, 6))).findings).toMatchObject([{ type: "double-spend", record: 6 }]);
});

test("a revocation in one log tells against calls and recorders in another, in either order", async () => {
  const [calls, ofAgent, ofRecorder] = [
    await logOf(proofOf(tokenOf())),
    await revoking(coder.did),
    await revoking(recorder.did),
  ];
  expect((await together(calls, ofAgent)).findings).toMatchObject([{ type: "after-revocation", log: 0, record: 2 }]);
  expect((await together(ofAgent, calls)).findings).toMatchObject([{ type: "after-revocation", log: 1, record: 2 }]);
  expect((await together(calls, ofRecorder)).logs[0].problem?.code).toBe("untrusted_recorder");
});

test("a broken log is named, and the other is still reported", async () => {
  const [east, west] = [(await smallLog()).lines, (await smallLog()).lines];
  expect(await together(east.toSpliced(3, 1), west)).toMatchObject({
    error: { code: "record_missing", message: expect.stringMatching(/^east: record 4/) },
    logs: [{ verified: 3 }, { verified: 6, problem: null }],
  });
});

test("tampering in one log outranks a torn line in another", async () => {
  const [east, west] = [(await smallLog()).lines, (await smallLog()).lines];
  const { error } = await together(east.with(1, "{").slice(0, 2), west.toSpliced(4, 1));
  expect(error).toMatchObject({ kind: "Tampered", message: expect.stringMatching(/^west: record 5/) });
});

test("each checkpoint is held against its own ledger's log", async () => {
  const [east, west] = [(await smallLog()).lines, (await smallLog()).lines];
  const checkpoints = [checkpointOf(west), checkpointOf(east.slice(0, 3))];
  expect(await together(east, west, { checkpoints })).toMatchObject({
    ok: true,
    logs: [{ checkpoint: 3 }, { checkpoint: 6 }],
  });
  expect((await together(east, west.slice(0, 5), { checkpoints })).error?.message).toMatch(
    /^west: record 6 is missing/,
  );
});

test("records that overlapping exports share count once, in either order, and so do their findings", async () => {
  const { lines } = await smallLog();
  const [monday, whole] = [lines.slice(0, 4), await auditSources([sourceOf(lines)])];
  const revocations = [revokeKey(root, coder.did, { now: NOW - MINUTE })];
  const alone = await auditSources([sourceOf(lines)], { revocations });
  expect(alone.finding_counts["after-revocation"]).toBe(2);
  for (const [east, west] of [
    [monday, lines],
    [lines, monday],
    [lines, lines],
  ]) {
    expect(await together(east, west)).toMatchObject({ ok: true, records: 6, finding_counts: whole.finding_counts });
    expect((await together(east, west, { revocations })).finding_counts).toEqual(alone.finding_counts);
  }
  expect((await together(monday, lines)).logs.map(({ shared }) => shared)).toEqual([
    { log: 1, from: 1, to: 4 },
    undefined,
  ]);
});

test("a question lists a shared record once", async () => {
  const { lines } = await smallLog();
  const audit = new Audit(
    [lines.slice(0, 2), lines, lines.slice(0, 5)].map((log) => sourceOf(log)),
    { roots: [], recorders: [recorder.did] },
  );
  const rows = [];
  await listRecords(audit, {}, (row) => rows.push(`${row.log}:${row.seq}`));
  audit.close();
  expect(rows).toEqual(["1:1", "1:2", "1:3", "1:4", "1:5", "1:6"]);
});

test("an outcome in the next day's export counts, and that day's checkpoint does not cut the earlier one", async () => {
  const { lines } = await smallLog();
  expect((await auditSources([sourceOf(lines.slice(0, 2))])).finding_counts).toEqual({ "no-outcome": 1 });
  const checkpoints = [checkpointOf(lines)];
  expect(await together(lines.slice(0, 2), lines, { checkpoints })).toMatchObject({ ok: true, findings: [] });
  expect((await together(lines.slice(0, 2), lines.slice(0, 5), { checkpoints })).error?.message).toMatch(
    /^west: record 6 is missing/,
  );
});

test("two logs that differ under one number are a rewritten history, whichever is longer", async () => {
  const { lines } = await smallLog();
  const other = rewritten(lines, 3, { fields: { status: "exit 1" } });
  for (const [east, west] of [
    [lines, other],
    [lines.slice(0, 3), other],
    [other, lines.slice(0, 4)],
  ]) {
    expect((await together(east, west)).error).toMatchObject({
      code: "history_rewritten",
      record: 3,
      message: expect.stringMatching(/^east and west /),
    });
  }
});

test("an altered copy of a shared record is still found", async () => {
  const { lines } = await smallLog();
  const altered = lines.slice(0, 4).with(2, lines[2].replace("exit 0", "exit 1"));
  expect(await together(altered, lines)).toMatchObject({ error: { code: "record_altered" }, records: 6 });
});

test("a call whose outcome may lie past a break is not said to have none", async () => {
  const { lines } = await smallLog();
  const broken = [
    [lines.with(2, lines[2].replace("exit 0", "exit 1")), {}],
    [lines.toSpliced(2, 1), {}],
    [[...lines.slice(0, 2), lines[2].slice(0, 90)], {}],
    [lines.slice(0, 2), { checkpoints: [checkpointOf(lines)] }],
  ];
  for (const [log, options] of broken)
    expect(await auditSources([sourceOf(log)], options)).toMatchObject({ ok: false, records: 2, findings: [] });
});
