/** Ledgers, gates, logs and audits for tests. What a test opens here is closed and removed when it ends. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { onTestFinished } from "vitest";
import { Audit, type AuditOptions } from "../../src/audit/check/audit.js";
import { logSource, type Source } from "../../src/audit/check/source.js";
import type { Signer } from "../../src/core/crypto/identity.js";
import { type Revocation, revokeKey } from "../../src/core/statements/revocation.js";
import { Gate, type GateOptions } from "../../src/gate/gate.js";
import { type Ledger, pages } from "../../src/ledger/ledger.js";
import { Recorder } from "../../src/ledger/recorder.js";
import { addRevocation } from "../../src/ledger/records/entries.js";
import type { Attachment, Body, RecordKind } from "../../src/ledger/records/kinds.js";
import { type CustodyRecord, lineOf, openRecord, signRecord } from "../../src/ledger/records/record.js";
import { createLedger, openLedger } from "../../src/ledger/stores/index.js";
import { parseCheckpoint, signCheckpoint } from "../../src/ledger/tree/checkpoint.js";
import { Frontier } from "../../src/ledger/tree/merkle.js";
import { codeOf, NOW, proofOf, root, signer, stranger, tokenOf } from "./core.js";

export const recorder = signer("recorder");

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "trustchain-custody-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function opened(location: string) {
  const ledger = await openLedger(location);
  onTestFinished(() => ledger.close());
  return ledger;
}

export async function newLedger(location = join(scratchFolder(), "ledger.db")) {
  await createLedger(location);
  return opened(location);
}

/** A gate that trusts `root`, signs as `recorder` and thinks it is `NOW`. */
export const gateOn = (ledger: Ledger, options: Partial<GateOptions> = {}) =>
  new Gate({ ledger, recorder, roots: [root.publicKey], clock: () => NOW, ...options });

/** Presents the proofs in order. Gives "ok", or the code of the refusal, for each. */
export async function present(gate: Gate, ...proofs: (string | object)[]) {
  return (await Promise.all(proofs.map((proof) => gate.admit({ proof })))).map(codeOf);
}

export const recordRevocation = (ledger: Ledger, revocation: Revocation, by = recorder, now = NOW) =>
  new Recorder(ledger, by, () => now).transact((draft) => addRevocation(draft, revocation));

export async function linesOf(ledger: Ledger) {
  const lines: string[] = [];
  for await (const page of pages(ledger)) lines.push(...page.map(({ line }) => line));
  return lines;
}

/** The log of a new gate that was shown these proofs. */
export async function logOf(...proofs: (string | object)[]) {
  const ledger = await newLedger();
  await present(gateOn(ledger), ...proofs);
  return linesOf(ledger);
}

export const recordsOf = async (ledger: Ledger) => (await linesOf(ledger)).map((line) => openRecord(line));

export const lastRecord = async <K extends RecordKind = "action">(ledger: Ledger) =>
  (await recordsOf(ledger)).at(-1) as CustodyRecord<K>;

export const textOf = (lines: readonly string[]) => lines.map((line) => `${line}\n`).join("");

/** A log from its lines, its text or its bytes, delivered `chunk` bytes at a time. */
export function sourceOf(log: readonly string[] | string | Buffer, name = "log", chunk = 65_536) {
  const bytes = Buffer.from(typeof log === "string" || Buffer.isBuffer(log) ? log : textOf(log));
  const count = Math.ceil(bytes.length / chunk);
  const chunks = Array.from({ length: count }, (_, index) => bytes.subarray(index * chunk, (index + 1) * chunk));
  return logSource(name, Readable.from(chunks));
}

/** An audit that trusts `root` and `recorder`. */
export async function auditSources(sources: Source[], options: Partial<AuditOptions> = {}) {
  const audit = new Audit(sources, { roots: [root.publicKey], recorders: [recorder.publicKey], ...options });
  try {
    return await audit.run();
  } finally {
    audit.close();
  }
}

export const auditLog = (log: readonly string[] | string | Buffer, options?: Partial<AuditOptions>) =>
  auditSources([sourceOf(log)], options);

/** A checkpoint over these lines. */
export function checkpointOf(lines: readonly string[], by = recorder) {
  const records = lines.map((line) => openRecord(line));
  const tree = new Frontier();
  for (const { id } of records) tree.push(id);
  return parseCheckpoint(signCheckpoint(by, records[0].payload.ledger, { size: tree.size, root: tree.root() }));
}

export interface Rewrite {
  by?: Signer;
  fields?: object;
  attachment?: Attachment | null;
  time?: number;
}

/** Keeps the records before number `from`, changes that one, and signs it and the rest into a new, unbroken chain. */
export function rewritten(lines: readonly string[], from: number, change: Rewrite = {}) {
  const result = lines.slice(0, from - 1);
  let prev = from > 1 ? openRecord(lines[from - 2]).id : null;
  for (const line of lines.slice(from - 1)) {
    const old = openRecord(line);
    const edit = result.length === from - 1 ? change : {};
    const { type: _type, ledger, seq: _seq, prev: _prev, kernel, attachment: _hash, ...body } = old.payload;
    const record = signRecord(
      change.by ?? recorder,
      { ledger, seq: result.length + 1, prev, kernel },
      { ...body, ...edit.fields } as Body,
      edit.attachment === null ? undefined : (edit.attachment ?? old.attachment),
      edit.time ?? old.time,
    );
    result.push(lineOf(record));
    prev = record.id;
  }
  return result;
}

/** Six records: a grant, an allowed call, its outcome, a refused call, a revocation and another allowed call. */
export async function smallLog() {
  const ledger = await newLedger();
  const gate = gateOn(ledger);
  const token = tokenOf({ action_scope: ["deploy"], budget: 10 });
  await gate.admit({ proof: proofOf(token, { args: { cost: 0.1, note: "naïve 🚀 \u2028 \u007f" } }), via: "exec" });
  await gate.recordOutcome(2, { status: "exit 0", duration_ms: 5, output: null });
  await present(gate, proofOf(token, { args: { cost: 1 }, audience: "elsewhere" }));
  await recordRevocation(ledger, revokeKey(root, stranger.did, { now: NOW }));
  await present(gate, proofOf(token, { args: { cost: 1e-7 } }));
  return { ledger, lines: await linesOf(ledger) };
}
