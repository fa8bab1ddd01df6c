/** An audit that goes on from its own earlier one must give what a plain one gives. */
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withArchives } from "../../../src/audit/check/archives.js";
import { Audit, type AuditOptions } from "../../../src/audit/check/audit.js";
import { SNAPSHOTS_KEPT, SnapshotFolder } from "../../../src/audit/check/snapshot-folder.js";
import { ledgerSource, type Source } from "../../../src/audit/check/source.js";
import { headlineOf } from "../../../src/audit/queries/incident/headline.js";
import { eraseRecord } from "../../../src/audit/retention/erase.js";
import { pruneLedger } from "../../../src/audit/retention/prune.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import { lineOf, openRecord } from "../../../src/ledger/records/record.js";
import { parseCheckpoint, signCheckpoint, treeHeadOf } from "../../../src/ledger/tree/checkpoint.js";
import { spoiled } from "../../cli/logs.js";
import { coder, NOW, proofOf, root, seeded, stranger, sub, tokenOf } from "../../support/core.js";
import {
  checkpointOf,
  gateOn,
  newLedger,
  recorder,
  recordRevocation,
  rewritten,
  scratchFolder,
  smallLog,
  sourceOf,
} from "../../support/custody.js";

const TRUST = { roots: [root.publicKey], recorders: [recorder.publicKey] };

const newFolder = () => new SnapshotFolder(scratchFolder(), "1");

const fileOf = (lines: readonly string[]): Source => ({
  ...sourceOf(lines, "log", 3000),
  again: () => sourceOf(lines).batches,
});

async function audited(source: Source, options: Partial<AuditOptions>, folder?: SnapshotFolder) {
  const audit = new Audit([source], { ...TRUST, ...options }, folder);
  try {
    const { result, headline } = await headlineOf(audit, { nameOf: () => undefined, now: NOW });
    const not_checked = result.not_checked.filter((gap) => !gap.includes("already audited"));
    return {
      told: { ...result, not_checked, headline },
      skipped: audit.logs[0].start.skipped,
      notes: audit.ownSnapshots?.notes,
    };
  } finally {
    audit.close();
  }
}

/** A ledger, and the things that can happen to it. */
async function story() {
  const [ledger, archive] = [await newLedger(), scratchFolder()];
  const tokens = [tokenOf({ budget: 10 }), tokenOf({ max_uses: 3 }, []), tokenOf({ action_scope: ["logs"] })];
  const [proofs, calls] = [[], []];
  let now = NOW;
  const gate = gateOn(ledger, { clock: () => now++ });
  const admit = async (proof) => {
    await gate.admit({ proof, via: "exec" });
    calls.push((await ledger.head()).seq);
  };
  const call = (n: number) => {
    proofs.push(proofOf(tokens[n % 3], { args: { cost: n } }));
    return admit(proofs.at(-1));
  };
  const leak = (n: number) => revokeKey(root, [coder, sub][n % 2].did, { now, compromisedAt: NOW + n });
  const steps = {
    call,
    another: call,
    replay: (n: number) => admit(proofs[n % proofs.length]),
    outcome: (n: number) => gate.recordOutcome(calls[n % calls.length], { status: "ok", duration_ms: 1, output: null }),
    async forget() {
      const keys = [...(await ledger.factsUnder("")).keys()].filter((key) => /^(?:nonce|usage):/.test(key));
      await ledger.write((writer) => writer.append([], new Map(keys.map((key) => [key, null]))));
      await admit(proofs[0]);
    },
    clock: async (n: number) => {
      now -= n;
    },
    leak: (n: number) => recordRevocation(ledger, leak(n), recorder, now++),
    // A record that was archived or erased already is refused, which is part of the story.
    erase: (n: number) =>
      eraseRecord({ ledger, recorder }, root, { seq: calls[n % calls.length], reason: "r" }).catch(() => undefined),
    prune: (n: number) =>
      pruneLedger({ ledger, recorder }, root, { before: NOW + n, archive, audit: { ...TRUST, failOn: [] } }),
  };
  await call(0);
  const checkpoint = async () => parseCheckpoint(signCheckpoint(recorder, ledger.id, await treeHeadOf(ledger)));
  return { ledger, archive, steps, leak, checkpoint };
}

