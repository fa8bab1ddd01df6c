/** What a pruned log's audit believes, and what happens when something else reaches the ledger during a prune. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withArchives } from "../../../src/audit/check/archives.js";
import { Audit } from "../../../src/audit/check/audit.js";
import { saveSnapshot } from "../../../src/audit/check/snapshot.js";
import { ledgerSource, type Source } from "../../../src/audit/check/source.js";
import { exportLog } from "../../../src/audit/evidence/transfer.js";
import { eraseRecord } from "../../../src/audit/retention/erase.js";
import { pruneLedger } from "../../../src/audit/retention/prune.js";
import { Refusal } from "../../../src/core/base/refusal.js";
import { writeJson } from "../../../src/core/json/write.js";
import { PRUNE } from "../../../src/core/statements/retention.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import type { Ledger } from "../../../src/ledger/ledger.js";
import { openRecord } from "../../../src/ledger/records/record.js";
import { treeHeadOf } from "../../../src/ledger/tree/checkpoint.js";
import { checkInclusion, proveInclusion } from "../../../src/ledger/tree/merkle-proofs.js";
import { codeOf, NOW, proofOf, root, stranger, tokenOf } from "../../support/core.js";
import {
  auditLog,
  auditSources,
  gateOn,
  linesOf,
  newLedger,
  present,
  recorder,
  recordRevocation,
  scratchFolder,
  smallLog,
} from "../../support/custody.js";

const TRUST = { roots: [root.publicKey], recorders: [recorder.publicKey] };

const prune = (ledger: Ledger, archive = scratchFolder(), { by = root, before = NOW * 2 } = {}) =>
  pruneLedger({ ledger, recorder }, by, { before, archive, audit: TRUST });

async function exported(ledger: Ledger) {
  const texts = [];
  await exportLog(ledgerSource(ledger), async (text) => void texts.push(text));
  return texts.join("").trimEnd().split("\n");
}

async function stateAfter(source: Source) {
  const audit = new Audit([source], TRUST);
  const { error } = await audit.run();
  const { hash } = saveSnapshot(audit.logs[0]);
  audit.close();
  return { error, hash };
}

/** A root whose signing takes long enough for `meanwhile` to happen. */
const slowRoot = (meanwhile: () => Promise<unknown>) => ({
  ...root,
  did: root.did,
  publicKey: root.publicKey,
  sign: (message) => meanwhile().then(() => root.sign(message)),
});

test.each([1, 2, 3, 4, 5, 6, 7, 8, 9])(
  "an audit that resumes after record %i ends as one that read it all",
  async (size) => {
    const [ledger, folder, token] = [await newLedger(), scratchFolder(), tokenOf({ budget: 10 })];
    let now = NOW;
    const gate = gateOn(ledger, { clock: () => now++ });
    for (const cost of [1, 2, 20, 3]) await gate.admit({ proof: proofOf(token, { args: { cost } }), via: "exec" });
    await recordRevocation(ledger, revokeKey(root, stranger.did, { now: NOW }), recorder, now++);
    for (const of of [2, 5]) await gate.recordOutcome(of, { status: "ok", duration_ms: 1, output: null });
    await present(gate, proofOf(tokenOf({ max_uses: 2 })));
    const lines = await linesOf(ledger);
    const { moved } = await prune(ledger, folder, { before: openRecord(lines[size - 1]).time + 1 });
    expect(moved.last).toBeGreaterThanOrEqual(size);

    const whole = await stateAfter(withArchives(ledgerSource(ledger), folder));
    expect(whole.error).toBeUndefined();
    expect(await stateAfter(ledgerSource(ledger))).toEqual(whole);
    const head = await treeHeadOf(ledger);
    for (const { id, seq } of lines.slice(moved.last).map((line) => openRecord(line)))
      expect(checkInclusion(id, seq, await proveInclusion(ledger.subtrees, seq, head.size), head)).toBe(true);
  },
);

test("a gate that forgot what was spent before the cut is caught, though it forgot before the prune", async () => {
  const [ledger, token] = [await newLedger(), tokenOf({ budget: 10 })];
  const [spent, dear] = [6, 7].map((cost) => proofOf(token, { args: { cost } }));
  const forget = async () => {
    const keys = [...(await ledger.factsUnder("")).keys()].filter((key) => /^(?:nonce|usage):/.test(key));
    await ledger.write((writer) => writer.append([], new Map(keys.map((key) => [key, null]))));
  };
  await present(gateOn(ledger), spent);
  await forget();
  await prune(ledger);
  expect(await present(gateOn(ledger), dear)).toEqual(["ok"]);
  await forget();
  expect(await present(gateOn(ledger), spent)).toEqual(["ok"]);
  const { findings } = await auditLog(await exported(ledger));
  expect(findings.filter(({ type }) => type === "wrongly-allowed")).toMatchObject([
    { record: 4, message: expect.stringContaining("budget") },
    { record: 5, message: expect.stringContaining("already used") },
  ]);
});

