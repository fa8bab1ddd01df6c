/** The moment at which a prune takes effect. Until its one last transaction, the ledger reads as it did before. */

import { Refusal } from "../../core/base/refusal.js";
import { writeJson } from "../../core/json/write.js";
import type { Prune } from "../../core/statements/retention.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import type { Ledger, LedgerReader } from "../../ledger/ledger.js";
import { prunedTo, snapshotKeys } from "../../ledger/pruned.js";
import { type LedgerAccess, transact } from "../../oversight/recording.js";
import type { Snapshot } from "../check/snapshot.js";
import { briefly } from "./sweep.js";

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

/** It is listed before any part is written, so that a later run can remove what a killed one left. */
async function storeSnapshot(ledger: Ledger, { payload }: Prune, snapshot: Snapshot, before: Before): Promise<void> {
  await ledger.write(async (writer) => {
    const facts = new FactSheet(writer);
    const others = ((await facts.read(FACT.snapshots)) ?? []).filter(({ hash }) => hash !== snapshot.hash);
    facts.set(FACT.snapshots, [...others, { ...payload.snapshot, size: payload.size }]);
    await writer.append([], facts.changes);
  });
  let part = 0;
  for (const keys of snapshotKeys(payload.snapshot)) {
    const parts = new Map(keys.map((key) => [key, JSON.stringify(snapshot.part(part++))]));
    await briefly(ledger, async (writer) => {
      await checkFirst(writer, before);
      await writer.append([], parts);
    });
  }
}

/** Stores the snapshot, and records the root's word. Gives the record's number. */
export async function cut(access: LedgerAccess, prune: Prune, snapshot: Snapshot, before: Before): Promise<number> {
  await storeSnapshot(access.ledger, prune, snapshot, before);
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
