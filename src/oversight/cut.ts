/** The moment at which a prune takes effect. Until its one last transaction, the ledger reads as it did before. */

import { createHash } from "node:crypto";
import { Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { writeJson } from "../core/json/write.js";
import type { Prune } from "../core/statements/retention.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, type LedgerReader, lineAt } from "../ledger/ledger.js";
import { prunedTo, snapshotKeys } from "../ledger/pruned.js";
import { openRecord } from "../ledger/records/record.js";
import { type LedgerAccess, transact } from "./recording.js";
import { briefly, sweep } from "./sweep.js";

/** The ledger as it was before its audit began. */
export interface Before {
  readonly pruned: number;
  readonly size: number;
}

function overtaken(cause: string): Refusal {
  return new Refusal("ledger_unavailable", `${cause} meanwhile, so this run removed nothing`, { hint: "run it again" });
}

async function checkFirst(reader: Pick<LedgerReader, "facts">, before: Before): Promise<void> {
  if ((await prunedTo(reader)) !== before.pruned) throw overtaken("the ledger was pruned");
}

/** A snapshot is listed before any part is written, so that a later run can remove what a killed one left. */
async function storeParts(
  ledger: Ledger,
  { payload }: Prune,
  before: Before,
  from: number,
  parts: readonly string[],
): Promise<void> {
  const { hash } = payload.snapshot;
  if (from + parts.length > payload.snapshot.parts) throw usage("the snapshot has fewer parts");
  await briefly(ledger, async (writer) => {
    await checkFirst(writer, before);
    const facts = new FactSheet(writer);
    const others = ((await facts.read(FACT.snapshots)) ?? []).filter((other) => other.hash !== hash);
    facts.set(FACT.snapshots, [...others, { ...payload.snapshot, size: payload.size }]);
    for (const [at, part] of parts.entries()) facts.set(FACT.snapshot(hash, from + at), part);
    await writer.append([], facts.changes);
  });
}

/** No audit could start after a prune whose snapshot is not whole, or which is of other records. */
async function checkStored(ledger: Ledger, { payload: { snapshot, size, head } }: Prune): Promise<void> {
  const digest = createHash("sha256");
  for (const keys of snapshotKeys(snapshot)) {
    const parts = await ledger.facts(keys);
    for (const key of keys) digest.update(`${JSON.parse(parts.get(key) ?? '""')}\n`);
  }
  const line = await lineAt(ledger, size);
  if (digest.digest("hex") !== snapshot.hash || !line || openRecord(line).id !== head)
    throw overtaken("the ledger changed");
}

async function cut(access: LedgerAccess, prune: Prune, before: Before): Promise<number> {
  await checkFirst(access.ledger, before);
  await checkStored(access.ledger, prune);
  return transact(access, async ({ facts, writer, add }) => {
    await checkFirst(writer, before);
    // The archive may hold what such an erasure dropped.
    for (const [key, by] of await writer.factsUnder(FACT.erased(""))) {
      const seq = Number(key.slice(FACT.erased("").length));
      if (Number(by) > before.size && seq > before.pruned && seq <= prune.payload.size)
        throw overtaken(`record ${seq} was erased`);
    }
    const statement = writeJson(prune.wire);
    const { seq } = await add({ kind: "prune", statement });
    facts.set(FACT.pruned, statement);
    facts.set(FACT.unswept, true);
    await writer.markPruned();
    return seq;
  });
}

/** The steps of a prune that change the ledger, in their order. */
export interface Pruner {
  /** Refuses if the store would not let records be removed, so that no archive is written in vain. */
  check(): Promise<void>;
  /** Stores some parts of the snapshot, from the part with number `from`. */
  store(prune: Prune, before: Before, from: number, parts: readonly string[]): Promise<void>;
  /** Records the root's word, and gives the record's number. */
  cut(prune: Prune, before: Before): Promise<number>;
  /** Removes the records, and gives how many calls stay because they still wait for a human. */
  sweep(prune: Prune): Promise<number>;
}

export const prunerOf = (access: LedgerAccess): Pruner => ({
  check: () => access.ledger.write((writer) => writer.remove([])),
  store: (...given) => storeParts(access.ledger, ...given),
  cut: (prune, before) => cut(access, prune, before),
  sweep: (prune) => sweep(access.ledger, prune),
});
