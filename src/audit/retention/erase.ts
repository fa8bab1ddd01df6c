/** Erasing one record's arguments and messages, on the word of a root: in the ledger, and in its archive. */

import { statSync } from "node:fs";
import { join } from "node:path";
import { closedOptions } from "../../core/base/options.js";
import { quote, Refusal, within } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import { archiveOf, ERASURE } from "../../core/statements/retention.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { type Ledger, lineAt } from "../../ledger/ledger.js";
import { prunedTo, pruneOf } from "../../ledger/pruned.js";
import { type CustodyRecord, lineOf, openRecord } from "../../ledger/records/record.js";
import { type Clerk, clerkOf } from "../../oversight/clerk.js";
import { checkErasable, type StoredErasure } from "../../oversight/erasure.js";
import { checkMayRemove } from "../../oversight/known-roots.js";
import type { LedgerAccess } from "../../oversight/recording.js";
import { nameOf } from "../../system/files.js";
import { archiveLines, withArchives } from "../check/archives.js";
import { ledgerSource } from "../check/source.js";
import { type ArchiveFile, writeArchive } from "./archive.js";
import { argumentRepeatedIn, type Copies, copiesOf } from "./copies.js";
import { archivesWith, removeDraftsWith } from "./leftovers.js";

export interface EraseOptions {
  /** The record's number. */
  readonly seq: number;
  /** It goes on record for good. */
  readonly reason: string;
  /** The folder of the ledger's archives. An archived record needs it, and it is searched for copies. */
  readonly archive?: string;
}

export interface Erased extends Omit<StoredErasure, "scrubbed"> {
  /** Undefined if the ledger had been dealt with before, and only an archive was left. */
  readonly scrubbed?: boolean;
  readonly copies: Copies;
  /** The first record that was searched for copies. */
  readonly searchedFrom: number;
  /** The archive that was written anew, if the record is in one. */
  readonly file?: string;
  /** The archives that no prune names, which held the record too and were written anew. */
  readonly strays: readonly string[];
}

async function placeOf(ledger: Ledger, { seq, archive }: EraseOptions): Promise<ArchiveFile | undefined> {
  const prune = await pruneOf(ledger);
  const file = archiveOf(prune, seq);
  if (!file) return undefined;
  if (archive === undefined)
    throw new Refusal("usage", `record ${seq} is in the archive ${file}`, {
      hint: "give its folder, and do so for each copy of it",
      topic: "erase_archived",
    });
  return { path: join(archive, file), after: prune?.payload.archives.findLast(({ last }) => last < seq)?.last ?? 0 };
}

async function archivedRecord(ledger: Ledger, { path, after }: ArchiveFile, seq: number): Promise<CustodyRecord> {
  for await (const batch of archiveLines(path)) {
    const entry = batch[seq - after - 1];
    after += batch.length;
    if (!entry) continue;
    const record = within(nameOf(path), () => openRecord(entry.text), "unreadable");
    if (record.seq === seq && record.payload.ledger === ledger.id) return record;
    break;
  }
  throw new Refusal("unreadable", `the archive ${nameOf(path)} does not have record ${seq} in its place`);
}

async function recordAt(ledger: Ledger, seq: number): Promise<CustodyRecord> {
  const line = await lineAt(ledger, seq);
  if (line === undefined) throw usage(`there is no record ${seq}: the ledger has ${(await ledger.head()).seq}`);
  return openRecord(line);
}

function dropFrom({ path, after }: ArchiveFile, record: CustodyRecord): Promise<void> {
  return writeArchive(path, async (write) => {
    const { ino } = statSync(path);
    for await (const batch of archiveLines(path))
      await write(batch.map(({ text }) => (++after === record.seq ? lineOf(record, true) : text)));
    // Replacing it now would bring back what another erasure dropped.
    if (statSync(path).ino !== ino)
      throw new Refusal(
        "unreadable",
        `the archive ${nameOf(path)} changed meanwhile, and still holds record ${record.seq}`,
        { hint: "run this again" },
      );
  });
}

/** Clears a record from what stopped prunes left in the folder. Drafts go first, or one could become an archive meanwhile. */
async function dropFromLeftovers(
  ledger: Ledger,
  record: CustodyRecord,
  folder: string,
  named: ArchiveFile | undefined,
): Promise<{ drafts: number; strays: string[] }> {
  const drafts = removeDraftsWith(folder, ledger.id, record.seq);
  const strays: string[] = [];
  for (const stray of archivesWith(folder, ledger.id, record.seq).filter(({ path }) => path !== named?.path)) {
    const held = await archivedRecord(ledger, stray, record.seq);
    if (held.id !== record.id || !held.attachment) continue;
    await dropFrom(stray, held);
    strays.push(stray.path);
  }
  return { drafts, strays };
}

const checkOptions = closedOptions<EraseOptions>("an erasure's options", { seq: "any", reason: "any", archive: "any" });

export async function eraseRecord(
  access: LedgerAccess | Clerk,
  root: AnySigner,
  options: EraseOptions,
): Promise<Erased> {
  checkOptions(options);
  const { ledger } = access;
  const { seq, reason, archive } = options;
  if (!reason.trim()) throw usage("an erasure needs a reason");
  await checkMayRemove(root.did, access, "only a root may erase");
  const place = await placeOf(ledger, options);
  const facts = new FactSheet(ledger);
  const record = await (place ? archivedRecord(ledger, place, seq) : recordAt(ledger, seq));
  // The ledger may be done with this record, and only this folder of archives left to do.
  const mayBeDone = archive !== undefined && (place || !record.attachment) && !(await facts.read(FACT.unscrubbed(seq)));
  const done = mayBeDone ? await facts.read(FACT.erased(seq)) : undefined;
  if (!done) await checkErasable(record, facts);
  const repeated = argumentRepeatedIn(reason, record);
  if (repeated !== undefined)
    throw usage(`the reason repeats the value of ${quote(repeated)}, and a reason can never be erased`, "leave it out");
  // Afterwards there would be nothing left to search for.
  const searchedFrom = archive === undefined ? (await prunedTo(ledger)) + 1 : 1;
  const source = archive === undefined ? ledgerSource(ledger) : withArchives(ledgerSource(ledger), archive);
  const copies = await copiesOf(record, source.batches);

  const fields = { ledger: ledger.id, seq, id: record.id, reason };
  const stored = done
    ? { record: done }
    : await clerkOf(access).storeErasure(await ERASURE.sign(root, fields, Date.now()));
  // A prune may have archived the record since it was looked for.
  const now = place ?? (await placeOf(ledger, options));
  if (now && (record.attachment || !done)) await dropFrom(now, record);
  const { drafts = 0, strays = [] } =
    archive === undefined ? {} : await dropFromLeftovers(ledger, record, archive, now);
  if (done && drafts + strays.length === 0) await checkErasable(record, facts);
  return { ...stored, copies, searchedFrom, file: now?.path, strays };
}
