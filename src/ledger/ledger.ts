/**
 * All that the gate and the audit need from storage. A store keeps text and a lock; it interprets nothing. Lines and
 * facts are JSON, and keys are made of ids, so no text holds a raw NUL.
 */
import { randomUUID } from "node:crypto";
import { Refusal } from "../core/base/refusal.js";
import type { SubtreeSource } from "./tree/merkle.js";

export interface StoredRecord {
  readonly seq: number;
  /** The record, as one line of a custody log. */
  readonly line: string;
}

/** A record whose line is unpacked only when it is first read. */
export interface PackedRecord extends StoredRecord {
  /** What the store holds. The same bytes always give the same line. */
  readonly packed: string | Uint8Array;
}

export interface Row extends StoredRecord {
  readonly id: string;
  /** The index for queries about one agent. */
  readonly agent: string | null;
  /** The hashes of the subtrees that end with this record. */
  readonly subtrees: readonly string[];
}

/** The last record: 0 and null in an empty ledger. */
export interface Head {
  readonly seq: number;
  readonly id: string | null;
}

export interface FactSource {
  /** The facts stored under these keys. A key with none is left out. */
  facts(keys: readonly string[]): Promise<Map<string, string>>;
}

export interface LedgerReader extends FactSource {
  head(): Promise<Head>;
  /** The facts whose keys start with `prefix`. */
  factsUnder(prefix: string): Promise<Map<string, string>>;
  /**
   * Up to `limit` records after number `after`, in order; only one agent's, if it is named. With `bytes`, the last is
   * the one that brings their lines to that size, as they are stored. A pruned ledger has gaps among its old records.
   */
  records(after: number, limit: number, agent?: string, bytes?: number): Promise<StoredRecord[]>;
  subtrees: SubtreeSource;
}

export interface LedgerWriter extends LedgerReader {
  /** Appends records and stores the facts that follow from them. A null fact is removed. */
  append(rows: readonly Row[], facts: ReadonlyMap<string, string | null>): Promise<void>;
  /** Replaces a record's line. With an empty one, the record is no longer given out, and its subtrees still are. */
  rewrite(seq: number, line: string): Promise<void>;
  remove(records: readonly number[]): Promise<void>;
  /** Makes releases that know nothing of pruning refuse the ledger. */
  markPruned(): Promise<void>;
  /** Gives an empty ledger the id of the log that it is about to take in. Handles that are open can write no more. */
  rename(id: string): Promise<void>;
}

/** Every method rejects with a `ledger_unavailable` refusal when the store fails. */
export interface Ledger extends LedgerReader {
  /** Signed into every record, and the origin of every checkpoint. */
  readonly id: string;
  /** Where it is, fit for a message: it holds no password. */
  readonly place: string;
  /** Runs `work` under the ledger's one write lock. It resolves once the writes are durable; if it rejects, nobody may act. */
  write<T>(work: (writer: LedgerWriter) => Promise<T>): Promise<T>;
  /** As `records`, for a reader that may only need to hash the lines. Only a store that packs them has it. */
  packedRecords?(after: number, limit: number, agent?: string, bytes?: number): Promise<PackedRecord[]>;
  /** Clears the store's files of all that was ever replaced or removed, and gives back its space, if it owns them. */
  scrub?(): Promise<void>;
  close(): Promise<void>;
}

export function newLedgerId(): string {
  return `trustchain/${randomUUID()}`;
}

export function noLedger(place: string): Refusal {
  return new Refusal("ledger_unavailable", `there is no ledger at ${place}`, {
    hint: "check the location; if this really is a new gate, create one with trustchain audit init",
  });
}

export function ledgerFailure(place: string, cause: string, hint?: string): Refusal {
  return new Refusal("ledger_unavailable", `the ledger at ${place} is unavailable: ${cause}`, { hint });
}

/** The line of one record, if the ledger holds it. */
export async function lineAt(
  ledger: Pick<LedgerReader, "records">,
  seq: number | undefined,
): Promise<string | undefined> {
  const [stored] = seq ? await ledger.records(seq - 1, 1) : [];
  return stored?.seq === seq ? stored?.line : undefined;
}

/** A page ends when it reaches either of these. */
export const PAGE = { records: 256, bytes: 2 ** 20 } as const;

/** Every record after `after`, a page at a time. */
export async function* pages(
  ledger: Pick<LedgerReader, "records">,
  after = 0,
  agent?: string,
): AsyncGenerator<StoredRecord[]> {
  for (let page = await ledger.records(after, PAGE.records, agent, PAGE.bytes); page.length > 0; ) {
    yield page;
    page = await ledger.records((page.at(-1) as StoredRecord).seq, PAGE.records, agent, PAGE.bytes);
  }
}