describe("a pruned log is not believed", () => {
  const resigned = (line: string, by: typeof root, change = {}) => {
    const { type: _type, ...fields } = PRUNE.open(JSON.parse(line)).payload;
    return writeJson(PRUNE.sign(by, { ...fields, ...change }, NOW).wire);
  };

  test.for([
    ["with no snapshot", (lines) => lines.toSpliced(1, 1), "snapshot_unsigned"],
    ["with an altered one", (lines) => lines.with(1, lines[1].replace(':"', ':"AAAA')), "snapshot_unsigned"],
    [
      "with an altered statement",
      (lines) => lines.with(0, lines[0].replace('"size":6', '"size":5')),
      "snapshot_unsigned",
    ],
    ["on the recorder's word", (lines) => lines.with(0, resigned(lines[0], recorder)), "snapshot_unsigned"],
    ["on a root's word that no record holds", (lines) => lines.with(0, resigned(lines[0], root)), "snapshot_unsigned"],
    [
      "on a word about other records",
      (lines) => lines.with(0, resigned(lines[0], root, { size: 5 })),
      "snapshot_unsigned",
    ],
    ["with no lead at all", (lines) => lines.slice(2), "record_missing"],
    ["with no records", (lines) => lines.slice(0, 2), "snapshot_unsigned"],
  ] as const)("%s", async ([, change, code]) => {
    const { ledger } = await smallLog();
    await prune(ledger);
    const lines = await exported(ledger);
    expect(await auditLog(lines)).toMatchObject({ ok: true, records: 1 });
    for (const roots of [[root.publicKey], []])
      expect(await auditLog(change(lines), { roots })).toMatchObject({ error: { code }, records: 0 });
  });

  test("if its root's term had ended, or an archived record's recorder is revoked since", async () => {
    const { ledger } = await smallLog();
    await prune(ledger);
    const lines = await exported(ledger);
    const terms = [{ key: root.did, role: "root", until: NOW }] as const;
    expect((await auditLog(lines, { terms })).error.code).toBe("snapshot_unsigned");
    const revocations = [revokeKey(root, recorder.did, { now: NOW })];
    expect((await auditLog(lines, { revocations })).error).toMatchObject({ code: "untrusted_recorder", record: 1 });
  });
});

describe("a prune removes nothing if, since its audit began,", () => {
  test("a record that it archived was erased", async () => {
    const [{ ledger }, folder] = [await smallLog(), scratchFolder()];
    const by = slowRoot(() => eraseRecord({ ledger, recorder }, root, { seq: 2, reason: "r" }));
    await expect(prune(ledger, folder, { by })).rejects.toThrow("record 2 was erased meanwhile");
    expect(await linesOf(ledger)).toHaveLength(7);
    const [left] = readdirSync(folder);
    expect(await prune(ledger, folder)).toMatchObject({ moved: { last: 7 }, unused: [join(folder, left)] });
    expect([...(await ledger.factsUnder("snapshot:")).keys()]).toHaveLength(1);
  });

  test("another prune came first", async () => {
    const [{ ledger }, folder] = [await smallLog(), scratchFolder()];
    await expect(prune(ledger, folder, { by: slowRoot(() => prune(ledger, folder)) })).rejects.toThrow(
      "pruned meanwhile",
    );
    expect(await auditSources([withArchives(ledgerSource(ledger), folder)])).toMatchObject({ ok: true, records: 7 });
    expect(await auditSources([ledgerSource(ledger)])).toMatchObject({ ok: true, records: 1 });
  });
});

test("a second run finishes a prune whose store failed, but only while the archive is there", async () => {
  const [{ ledger }, folder] = [await smallLog(), scratchFolder()];
  const failing = Object.assign(Object.create(ledger), {
    async write(work) {
      if ((await ledger.head()).seq > 6) throw new Refusal("ledger_unavailable", "the disk is full");
      return ledger.write(work);
    },
  });
  await expect(prune(failing, folder)).rejects.toThrow("archived, but not yet all removed: the disk is full");
  await expect(prune(ledger, scratchFolder(), { before: 0 })).rejects.toThrow("cannot read the archive");
  expect(await linesOf(ledger)).toHaveLength(7);
  expect(await prune(ledger, folder, { before: 0 })).toMatchObject({ moved: null, resumed: true });
  expect((await linesOf(ledger)).map((line) => openRecord(line).payload.kind)).toEqual([
    "grant",
    "revocation",
    "prune",
  ]);
  rmSync(folder, { recursive: true });
  expect(await prune(ledger, folder, { before: 0 })).toMatchObject({ resumed: false });
});

test("the file shrinks under an open gate, and an audit that the prune overtakes does not cry tampering", async () => {
  const [ledger, token, folder] = [await newLedger(), tokenOf(), scratchFolder()];
  const gate = gateOn(ledger);
  await present(gate, ...Array.from({ length: 1200 }, (_, n) => proofOf(token, { args: { n } })));
  const size = () => statSync(ledger.place).size + statSync(`${ledger.place}-wal`).size;
  const [before, audit] = [size(), new Audit([ledgerSource(ledger)], TRUST)];
  const { error } = await audit.run({ onBatch: () => prune(ledger, folder, { before: NOW + 1 }).then(() => false) });
  audit.close();
  expect(error).toMatchObject({
    kind: "CannotDecide",
    message: expect.stringContaining("pruned while it was being read"),
  });
  expect(size()).toBeLessThan(before / 10);
  expect(codeOf(await gate.admit({ proof: proofOf(token) }))).toBe("ok");
  expect((await exported(ledger)).filter((line) => line.startsWith('{"snapshot"')).length).toBeGreaterThan(1);
  expect(await auditSources([ledgerSource(ledger)])).toMatchObject({ ok: true, records: 2 });
});
