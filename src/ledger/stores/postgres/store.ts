/**
 * This folder keeps a ledger in PostgreSQL, where several gates can share it.
 *
 * The store that gates on several machines share. An open ledger reconnects as needed, so it survives a restart of the
 * server.
 */

import { type Head, type Ledger, type LedgerWriter, ledgerFailure } from "../../ledger.js";
import type { DatabaseUrl } from "../location.js";
import { isPruned } from "../version.js";
import { Database, ignore, type Query } from "./database.js";
import { checkIdentity, createSchema, type Identity, openSchema, WRITE_LOCK } from "./schema.js";
import { Reader, type TreeRow, Writer } from "./tables.js";

/** What a writer needs to know once it holds the write lock. */
interface Turn extends Identity {
  readonly fsync: string;
  readonly edge: TreeRow[] | null;
}

/**
 * Builds the SQL that takes the write lock and reads the ledger's state. Each peak of the Merkle tree ends at the last
 * record's number with some low bits cleared, so one query finds them all.
 */
const turnAfter = (seen: number): string => `${WRITE_LOCK};
  SELECT id, version, current_setting('fsync') AS fsync, (
    SELECT json_agg(edge ORDER BY seq) FROM (
      SELECT seq, id, subtrees FROM trustchain.records WHERE seq = ANY (${seen}::bigint || ARRAY(
        SELECT DISTINCT (SELECT max(seq) FROM trustchain.records) >> bits << bits FROM generate_series(0, 52) AS bits))
    ) AS edge
  ) AS edge FROM trustchain.ledger`;

export async function createPostgresLedger(url: DatabaseUrl, id: string): Promise<boolean> {
  const database = new Database(url);
  try {
    return await createSchema(database, id);
  } finally {
    await database.close();
  }
}

export async function openPostgresLedger(url: DatabaseUrl): Promise<Ledger> {
  const database = new Database(url);
  try {
    return new PostgresLedger(database, await openSchema(database));
  } catch (error) {
    await database.close();
    throw error;
  }
}

class PostgresLedger extends Reader implements Ledger {
  readonly place: string;
  /** This field is private at run time too, so that a program which prints the ledger object does not print the URL. */
  readonly #database: Database;
  private lastWrite: Promise<unknown> = Promise.resolve();
  /** The ledger's head when this object last committed. */
  private seen: Head = { seq: 0, id: null };

  constructor(
    database: Database,
    readonly id: string,
  ) {
    super(database.query);
    this.#database = database;
    this.place = database.place;
  }

  /** Writes through this object wait their turn here, so that they need only one connection. */
  write<T>(work: (writer: LedgerWriter) => Promise<T>): Promise<T> {
    const result = this.lastWrite.then(() => this.takeTurn(work));
    this.lastWrite = result.then(ignore, ignore);
    return result;
  }

  async close(): Promise<void> {
    await this.lastWrite;
    await this.#database.close();
  }

  private async takeTurn<T>(work: (writer: LedgerWriter) => Promise<T>): Promise<T> {
    const { value, head } = await this.#database.transaction(
      turnAfter(this.seen.seq),
      async (query: Query, [turn]: Turn[]) => {
        const writer = new Writer(query, this.checkedEdge(turn));
        return { value: await work(writer), head: await writer.head() };
      },
    );
    this.seen = head;
    return value;
  }

  private checkedEdge(turn: Turn | undefined): TreeRow[] {
    const { place, seen } = this;
    const { id, version, fsync, edge } = checkIdentity(place, turn);
    if (id !== this.id) throw ledgerFailure(place, "it was replaced while it was open");
    if (fsync !== "on") throw ledgerFailure(place, "its server runs with fsync off, so a crash could lose records");
    const row = edge?.find(({ seq }) => seq === seen.seq);
    // A restore loses the latest records. Only a prune leaves a gap below them.
    const isThere = row ? row.id === seen.id : isPruned(version) && (edge?.at(-1)?.seq ?? 0) > seen.seq;
    if (seen.id !== null && !isThere) {
      const hint = "a restore or a failover may have undone spending and revocations; audit it, then restart the gate";
      throw ledgerFailure(place, `it has lost record ${seen.seq}`, hint);
    }
    return edge ?? [];
  }
}
