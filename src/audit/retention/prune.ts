/**
 * Moving a ledger's old records to an archive, on the word of a root. The archive is written by the audit itself, and
 * nothing is removed until that has passed, the file is durable and read back, and the root's word is on record.
 */

import { join } from "node:path";
import { closedOptions } from "../../core/base/options.js";
import { attempt, caught, Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { field } from "../../core/json/value.js";
import { PRUNE, type Prune } from "../../core/statements/retention.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { type Ledger, pages, type StoredRecord } from "../../ledger/ledger.js";
import { pruneOf, snapshotKeys } from "../../ledger/pruned.js";
import { lineOf, openRecord, RECORD_BYTES } from "../../ledger/records/record.js";
import { type Clerk, clerkOf } from "../../oversight/clerk.js";
import { checkMayRemove } from "../../oversight/known-roots.js";
import type { LedgerAccess } from "../../oversight/recording.js";
import { Audit, type AuditOptions, type AuditResult } from "../check/audit.js";
import type { LogAudit } from "../check/log-audit.js";
import { type Snapshot, saveSnapshot } from "../check/snapshot.js";
import { ledgerSource } from "../check/source.js";
import { archiveName, checkArchive, writeArchive } from "./archive.js";
import { tidyFolder } from "./leftovers.js";

export interface PruneOptions {
  /** Records are moved up to the first one that is dated at this time or later. It is in milliseconds. */
  readonly before: number;
  /** The folder of archives. */
  readonly archive: string;
  /** For the audit that comes first. */
  readonly audit: AuditOptions;
}

export interface Pruned {
  /** If it has an error, nothing was changed. */
  readonly audit: AuditResult;
  /** What this run moved, and the record that holds the root's word. Null if no record was old enough. */
  readonly moved: {
    readonly first: number;
    readonly last: number;
    readonly file: string;
    readonly record: number;
  } | null;
  /** Whether it finished the work of a run that was stopped. */
  readonly resumed: boolean;
  /** How many archived calls stay in the ledger too, because they still wait for a human. */
  readonly waiting: number;
  /** Archives of this ledger in the folder that no prune names. A run that was stopped can leave one. */
  readonly unused: readonly string[];
}

const RULE = "only a root may prune";

/** The last of the records that are old enough, with its id. The audit then says whether the lines are genuine. */
async function lastBefore(
  ledger: Ledger,
  after: number,
  time: number,
): Promise<{ seq: number; id: string } | undefined> {
  let last: StoredRecord | undefined;
  const isOld = ({ line }: StoredRecord): boolean => {
    const record = attempt(() => parseJson(line, RECORD_BYTES));
    return Date.parse(String(field(field(record, "statement"), "timestamp"))) < time;
  };
  for await (const page of pages(ledger, after)) {
    const young = page.findIndex((record) => !isOld(record));
    last = (young < 0 ? page.at(-1) : page[young - 1]) ?? last;
    if (young >= 0) break;
  }
  const record = last && attempt(() => openRecord(last.line));
  return record instanceof Refusal ? undefined : record;
}

interface Archived {
  readonly result: AuditResult;
  /** The audit's state after the last archived record, if the audit passed. */
  readonly at?: { readonly snapshot: Snapshot; readonly tree_root: string };
}

/** Audits the whole ledger, and writes to the archive each record up to `last` as the audit takes it. */
async function auditInto(
  path: string,
  audit: Audit,
  last: { id: string; seq: number },
  root: AnySigner,
): Promise<Archived> {
  const log = audit.logs[0] as LogAudit;
  const found: { result?: AuditResult; at?: Archived["at"] } = {};
  const work = writeArchive(path, async (write) => {
    const lines: string[] = [];
    found.result = await audit.run({
      onRecord({ record }) {
        if (record.seq <= last.seq) lines.push(lineOf(record));
        if (record.id === last.id) found.at = { snapshot: saveSnapshot(log), tree_root: log.sequence.tree.root() };
      },
      onBatch: (): Promise<boolean> => write(lines.splice(0)).then(() => false),
    });
    if (found.result.error || !found.at)
      throw new Refusal("ledger_unavailable", "the ledger changed while it was audited");
    // Later audits will count the same roots, and would otherwise not believe the snapshot.
    if (!audit.recorders.rootSet.roots.includes(root.did))
      throw new Refusal("usage", `${RULE}, and no call in this ledger shows that ${root.did} is one`, {
        hint: "name it as one of the audit's roots",
        topic: "unknown_root",
      });
  });
  const failure = await caught(work);
  if (failure && !found.result?.error) throw failure;
  return { result: found.result as AuditResult, at: failure ? undefined : found.at };
}

async function moveOld(
  clerk: Clerk,
  root: AnySigner,
  options: PruneOptions,
  earlier: Prune | undefined,
): Promise<Pick<Pruned, "audit" | "moved"> & { prune?: Prune }> {
  const { ledger } = clerk;
  const before = { pruned: earlier?.payload.size ?? 0, size: (await ledger.head()).seq };
  const last = await lastBefore(ledger, before.pruned, options.before);
  const audit = new Audit([ledgerSource(ledger)], options.audit);
  try {
    if (!last) return { audit: await audit.run(), moved: null };
    const first = before.pruned + 1;
    const { seq: size, id: head } = last;
    const name = archiveName(ledger.id, first, size, head);
    const file = join(options.archive, name);
    const { result, at } = await auditInto(file, audit, last, root);
    if (!at) return { audit: result, moved: null };
    const archives = [...(earlier?.payload.archives ?? []), { file: name, last: size }];
    const snapshot = { hash: at.snapshot.hash, parts: at.snapshot.parts };
    const fields = { ledger: ledger.id, size, head, tree_root: at.tree_root, archives, snapshot };
    const prune = await PRUNE.sign(root, fields, Date.now());
    const pruner = clerk.pruner();
    let part = 0;
    for (const keys of snapshotKeys(snapshot))
      await pruner.store(
        prune,
        before,
        part,
        keys.map(() => at.snapshot.part(part++)),
      );
    const record = await pruner.cut(prune, before);
    return { audit: result, moved: { first, last: size, file, record }, prune };
  } finally {
    audit.close();
  }
}

const checkOptions = closedOptions<PruneOptions>("a prune's options", { before: "any", archive: "any", audit: "any" });

export async function pruneLedger(
  access: LedgerAccess | Clerk,
  root: AnySigner,
  options: PruneOptions,
): Promise<Pruned> {
  checkOptions(options);
  const { ledger } = access;
  if (!Number.isFinite(options.before)) throw usage("a prune needs the time before which records are moved");
  await checkMayRemove(root.did, access, RULE);
  const clerk = clerkOf(access);
  await clerk.check();
  await clerk.pruner().check();
  const earlier = await pruneOf(ledger);
  const resumed = !!earlier && !!(await new FactSheet(ledger).read(FACT.unswept));
  if (resumed) await checkArchive(earlier, options.archive);
  const { audit, moved, prune = resumed ? earlier : undefined } = await moveOld(clerk, root, options, earlier);
  if (audit.error || !prune) return { audit, moved, resumed: false, waiting: 0, unused: [] };
  const waiting = await caught(clerk.pruner().sweep(prune));
  if (waiting instanceof Refusal) {
    const message = `records 1 to ${prune.payload.size} are archived, but not yet all removed: ${waiting.message}`;
    throw new Refusal(waiting.code, message, { hint: "run this again to finish" });
  }
  return { audit, moved, resumed, waiting, unused: tidyFolder(prune, options.archive) };
}
