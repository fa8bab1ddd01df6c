/** Erasing one record's arguments and messages, on the word of a root. */

import { ledgerSource } from "../audit/check/source.js";
import { usage } from "../core/base/usage.js";
import type { AnySigner } from "../core/crypto/identity.js";
import { ERASURE } from "../core/statements/retention.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { lineAt } from "../ledger/ledger.js";
import { openRecord } from "../ledger/records/record.js";
import { type Clerk, clerkOf } from "../oversight/clerk.js";
import { checkErasable, type StoredErasure } from "../oversight/erasure.js";
import { checkMayRemove } from "../oversight/known-roots.js";
import type { LedgerAccess } from "../oversight/recording.js";
import { type Copies, copiesOf } from "./copies.js";

export interface EraseOptions {
  /** The record's number. */
  readonly seq: number;
  /** It goes on record for good. */
  readonly reason: string;
}

export interface Erased extends StoredErasure {
  readonly copies: Copies;
}

export async function eraseRecord(
  access: LedgerAccess | Clerk,
  root: AnySigner,
  { seq, reason }: EraseOptions,
): Promise<Erased> {
  const { ledger } = access;
  if (!reason.trim()) throw usage("an erasure needs a reason");
  await checkMayRemove(root.did, access, "only a root may erase");
  const line = await lineAt(ledger, seq);
  if (line === undefined) throw usage(`there is no record ${seq}: the ledger has ${(await ledger.head()).seq}`);
  const record = openRecord(line);
  await checkErasable(record, new FactSheet(ledger));
  // Afterwards there would be nothing left to search for.
  const copies = await copiesOf(record, ledgerSource(ledger).batches);
  const erasure = await ERASURE.sign(root, { ledger: ledger.id, seq, id: record.id, reason }, Date.now());
  return { ...(await clerkOf(access).storeErasure(erasure)), copies };
}
