/**
 * What a pruned ledger still holds of its start: the root's word, a snapshot for audits, the records that gates look up
 * by number, and the peaks of the Merkle tree. A peak's row has no line, unless its record is kept too.
 */

import { PRUNE, type Prune } from "../core/statements/retention.js";
import { stored } from "./facts/facts.js";
import { FACT } from "./facts/keys.js";
import { FactSheet } from "./facts/sheet.js";
import type { FactSource } from "./ledger.js";
import type { RecordKind } from "./records/kinds.js";

/** These go on counting however old they are, and hold no arguments. */
export const LASTING: readonly RecordKind[] = ["grant", "kernel", "revocation"];

/** The latest prune. Only an audit checks that a root signed it. */
export async function pruneOf(ledger: FactSource): Promise<Prune | undefined> {
  const text = await new FactSheet(ledger).read(FACT.pruned);
  return text === undefined ? undefined : stored(PRUNE, text);
}

/** The number of the last record that was pruned, or 0. */
export async function prunedTo(ledger: FactSource): Promise<number> {
  return (await pruneOf(ledger))?.payload.size ?? 0;
}

const PARTS_AT_ONCE = 32;

/** The keys of a snapshot's parts, in order, a few at a time. */
export function* snapshotKeys({ hash, parts }: Prune["payload"]["snapshot"]): Generator<string[]> {
  for (let from = 0; from < parts; from += PARTS_AT_ONCE)
    yield Array.from({ length: Math.min(PARTS_AT_ONCE, parts - from) }, (_, at) => FACT.snapshot(hash, from + at));
}
