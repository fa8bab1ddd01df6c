/** Which facts a ledger's newest records may have changed, so that nothing else has to be looked at again. */

import { caught, Refusal } from "../core/base/refusal.js";
import { field, type Json } from "../core/json/value.js";
import { fold } from "../ledger/facts/fold.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { type Head, type Ledger, pages } from "../ledger/ledger.js";
import { openRecord } from "../ledger/records/record.js";
import { claimedPayload } from "./requests.js";

/** Past this many new records, it costs less to ask the ledger again which calls have stopped. */
const MOST_RECORDS = 4096;

function changedByAction(payload: Json | undefined): string[] {
  const call = field(payload, "call");
  const charges = field(payload, "charges");
  const usage = Array.isArray(charges) ? charges.map((charge) => FACT.usage(String(field(charge, "link")))) : [];
  return typeof call === "string" ? [FACT.pending(call), ...usage] : usage;
}

async function changedByStatement(line: string): Promise<string[]> {
  const sheet = new FactSheet({ facts: async () => new Map() });
  await fold(openRecord(line), sheet);
  return [...sheet.changes.keys()];
}

async function changedBy(line: string): Promise<string[] | undefined> {
  const payload = claimedPayload(line);
  const kind = field(payload, "kind");
  // A prune keeps every call that still waits.
  if (kind === "outcome" || kind === "grant" || kind === "prune" || kind === "request" || kind === "reply") return [];
  if (kind === "action" || kind === "erasure") return changedByAction(payload);
  const keys = await caught(changedByStatement(line));
  return keys instanceof Refusal ? undefined : keys;
}

/** The keys of the facts, as far as waiting calls depend on them. Undefined if any may have changed. */
export async function changedBetween(ledger: Ledger, from: Head, to: Head): Promise<Set<string> | undefined> {
  const changed = new Set<string>();
  if (to.seq - from.seq > MOST_RECORDS) return undefined;
  let last = from.seq;
  // This is read even when nothing is new, since that is how a store finds that its file has gone.
  for await (const page of pages(ledger, from.seq)) {
    for (const { seq, line } of page) {
      const keys = seq === last + 1 ? await changedBy(line) : undefined;
      if (!keys) return undefined;
      for (const key of keys) changed.add(key);
      if (seq >= to.seq) return changed;
      last = seq;
    }
  }
  return from.id === to.id ? changed : undefined;
}