test("whatever happens before and after each checkpoint, going on gives the plain audit's result", async () => {
  const names = ["call", "another", "replay", "outcome", "forget", "clock", "leak", "erase", "prune"] as const;
  const day = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(7)), { maxLength: 6 });
  const [found, ways] = [new Set<string>(), new Set<string>()];
  const property = async (days, listed: number | null, isWhole: boolean) => {
    const [{ ledger, archive, steps, leak, checkpoint }, folder] = [await story(), newFolder()];
    const source = () => (isWhole ? withArchives(ledgerSource(ledger), archive) : ledgerSource(ledger));
    let earlier = [];
    for (const events of days) {
      for (const [name, n] of events) await steps[name](n);
      const latest = await checkpoint();
      const given = { failOn: [], revocations: earlier.length > 0 && listed !== null ? [leak(listed)] : [] };
      const plain = await audited(source(), { ...given, checkpoints: [latest, ...earlier] });
      const fast = await audited(source(), { ...given, checkpoints: [latest], audited: earlier }, folder);
      expect(fast.told).toEqual(plain.told);
      if (fast.skipped) for (const { type, record } of fast.told.findings) if (record <= fast.skipped) found.add(type);
      if (earlier.length > 0) ways.add(`${fast.skipped ? "on" : "again"}${fast.told.logs[0].pruned ? ", pruned" : ""}`);
      earlier = [latest];
    }
  };
  const days = fc.array(day, { minLength: 3, maxLength: 3 });
  await fc.assert(fc.asyncProperty(days, fc.option(fc.nat(7), { freq: 2 }), fc.boolean(), property), seeded(30));
  expect([...ways].sort()).toEqual(["again", "again, pruned", "on", "on, pruned"]);
  expect([...found]).toEqual(
    expect.arrayContaining(["after-compromise", "wrongly-allowed", "replay", "erased", "no-outcome", "scope-creep"]),
  );
}, 60_000);

async function remembered(size = 4) {
  const [{ lines }, folder] = [await smallLog(), newFolder()];
  const given = { audited: [checkpointOf(lines.slice(0, size))] };
  await audited(fileOf(lines), { checkpoints: given.audited }, folder);
  return { lines, folder, given };
}

test.for([
  ["an old record is edited", (lines) => lines.with(1, spoiled(lines[1]))],
  ["an old argument is edited", (lines) => lines.with(1, lines[1].replace("naïve", "naive"))],
  ["an old call is redacted", (lines) => lines.with(1, lineOf(openRecord(lines[1]), true))],
  ["an old record is removed", (lines) => lines.toSpliced(2, 1)],
  ["the log is cut", (lines) => lines.slice(0, 3)],
  ["history is rewritten", (lines) => rewritten(lines, 2)],
  ["a new record is edited", (lines) => lines.with(4, spoiled(lines[4]))],
  ["a new record is removed", (lines) => lines.toSpliced(4, 1)],
  ["an old record comes again", (lines) => lines.toSpliced(4, 0, lines[3])],
] as const)("it fails as it would with no state if %s", async ([, change]) => {
  const { lines, folder, given } = await remembered();
  const changed = change(lines);
  const { told } = await audited(fileOf(changed), given, folder);
  expect(told.ok).toBe(false);
  expect(told).toEqual((await audited(fileOf(changed), given)).told);
});

test("an edit to an old row of a ledger is caught", async () => {
  const [{ ledger, lines }, folder] = [await smallLog(), newFolder()];
  const given = { audited: [checkpointOf(lines.slice(0, 4))] };
  await audited(ledgerSource(ledger), { checkpoints: given.audited }, folder);
  expect((await audited(ledgerSource(ledger), given, folder)).skipped).toBe(4);
  await ledger.write((writer) => writer.rewrite(2, lines[1].replace("naïve", "naive")));
  expect((await audited(ledgerSource(ledger), given, folder)).told.error).toMatchObject({
    code: "record_altered",
    record: 2,
  });
});

