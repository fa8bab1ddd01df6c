/** Dropping a record's attachment, in the transaction that records a root's word for it. */

import { caught, Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { writeJson } from "../core/json/write.js";
import type { Erasure } from "../core/statements/retention.js";
import { FACT } from "../ledger/facts/keys.js";
import type { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, lineAt } from "../ledger/ledger.js";
import { prunedTo } from "../ledger/pruned.js";
import type { Transaction } from "../ledger/recorder.js";
import { type CustodyRecord, isKind, isRedacted, lineOf, openRecord } from "../ledger/records/record.js";
import { checkMayRemove } from "./known-roots.js";
import { type LedgerAccess, transact } from "./recording.js";

export interface StoredErasure {
  /** The number of the record that holds the root's word. */
  readonly record: number;
  /** Whether the bytes have left the store's files. A database server's files are out of reach. */
  readonly scrubbed: boolean;
  /** Why the bytes may still be in the ledger's file. Erasing the record again finishes the job. */
  readonly unfinished?: string;
}

const erasedAlready = (seq: number, by: number): Refusal => usage(`record ${seq} is erased already, by record ${by}`);

/** Throws unless the record has an attachment, or its erasure was left unfinished. */
export async function checkErasable(record: CustodyRecord, facts: FactSheet): Promise<void> {
  const { seq, attachment, payload } = record;
  if (attachment || (await facts.read(FACT.unscrubbed(seq)))) return;
  const by = await facts.read(FACT.erased(seq));
  if (by !== undefined) throw erasedAlready(seq, by);
  if (isRedacted(record)) throw usage(`record ${seq} has nothing to erase: it was redacted before it came here`);
  throw usage(
    `record ${seq} has nothing to erase: it is of the kind ${payload.kind}, and holds no arguments or messages`,
    "only a call's arguments and messages can be erased; all else is signed",
  );
}

async function drop({ facts, writer, add }: Transaction, { payload, wire }: Erasure): Promise<number> {
  const { seq, id } = payload;
  const line = await lineAt(writer, seq);
  // Only whoever has the archive can see a pruned record, and the audit of that checks the id.
  if (line === undefined && (seq < 1 || seq > (await prunedTo(writer)))) throw usage(`the ledger has no record ${seq}`);
  const record = line === undefined ? undefined : openRecord(line);
  const earlier = await facts.read(FACT.erased(seq));
  if (record && record.id !== id) throw new Refusal("not_authorised", `the erasure is for another record ${seq}`);
  if (record) await checkErasable(record, facts);
  else if (earlier && !(await facts.read(FACT.unscrubbed(seq)))) throw erasedAlready(seq, earlier);
  if (earlier && !record?.attachment) return earlier;
  const call = record && isKind(record, "action") ? record.payload.call : undefined;
  const added = await add({ kind: "erasure", statement: writeJson(wire), call });
  if (record) await writer.rewrite(seq, lineOf(record, true));
  facts.set(FACT.unscrubbed(seq), true);
  return added.seq;
}

async function scrub(ledger: Ledger): Promise<boolean> {
  const owed = [...(await ledger.factsUnder(FACT.unscrubbed(""))).keys()];
  await ledger.scrub?.();
  await ledger.write((writer) => writer.append([], new Map(owed.map((key) => [key, null]))));
  return ledger.scrub !== undefined;
}

/** Carries an erasure out. Once it is recorded this resolves, and says if the bytes could not be cleared. */
export async function storeErasure(access: LedgerAccess, erasure: Erasure): Promise<StoredErasure> {
  const { ledger } = access;
  await checkMayRemove(erasure.signer, access, "only a root may erase");
  if (erasure.payload.ledger !== ledger.id) throw new Refusal("not_authorised", "the erasure is for another ledger");
  const record = await transact(access, (transaction) => drop(transaction, erasure));
  const scrubbed = await caught(scrub(ledger));
  return scrubbed instanceof Refusal ? { record, scrubbed: false, unfinished: scrubbed.message } : { record, scrubbed };
}
