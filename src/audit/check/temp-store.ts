/** An audit's working state, in a temporary SQLite file so that memory stays flat however long the log. */
import { createRequire } from "node:module";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { recent } from "../../core/base/recent.js";
import { writeJson } from "../../core/json/write.js";
import type { Chain } from "../../core/token/chain.js";
import { openToken } from "../../core/verify/authenticate.js";
import { subjectsOf } from "../../ledger/facts/facts.js";
import type { FactSource } from "../../ledger/ledger.js";

type Value = string | number | null;

const CHAINS_KEPT = 2048;

export class TempStore {
  // With no name, SQLite makes a file that only this process can reach, and removes it on close.
  private readonly db: DatabaseSyncInstance = new (createRequire(import.meta.url)(
    "@photostructure/sqlite",
  ).DatabaseSync)("");
  private readonly prepared = new Map<string, StatementSyncInstance>();
  /** The driver's iterator does not hold its statement, and fails once that has been collected. */
  private readonly running = new Set<StatementSyncInstance>();
  private readonly chains = recent<string, Chain>(CHAINS_KEPT);

  constructor() {
    this.db.exec(`
      PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768; PRAGMA temp_store = FILE;
      CREATE TABLE facts (log INTEGER, key TEXT, value TEXT, PRIMARY KEY (log, key)) WITHOUT ROWID;
      CREATE TABLE tokens (id TEXT PRIMARY KEY, text TEXT, log INTEGER, seq INTEGER);
      -- Each link and key of each token.
      CREATE TABLE members (subject TEXT, token TEXT, PRIMARY KEY (subject, token)) WITHOUT ROWID;
      -- The records that a snapshot carries whole, each with the time by which terms were judged at it.
      CREATE TABLE lasting (log INTEGER, seq INTEGER, time INTEGER, line TEXT, PRIMARY KEY (log, seq));
      CREATE TABLE allowed (log INTEGER, seq INTEGER, id TEXT, time INTEGER, token TEXT, instruction TEXT, recorder TEXT);
      -- The approvers, mediators and signers of beliefs that allowed calls relied on.
      CREATE TABLE relied (log INTEGER, seq INTEGER, time INTEGER, token TEXT, key TEXT, role TEXT, source TEXT);
      CREATE INDEX relied_by_key ON relied (key, log, seq);
      CREATE VIEW reliance AS SELECT * FROM relied
        UNION ALL SELECT log, seq, time, token, recorder, 'recorder', NULL FROM allowed;
      CREATE TABLE findings (type TEXT, log INTEGER, record INTEGER, agent TEXT, message TEXT, PRIMARY KEY (type, log, record));
      -- What a question kept, until the audit knows how much of each log can be believed.
      CREATE TABLE kept (log INTEGER, seq INTEGER, value TEXT, PRIMARY KEY (log, seq));
      BEGIN`);
  }

  exec(sql: string): void {
    this.db.exec(sql);
  }

  run(sql: string, ...values: Value[]): number {
    return this.statement(sql).run(...values).changes;
  }

  *each<T>(sql: string, ...values: Value[]): Iterable<T> {
    // A statement is freed only when it is collected, so one for each call would pile up outside the heap.
    const statement = this.running.has(this.statement(sql)) ? this.db.prepare(sql) : this.statement(sql);
    this.running.add(statement);
    try {
      yield* statement.iterate(...values);
    } finally {
      this.running.delete(statement);
    }
  }

  first<T>(sql: string, ...values: Value[]): T | undefined {
    return this.statement(sql).get(...values);
  }

  /** How many rows this query gives. */
  count(rows: string): number {
    return this.first<{ total: number }>(`SELECT count(*) AS total FROM (${rows})`)?.total ?? 0;
  }