test("a recorder that is revoked since is doubted from the first record", async () => {
  const { lines, folder, given } = await remembered();
  const revocations = [revokeKey(root, recorder.did, { now: NOW })];
  expect(await audited(fileOf(lines), { ...given, revocations }, folder)).toMatchObject({
    skipped: 4,
    told: { records: 0, error: { code: "untrusted_recorder", record: 1 } },
  });
});

test("state is used only under the trust, the release and the checkpoints that it was made with", async () => {
  const { lines, folder, given } = await remembered();
  const others: [Partial<AuditOptions>, SnapshotFolder, string][] = [
    [{ roots: [stranger.publicKey] }, folder, "no state"],
    [{ recorders: [recorder.publicKey, stranger.publicKey] }, folder, "no state"],
    [{ terms: [{ key: root.did, role: "root", until: NOW - 1 }] }, folder, "no state"],
    [{}, new SnapshotFolder(folder.path, "2"), "no state"],
    [{ checkpoints: [checkpointOf(rewritten(lines, 2).slice(0, 2))] }, folder, "checkpoint at 2 records"],
  ];
  for (const [other, kept, cause] of others) {
    expect(await audited(fileOf(lines), { ...given, ...other }, kept)).toEqual({
      told: (await audited(fileOf(lines), { ...given, ...other })).told,
      skipped: 0,
      notes: [expect.stringContaining(cause)],
    });
  }
  expect(await audited(fileOf(lines), given, folder)).toMatchObject({ skipped: 4, notes: [] });
  expect((await audited(fileOf(lines), { checkpoints: given.audited }, folder)).skipped).toBe(0);
  expect((await audited(sourceOf(lines), given, folder)).notes).toEqual([expect.stringContaining("only once")]);
});

test("an older checkpoint that the earlier audit passed is still compared", async () => {
  const [{ lines }, folder] = [await smallLog(), newFolder()];
  const [old, latest] = [2, 4].map((size) => checkpointOf(lines.slice(0, size)));
  await audited(fileOf(lines), { checkpoints: [old, latest] }, folder);
  const goOn = (checkpoint) => audited(fileOf(lines), { checkpoints: [checkpoint], audited: [latest] }, folder);
  expect(await goOn(old)).toMatchObject({ skipped: 4, told: { ok: true } });
  expect(await goOn(checkpointOf(rewritten(lines, 2).slice(0, 2)))).toMatchObject({
    skipped: 4,
    told: { error: { code: "history_rewritten" } },
  });
});

test("damaged state is named, passed over and made again", async () => {
  const { lines, folder, given } = await remembered();
  writeFileSync(join(folder.path, readdirSync(folder.path)[0]), "x", { flag: "a" });
  expect(await audited(fileOf(lines), given, folder)).toMatchObject({
    told: { ok: true },
    skipped: 0,
    notes: [expect.stringContaining("is damaged")],
  });
  expect((await audited(fileOf(lines), given, folder)).skipped).toBe(4);
});

test("an audit that fails keeps nothing, and the folder holds only the latest states", async () => {
  const [{ lines }, folder] = [await smallLog(), newFolder()];
  await audited(fileOf(lines.with(5, spoiled(lines[5]))), { checkpoints: [checkpointOf(lines.slice(0, 4))] }, folder);
  expect(readdirSync(folder.path)).toEqual([]);
  for (let round = 0; round <= SNAPSHOTS_KEPT; round++) {
    const other = rewritten(lines, 6);
    await audited(fileOf(other), { checkpoints: [checkpointOf(other)] }, folder);
  }
  expect(readdirSync(folder.path)).toHaveLength(SNAPSHOTS_KEPT);
});
