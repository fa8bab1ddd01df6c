/**
 * All that an audit knew after some record, as a SQLite file. A snapshot is enough to judge later records. This also
 * holds what was counted and found, and each allowed call, so that an audit which resumes gives the very same result.
 * Tables are copied whole, which is many times quicker than a snapshot's row at a time.
 */
import type { Prune } from "../../core/statements/retention.js";
import type { Erasures } from "./erasures.js";
import { type AuditState, resumeFrom, Snapshot, saveSnapshot } from "./snapshot.js";
import type { Tallied } from "./tally.js";
import type { TempStore } from "./temp-store.js";

export const TABLES = ["facts", "tokens", "members", "lasting", "allowed", "relied", "findings", "bare"];

/** What the records were read from. */
export interface Read {
  /** The id of the prune that led them. */
  readonly prune: string | null;
  readonly lines: number;
  /** The hash of those lines. */
  readonly text: string;
}

/** What is in no table. */
export interface SavedState extends Read {
  readonly parts: readonly string[];
  readonly tally: Tallied;
  readonly erased: Erasures["counts"];
  readonly prunes: readonly (readonly [string, boolean])[];
  /** The tree's root at the size of each checkpoint that the audit had passed. */
  readonly roots: readonly (readonly [number, string])[];
}

/** Saves into an empty file. `tables` are the observer's. */
export function saveState(path: string, state: AuditState, read: Read, tables: readonly string[]): void {
  const { scratch, sequence, review, tally } = state;
  const snapshot = saveSnapshot(state, { besideTables: true });
  const saved: SavedState = {
    ...read,
    parts: Array.from({ length: snapshot.parts }, (_, part) => snapshot.part(part)),
    tally: tally.save(),
    erased: review.erasures.counts,
    prunes: [...review.prunes],
    roots: sequence.rootsMet(),
  };
  scratch.withFile(path, () => {
    scratch.exec("PRAGMA file.journal_mode = OFF; PRAGMA file.synchronous = OFF; CREATE TABLE file.state (json TEXT)");
    scratch.run("INSERT INTO file.state VALUES (?)", JSON.stringify(saved));
    for (const table of [...TABLES, ...tables]) {
      const { sql } = scratch.first("SELECT sql FROM main.sqlite_schema WHERE name = ?", table) as { sql: string };
      scratch.exec(`${sql.replace(table, "file.$&")}; INSERT INTO file.${table} SELECT * FROM main.${table}`);
    }
  });
}

export function readState(path: string, scratch: TempStore): SavedState {
  const { json } = scratch.withFile(path, () => scratch.first("SELECT json FROM file.state")) as { json: string };
  return JSON.parse(json);
}

/** Puts an audit that has read nothing in the state that the file holds. */
export async function restoreState(
  path: string,
  state: AuditState,
  saved: SavedState,
  { prune, tables }: { readonly prune: Prune | undefined; readonly tables: readonly string[] },
): Promise<void> {
  const { scratch, sequence, review, tally } = state;
  scratch.withFile(path, () => {
    for (const table of [...TABLES, ...tables]) scratch.exec(`INSERT INTO main.${table} SELECT * FROM file.${table}`);
  });
  const snapshot = new Snapshot(scratch);
  for (const part of saved.parts) snapshot.add(part);
  await resumeFrom(snapshot, state);
  sequence.recall(prune?.payload.size ?? 0, saved.roots);
  tally.restore(saved.tally);
  Object.assign(review.erasures.counts, saved.erased);
  for (const [id, isByRoot] of saved.prunes) review.prunes.set(id, isByRoot);
}
