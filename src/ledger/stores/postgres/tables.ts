/** The SQL that reads a ledger's records and facts, and appends to them. */

import type { Head, LedgerReader, LedgerWriter, Row, StoredRecord } from "../../ledger.js";
import { PRUNED } from "../version.js";
import { ignore, type Query } from "./database.js";

/** A record without its line. */
export interface TreeRow {
  readonly seq: number;
  readonly id: string;
  readonly subtrees: string;
}

const EMPTY: Head = { seq: 0, id: null };

const APPEND = `WITH
  added AS (INSERT INTO trustchain.records
    SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[])),
  changes AS (SELECT * FROM unnest($6::text[], $7::text[]) AS change (key, value)),
  removed AS (DELETE FROM trustchain.facts WHERE key = ANY (ARRAY(SELECT key FROM changes WHERE value IS NULL)))
  INSERT INTO trustchain.facts SELECT * FROM changes WHERE value IS NOT NULL
  ON CONFLICT (key) DO UPDATE SET value = excluded.value`;

export class Reader implements LedgerReader {
  constructor(protected readonly query: Query) {}

  async head(): Promise<Head> {
    return (await this.numbered<Head>("SELECT seq, id FROM trustchain.records ORDER BY seq DESC LIMIT 1"))[0] ?? EMPTY;
  }

  facts(keys: readonly string[]): Promise<Map<string, string>> {
    return this.factsWhere("key = ANY ($1)", keys);
  }

  factsUnder(prefix: string): Promise<Map<string, string>> {
    return this.factsWhere("key LIKE $1", `${prefix.replace(/[\\%_]/g, "\\$&")}%`);
  }

  records(after: number, limit: number, agent?: string, bytes = Number.MAX_SAFE_INTEGER): Promise<StoredRecord[]> {
    // A long line is stored apart from its row, and the server fetches it only if it is returned.
    return this.numbered(
      `SELECT seq, line FROM (
         SELECT seq, line, sum(octet_length(line)) OVER (ORDER BY seq) - octet_length(line) AS start FROM (
           SELECT seq, line FROM trustchain.records
           WHERE seq > $1 AND octet_length(line) > 0 AND ($3::text IS NULL OR agent = $3) ORDER BY seq LIMIT $2) AS next) AS placed
       WHERE start < $4 ORDER BY seq`,
      [after, limit, agent, bytes],
    );
  }

  readonly subtrees = async (seq: number): Promise<string[]> => (await this.treeRow(seq))?.subtrees.split(",") ?? [];

  protected async treeRow(seq: number): Promise<TreeRow | undefined> {
    return (await this.numbered<TreeRow>("SELECT seq, id, subtrees FROM trustchain.records WHERE seq = $1", [seq]))[0];
  }

  /** The driver returns a bigint as text, so this converts each row's `seq` to a number. */
  private async numbered<T extends { seq: number }>(sql: string, values?: unknown[]): Promise<T[]> {
    return (await this.query<T>(sql, values)).map((row) => ({ ...row, seq: Number(row.seq) }));
  }

  private async factsWhere(condition: string, value: unknown): Promise<Map<string, string>> {
    const sql = `SELECT key, value FROM trustchain.facts WHERE ${condition}`;
    return new Map((await this.query<{ key: string; value: string }>(sql, [value])).map((row) => [row.key, row.value]));
  }
}

/**
 * Writes while the write lock is held. `edge` holds the Merkle tree's peaks and the last record, in order. They were
 * read in the same round trip that took the lock.
 */
export class Writer extends Reader implements LedgerWriter {
  private last: Head;
  private sent: Promise<unknown> | undefined;

  constructor(
    query: Query,
    private readonly edge: readonly TreeRow[],
  ) {
    super(query);
    this.last = edge.at(-1) ?? EMPTY;
  }

  override async head(): Promise<Head> {
    return { seq: this.last.seq, id: this.last.id };
  }

  /** This does not wait for the server's answer, so that the last append shares a round trip with the commit. */
  async append(rows: readonly Row[], facts: ReadonlyMap<string, string | null>): Promise<void> {
    await this.sent;
    this.sent = this.query(APPEND, [
      rows.map(({ seq }) => seq),
      rows.map(({ id }) => id),
      rows.map(({ agent }) => agent),
      rows.map(({ subtrees }) => subtrees.join(",")),
      rows.map(({ line }) => line),
      [...facts.keys()],
      [...facts.values()],
    ]);
    this.sent.catch(ignore);
    this.last = rows.at(-1) ?? this.last;
  }

  async rewrite(seq: number, line: string): Promise<void> {
    await this.query("UPDATE trustchain.records SET line = $1 WHERE seq = $2", [line, seq]);
  }

  async remove(records: readonly number[]): Promise<void> {
    await this.query("DELETE FROM trustchain.records WHERE seq = ANY ($1::bigint[])", [records]);
  }

  async markPruned(): Promise<void> {
    await this.query("UPDATE trustchain.ledger SET version = version + $1 WHERE version < $1", [PRUNED]);
  }

  async rename(id: string): Promise<void> {
    await this.query("UPDATE trustchain.ledger SET id = $1", [id]);
  }

  protected override async treeRow(seq: number): Promise<TreeRow | undefined> {
    return this.edge.find((row) => row.seq === seq) ?? super.treeRow(seq);
  }
}