  /** Copies tables into an empty SQLite file, with a label of any text. */
  copyTo(path: string, tables: readonly string[], label: string): void {
    this.withFile(path, () => {
      this.exec("PRAGMA file.journal_mode = OFF; PRAGMA file.synchronous = OFF; CREATE TABLE file.label (text TEXT)");
      this.run("INSERT INTO file.label VALUES (?)", label);
      for (const table of tables) {
        const { sql } = this.first("SELECT sql FROM main.sqlite_schema WHERE name = ?", table) as { sql: string };
        this.exec(`${sql.replace(table, "file.$&")}; INSERT INTO file.${table} SELECT * FROM main.${table}`);
      }
    });
  }

  labelOf(path: string): string {
    return this.withFile(path, () => this.first("SELECT text FROM file.label") as { text: string }).text;
  }

  copyFrom(path: string, tables: readonly string[]): void {
    this.withFile(path, () => {
      for (const table of tables) this.exec(`INSERT INTO main.${table} SELECT * FROM file.${table}`);
    });
  }

  /** Runs `work` with another SQLite file attached, as `file`. If that file fails, this store is as it was. */
  private withFile<T>(path: string, work: () => T): T {
    this.exec("COMMIT");
    try {
      this.run("ATTACH ? AS file", path);
      try {
        return work();
      } finally {
        this.exec("DETACH file");
      }
    } finally {
      this.exec("BEGIN");
    }
  }

  factsOf(log: number): FactSource {
    const sql = "SELECT key, value FROM facts WHERE log = ? AND key IN (SELECT value FROM json_each(?))";
    return {
      facts: async (keys) =>
        new Map(
          this.statement(sql)
            .all(log, JSON.stringify(keys))
            .map(({ key, value }) => [key, value]),
        ),
    };
  }

  saveFacts(log: number, changes: ReadonlyMap<string, string | null>): void {
    for (const [key, value] of changes) {
      if (value === null) this.run("DELETE FROM facts WHERE log = ? AND key = ?", log, key);
      else this.run("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", log, key, value);
    }
  }

  addToken(chain: Chain, log: number, seq: number): void {
    this.run("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?)", chain.leaf.id, writeJson(chain.leaf.token), log, seq);
    for (const subject of subjectsOf(chain))
      this.run("INSERT OR IGNORE INTO members VALUES (?, ?)", subject, chain.leaf.id);
    this.remember(chain);
  }

  lasting(log: number, withTokens = true): Iterable<{ seq: number; time: number; line: string }> {
    const which = withTokens ? "" : "AND (log, seq) NOT IN (SELECT log, seq FROM tokens)";
    return this.each(`SELECT seq, time, line FROM lasting WHERE log = ? ${which} ORDER BY seq`, log);
  }

  knowsLink(id: string): boolean {
    return this.first("SELECT 1 FROM members WHERE subject = ?", id) !== undefined;
  }

  chain(token: string): Chain | undefined {
    const known = this.chains.get(token);
    if (known) return known;
    const row = this.first<{ text: string }>("SELECT text FROM tokens WHERE id = ?", token);
    return row && this.remember(openToken(row.text));
  }

  /** Every token on record that runs through this link or key, if one is named, and the record that first held it. */
  *tokensThrough(subject?: string): Generator<{ chain: Chain; log: number; seq: number }> {
    const from = subject ? "members JOIN tokens ON id = token WHERE subject = ?" : "tokens";
    const sql = `SELECT id, log, seq FROM ${from} ORDER BY log, seq`;
    for (const { id, log, seq } of this.each<{ id: string; log: number; seq: number }>(
      sql,
      ...(subject ? [subject] : []),
    )) {
      yield { chain: this.chain(id) as Chain, log, seq };
    }
  }

  close(): void {
    this.db.close();
  }

  private remember(chain: Chain): Chain {
    this.chains.set(chain.leaf.id, chain);
    return chain;
  }

  private statement(sql: string): StatementSyncInstance {
    const statement = this.prepared.get(sql) ?? this.db.prepare(sql);
    this.prepared.set(sql, statement);
    return statement;
  }
}
