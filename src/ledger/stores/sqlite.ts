/** The default store: one SQLite file, in write-ahead mode, synced on every commit. */

import { closeSync, existsSync, linkSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { attempt, messageOf } from "../../core/base/refusal.js";
import {
  type Head,
  type Ledger,
  type LedgerWriter,
  ledgerFailure,
  noLedger,
  type PackedRecord,
  type Row,
  type StoredRecord,
} from "../ledger.js";
import { LazyRecord, packLine } from "./packed-line.js";
import { SqliteConnection, type SqlValue } from "./sqlite-connection.js";
import { syncFolder } from "./sync-folder.js";
import { PRUNED, schemaOf, withSchema } from "./version.js";

/** Entry `n` takes a ledger from schema version `n` to the next. Released entries never change. */
const MIGRATIONS = [
  `CREATE TABLE ledger (id TEXT NOT NULL);
   CREATE TABLE records (seq INTEGER PRIMARY KEY, id TEXT NOT NULL, agent TEXT, subtrees TEXT NOT NULL, line TEXT NOT NULL);
   CREATE INDEX records_by_agent ON records (agent, seq) WHERE agent IS NOT NULL;
   CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;`,
  // From here on a line may be packed. No table changes, but a release that cannot unpack one must refuse the ledger.
  "",
];

const LOCK_WAIT = 30_000;
/** The `auto_vacuum` mode in which a file can shrink a little at a time. */
const INCREMENTAL = 2;
const JOURNAL = { tries: 15, wait: 100 };

const ignore = (): void => undefined;

function migrate(db: DatabaseSyncInstance, from: number): void {
  for (const step of MIGRATIONS.slice(schemaOf(from))) db.exec(step);
  db.exec(`PRAGMA user_version = ${withSchema(from, MIGRATIONS.length)}`);
}

/** Creates a ledger, whole or not at all. Returns false, and changes nothing, if the file exists. */
export function createSqliteLedger(path: string, id: string): boolean {
  const journal = existsSync(`${path}-wal`);
  if (existsSync(path)) return false;
  // SQLite would replay the old journal into the new file, and it may hold the only copy of some records.
  if (journal) throw ledgerFailure(path, `it is gone, but its journal is not: restore it, or move ${path}-wal away`);
  const draft = `${path}.${process.pid}.new`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    closeSync(openSync(draft, "w", 0o600));
    const db = new DatabaseSync(draft);
    db.exec(`PRAGMA auto_vacuum = ${INCREMENTAL}; BEGIN`);
    migrate(db, 0);
    db.prepare("INSERT INTO ledger VALUES (?)").run(id);
    db.exec("COMMIT; PRAGMA journal_mode = WAL");
    db.close();
    linkSync(draft, path);
    syncFolder(dirname(path));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall === "link" && existsSync(path)) return false;
    throw ledgerFailure(path, messageOf(error));
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

/** Identifies the file that is at this path now, so that the store can tell if it is later replaced. */
function fileAt(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  // A file that was emptied in place is no longer the ledger, though it has the same inode.
  return stats && `${stats.dev}:${stats.ino}:${stats.size > 0}`;
}

/**
 * The latest write to each file. SQLite blocks the whole process while it waits for a lock, so writers in the same
 * process must wait for each other here instead.
 */
const lastWrites = new Map<string | undefined, Promise<unknown>>();

export function openSqliteLedger(path: string, lockWait: number = LOCK_WAIT): Ledger {
  if (!existsSync(path)) throw noLedger(path);
  let connection: SqliteConnection | undefined;
  try {
    const file = fileAt(path);
    connection = new SqliteConnection(path, lockWait);
    return new SqliteLedger(path, file, connection);
  } catch (error) {
    connection?.db.close();
    throw ledgerFailure(path, messageOf(error));
  }
}

class SqliteLedger implements Ledger, LedgerWriter {
  readonly id: string;
  /** Only an empty ledger can change its id, so there is no need to check the id again after a write. */
  private hasWritten = false;

  constructor(
    readonly place: string,
    private readonly file: string | undefined,
    private readonly connection: SqliteConnection,
  ) {
    const version = this.version();
    this.db.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
    if (version === 0) throw new Error("it is not a trustchain ledger");
    if (schemaOf(version) > MIGRATIONS.length)
      throw new Error(`its schema, version ${version}, is from a later release`);
    const [{ id }] = connection.query("SELECT id FROM ledger", []) as [{ id: string }];
    this.id = id;
  }

  async head(): Promise<Head> {
    return this.query<Head>("SELECT seq, id FROM records ORDER BY seq DESC LIMIT 1")[0] ?? { seq: 0, id: null };
  }

  async facts(keys: readonly string[]): Promise<Map<string, string>> {
    if (keys.length === 1) return this.factsWhere("key = ?", ...keys);
    return this.factsWhere("key IN (SELECT value FROM json_each(?))", JSON.stringify(keys));
  }

  async factsUnder(prefix: string): Promise<Map<string, string>> {
    // No UTF-8 text holds the byte FF, so it sorts after whatever may follow the prefix.
    return this.factsWhere("key >= ? AND key < ? || x'ff'", prefix, prefix);
  }

  async records(after: number, limit: number, agent?: string, bytes?: number): Promise<StoredRecord[]> {
    return (await this.packedRecords(after, limit, agent, bytes)).map(({ seq, line }) => ({ seq, line }));
  }

  async packedRecords(
    after: number,
    limit: number,
    agent?: string,
    bytes = Number.MAX_SAFE_INTEGER,
  ): Promise<PackedRecord[]> {
    if (!this.db.isTransaction) this.checkInPlace();
    const [whose, agents] = agent === undefined ? ["", []] : ["agent = ? AND", [agent]];
    // octet_length reads a line's size without reading the line.
    const wanted = `FROM records WHERE ${whose} seq > ? AND octet_length(line) > 0 ORDER BY seq LIMIT ?`;
    const sizes = this.query<{ size: number }>(`SELECT octet_length(line) AS size ${wanted}`, ...agents, after, limit);
    let count = 0;
    for (let left = bytes; count < sizes.length && left > 0; count++) left -= sizes[count]?.size as number;
    const rows = this.query<{ seq: number; line: string | Uint8Array }>(
      `SELECT seq, line ${wanted}`,
      ...agents,
      after,
      count,
    );
    return rows.map(({ seq, line }) => new LazyRecord(seq, line));
  }

  readonly subtrees = async (seq: number): Promise<string[]> =>
    this.query<{ subtrees: string }>("SELECT subtrees FROM records WHERE seq = ?", seq)[0]?.subtrees.split(",") ?? [];

  async append(rows: readonly Row[], facts: ReadonlyMap<string, string | null>): Promise<void> {
    for (const { seq, id, agent, subtrees, line } of rows) {
      this.query("INSERT INTO records VALUES (?, ?, ?, ?, ?)", seq, id, agent, subtrees.join(","), packLine(line));
    }
    for (const [key, value] of facts) {
      if (value === null) this.query("DELETE FROM facts WHERE key = ?", key);
      else this.query("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, value);
    }
  }

  async rewrite(seq: number, line: string): Promise<void> {
    this.query("UPDATE records SET line = ? WHERE seq = ?", packLine(line), seq);
  }

  async remove(records: readonly number[]): Promise<void> {
    this.query("DELETE FROM records WHERE seq IN (SELECT value FROM json_each(?))", JSON.stringify(records));
    // Giving pages back is quick only while few are free.
    this.query("PRAGMA incremental_vacuum");
  }

  async markPruned(): Promise<void> {
    this.query(`PRAGMA user_version = ${PRUNED + MIGRATIONS.length}`);
  }

  async rename(id: string): Promise<void> {
    this.query("UPDATE ledger SET id = ?", id);
  }

  write<T>(work: (writer: LedgerWriter) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      this.checkInPlace();
      this.query("BEGIN IMMEDIATE");
      try {
        if (!this.hasWritten && this.query("SELECT 1 FROM ledger WHERE id = ?", this.id).length === 0) {
          throw ledgerFailure(this.place, "it was replaced while it was open");
        }
        // Every version reads alike, so a ledger that is only read stays as it is, and may be on a read-only disk.
        if (!this.hasWritten && schemaOf(this.version()) < MIGRATIONS.length) migrate(this.db, this.version());
        const value = await work(this);
        this.query("COMMIT");
        this.hasWritten ||= (await this.head()).seq > 0;
        return value;
      } finally {
        if (this.db.isTransaction) this.query("ROLLBACK");
      }
    });
  }

  /** Old bytes stay in free pages, in the free parts of live ones and in the journal, so the file is written anew. */
  async scrub(): Promise<void> {
    await this.inTurn(async () => {
      // A file from the first release takes this mode only as it is written anew.
      this.query(`PRAGMA auto_vacuum = ${INCREMENTAL}`);
      return this.query("VACUUM");
    });
    await this.emptyJournal();
  }

  async close(): Promise<void> {
    await lastWrites.get(this.file);
    if (!this.db.isOpen) return;
    // The driver really closes only once its statements are collected. Until then a copy of the file would lack the
    // latest records, which are safe in the journal whether or not this succeeds.
    attempt(() => this.query("PRAGMA wal_checkpoint(PASSIVE)"));
    this.db.close();
  }

  private get db(): DatabaseSyncInstance {
    return this.connection.db;
  }

  private version(): number {
    const [{ user_version }] = this.connection.query("PRAGMA user_version", []) as [{ user_version: number }];
    return user_version;
  }

  /** SQLite would go on using a file that was deleted or replaced under it. Records would then be lost, or missed. */
  private checkInPlace(): void {
    const file = fileAt(this.place);
    if (file === undefined) throw noLedger(this.place);
    if (file !== this.file) throw ledgerFailure(this.place, "it was replaced while it was open");
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = Promise.resolve(lastWrites.get(this.file)).then(work);
    lastWrites.set(this.file, result.then(ignore, ignore));
    return result;
  }

  /** Writers wait while this waits for readers, so it tries often and briefly. */
  private async emptyJournal(): Promise<void> {
    for (let tries = 0; tries < JOURNAL.tries; tries++, await sleep(JOURNAL.wait)) {
      const isEmpty = await this.inTurn(async () => {
        const [{ timeout }] = this.query("PRAGMA busy_timeout") as [{ timeout: number }];
        this.db.exec(`PRAGMA busy_timeout = ${JOURNAL.wait}`);
        try {
          return this.query<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")[0]?.busy === 0;
        } finally {
          this.db.exec(`PRAGMA busy_timeout = ${timeout}`);
        }
      });
      if (isEmpty) return;
    }
    throw ledgerFailure(this.place, "another program is reading an older state of it");
  }

  private factsWhere(condition: string, ...values: string[]): Map<string, string> {
    const rows = this.query<{ key: string; value: string }>(
      `SELECT key, value FROM facts WHERE ${condition}`,
      ...values,
    );
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  private query<T>(sql: string, ...values: SqlValue[]): T[] {
    try {
      return this.connection.query(sql, values);
    } catch (error) {
      throw ledgerFailure(this.place, messageOf(error));
    }
  }
}
