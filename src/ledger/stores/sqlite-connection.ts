/** A connection to a ledger's file that sees every commit, even for a user who may only read the file. */

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";

export type SqlValue = string | number | Uint8Array | null;

/** How often a query is made again, if a writer comes or goes during it. */
const TRIES = 20;

function mayWrite(path: string): boolean {
  try {
    for (const place of [dirname(path), path]) accessSync(place, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** What changes whenever the file is written. Undefined while it has a journal, as it does when a writer has it open. */
function stateAtRest(path: string): string | undefined {
  const { ino, size, mtimeNs } = statSync(path, { bigint: true });
  return existsSync(`${path}-wal`) ? undefined : `${ino}:${size}:${mtimeNs}`;
}

/**
 * In write-ahead mode, SQLite creates files beside the ledger even to read it. A user who cannot do so reads a ledger
 * at rest as immutable. That takes no lock and sees no change, so each answer counts only if the file stayed as it was.
 */
export class SqliteConnection {
  db: DatabaseSyncInstance;
  private readonly isReadOnly: boolean;
  /** The file's state, while it is open as immutable. */
  private restingAs: string | undefined;
  /** Whether the connection has read through the journal. Its lock then keeps writers from removing that. */
  private holdsJournal = false;
  private readonly prepared = new Map<string, StatementSyncInstance>();

  constructor(
    private readonly path: string,
    private readonly lockWait: number,
  ) {
    this.isReadOnly = !mayWrite(path);
    this.db = this.open();
  }

  query<T>(sql: string, values: readonly SqlValue[]): T[] {
    if (!this.isReadOnly || this.holdsJournal) return this.run(sql, values);
    for (let tries = 1; ; tries++) {
      try {
        if (tries > 1 || !this.isCurrent()) this.reopen();
        const rows = this.run<T>(sql, values);
        this.holdsJournal = this.restingAs === undefined;
        if (this.holdsJournal || this.isCurrent()) return rows;
        throw new Error("it keeps changing, and this user cannot lock it");
      } catch (error) {
        if (tries === TRIES || (this.restingAs !== undefined && this.isCurrent())) throw error;
      }
    }
  }

  private isCurrent(): boolean {
    return stateAtRest(this.path) === this.restingAs;
  }

  private open(): DatabaseSyncInstance {
    const state = this.isReadOnly ? stateAtRest(this.path) : undefined;
    const location = state === undefined ? this.path : new URL(`${pathToFileURL(this.path)}?immutable=1`);
    const db = new DatabaseSync(location, { timeout: this.lockWait });
    this.restingAs = state;
    return db;
  }

  private reopen(): void {
    const old = this.db;
    this.db = this.open();
    this.prepared.clear();
    old.close();
  }

  private run<T>(sql: string, values: readonly SqlValue[]): T[] {
    try {
      const statement = this.prepared.get(sql) ?? this.db.prepare(sql);
      this.prepared.set(sql, statement);
      return statement.all(...values);
    } catch (error) {
      this.prepared.delete(sql);
      throw error;
    }
  }
}
