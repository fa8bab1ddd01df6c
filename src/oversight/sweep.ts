/** Removing from a ledger the records that a recorded prune has archived. It may be stopped, and run again, at any point. */

import { setTimeout as sleep } from "node:timers/promises";
import { instant } from "../core/base/time.js";
import { valuesOfType } from "../core/caveats/index.js";
import type { Prune } from "../core/statements/retention.js";
import { caveatsOf } from "../core/token/chain.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, type LedgerWriter, pages } from "../ledger/ledger.js";
import { LASTING, prunedTo, snapshotKeys } from "../ledger/pruned.js";
import type { Payload } from "../ledger/records/kinds.js";
import { peaksOf } from "../ledger/tree/merkle.js";
import { StoredTokens } from "./stored-tokens.js";

/** One transaction of a long job. It then waits as long as it took, so that gates get the lock in between. */
export async function briefly(ledger: Ledger, work: (writer: LedgerWriter) => Promise<void>): Promise<void> {
  const start = performance.now();
  await ledger.write(work);
  await sleep(performance.now() - start);
}

/** Whether a call stopped for a human in this record, and an answer could still let it go ahead. */
async function stillWaits(payload: Payload, ledger: Ledger): Promise<boolean> {
  if (payload.kind !== "action" || !payload.call || !payload.token) return false;
  const sheet = new FactSheet(ledger);
  if ((await sheet.read(FACT.pending(payload.call))) !== payload.seq) return false;
  const chain = await new StoredTokens(ledger, sheet).endingIn(payload.token);
  return !!chain && valuesOfType(caveatsOf(chain.links), "expires_at").every((end) => instant(end) >= Date.now());
}

/** Gives how many calls it kept because they still wait. */
async function removeRecords(ledger: Ledger, size: number): Promise<number> {
  const peaks = peaksOf(size).map(({ seq }) => seq);
  let waiting = 0;
  for await (const page of pages(ledger)) {
    const gone: number[] = [];
    for (const { seq, line } of page.filter(({ seq }) => seq <= size)) {
      const payload: Payload = JSON.parse(line).statement.payload;
      if (await stillWaits(payload, ledger)) waiting++;
      else if (!LASTING.includes(payload.kind)) gone.push(seq);
    }
    if (gone.length > 0) {
      await briefly(ledger, async (writer) => {
        for (const seq of gone.filter((seq) => peaks.includes(seq))) await writer.rewrite(seq, "");
        await writer.remove(gone.filter((seq) => !peaks.includes(seq)));
      });
    }
    if (page.some(({ seq }) => seq >= size)) break;
  }
  return waiting;
}

/** A snapshot of more records may be that of a prune which is running now. */
async function removeSnapshots(ledger: Ledger, { payload }: Prune): Promise<void> {
  const stored = (await new FactSheet(ledger).read(FACT.snapshots)) ?? [];
  for (const old of stored.filter(({ size, hash }) => size <= payload.size && hash !== payload.snapshot.hash)) {
    for (const keys of snapshotKeys(old))
      await briefly(ledger, (writer) => writer.append([], new Map(keys.map((key) => [key, null]))));
    await ledger.write(async (writer) => {
      const facts = new FactSheet(writer);
      const left = (await facts.read(FACT.snapshots))?.filter(({ hash }) => hash !== old.hash);
      facts.set(FACT.snapshots, left);
      await writer.append([], facts.changes);
    });
  }
}

/** Gives how many archived calls stay in the ledger because they still wait for a human. */
export async function sweep(ledger: Ledger, prune: Prune): Promise<number> {
  const waiting = await removeRecords(ledger, prune.payload.size);
  await removeSnapshots(ledger, prune);
  await ledger.scrub?.();
  await ledger.write(async (writer) => {
    if ((await prunedTo(writer)) === prune.payload.size) await writer.append([], new Map([[FACT.unswept, null]]));
  });
  return waiting;
}
