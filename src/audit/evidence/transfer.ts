/** Moving a whole log: out of a ledger, and into an empty one. */

import { Refusal, within } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import type { JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { type Ledger, type LedgerWriter, PAGE, type Row } from "../../ledger/ledger.js";
import { snapshotKeys } from "../../ledger/pruned.js";
import { agentOf, lineOf, openRecord, RECORD_BYTES } from "../../ledger/records/record.js";
import { createLedger, openLedger } from "../../ledger/stores/index.js";
import type { Audit, AuditResult } from "../check/audit.js";
import { isLead } from "../check/lead.js";
import type { LogAudit } from "../check/log-audit.js";
import type { Source } from "../check/source.js";
import { HeldAnswers } from "../queries/held-answers.js";

/** Copies records as they stand, checking nothing: a damaged ledger is evidence too. Returns how many there were. */
export async function exportLog(
  source: Source,
  write: (text: string) => Promise<void>,
  redact = false,
): Promise<number> {
  let count = 0;
  for await (const batch of source.batches) {
    const lines = batch.map(({ text }) => {
      if (!isLead(text)) count++;
      if (!redact && !text.includes("\n")) return text;
      const line = within(`record ${count}`, () => parseJson(text, RECORD_BYTES)) as JsonObject;
      return writeJson(redact ? { ...line, attachment: undefined } : line);
    });
    await write(lines.map((line) => `${line}\n`).join(""));
  }
  return count;
}

function* batched<T>(items: Iterable<T>, sizeOf: (item: T) => number): Generator<T[]> {
  let batch: T[] = [];
  let size = 0;
  for (const item of items) {
    size += sizeOf(item);
    batch.push(item);
    if (batch.length < PAGE.records && size < PAGE.bytes) continue;
    yield batch;
    batch = [];
    size = 0;
  }
  yield batch;
}

/** The rows that a pruned ledger keeps of its start, in order. */
function* startRows({ scratch, sequence }: LogAudit): Generator<Row> {
  const peaks = [...sequence.startSubtrees];
  const bare = ([seq, subtrees]: (typeof peaks)[number]): Row => ({ seq, id: "", agent: null, subtrees, line: "" });
  for (const { seq, line } of scratch.lasting(0)) {
    if (seq > sequence.start) break;
    const passed = peaks.splice(0, peaks.filter(([peak]) => peak <= seq).length);
    yield* passed.filter(([peak]) => peak < seq).map(bare);
    const record = openRecord(line);
    yield { seq, id: record.id, agent: agentOf(record), subtrees: sequence.startSubtrees.get(seq) ?? [], line };
  }
  yield* peaks.map(bare);
}

/** Makes the new ledger a pruned one, if the log is. */
async function fillStart(writer: LedgerWriter, log: LogAudit): Promise<void> {
  const { prune } = log;
  const { snapshot } = log.start;
  if (!prune) return;
  for (const batch of batched(startRows(log), ({ line }) => line.length)) await writer.append(batch, new Map());
  const stored = { hash: snapshot.hash, parts: snapshot.parts };
  const facts = new FactSheet(writer);
  let part = 0;
  for (const keys of snapshotKeys(stored))
    await writer.append([], new Map(keys.map((key) => [key, JSON.stringify(snapshot.part(part++))])));
  facts.set(FACT.pruned, writeJson(prune.wire));
  facts.set(FACT.snapshots, [{ ...stored, size: prune.payload.size }]);
  await writer.append([], facts.changes);
  await writer.markPruned();
}

async function fill(
  writer: LedgerWriter,
  { place }: Ledger,
  id: string,
  rows: Iterable<Row>,
  audit: Audit,
): Promise<void> {
  const { seq } = await writer.head();
  if (seq > 0)
    throw new Refusal("usage", `the ledger at ${place} holds ${seq} record(s); a log goes only into an empty one`);
  await writer.rename(id);
  await fillStart(writer, audit.logs[0] as LogAudit);
  for (const batch of batched(rows, ({ line }) => line.length)) await writer.append(batch, new Map());
  const facts = audit.scratch.each<{ key: string; value: string }>("SELECT key, value FROM facts");
  for (const batch of batched(facts, ({ value }) => value.length)) {
    await writer.append([], new Map(batch.map(({ key, value }) => [key, value])));
  }
}

/** Audits one log and, only if it passes, stores its records and the facts that they fold to, in one transaction. */
export async function importLog(audit: Audit, location: string): Promise<AuditResult> {
  audit.rewind();
  const kept = new HeldAnswers<Pick<Row, keyof Row>>(audit.scratch);
  const result = await audit.run({
    onRecord(reviewed) {
      const { record, subtrees = [] } = reviewed;
      kept.add(reviewed, { seq: record.seq, id: record.id, agent: agentOf(record), subtrees, line: lineOf(record) });
    },
  });
  const id = result.logs[0]?.ledger;
  if (!result.ok || !id) return result;
  await createLedger(location, id);
  const ledger = await openLedger(location);
  try {
    await ledger.write((writer) => fill(writer, ledger, id, kept.believed(result.logs), audit));
  } finally {
    await ledger.close();
  }
  return result;
}
