/**
 * Logs that hold some of the same records, as daily exports of one ledger do. Each log is still checked whole. A record
 * that several hold then counts in the one that reaches furthest, which also has what became of it.
 */

import type { Reviewed } from "../../ledger/records/open.js";
import type { LogSummary, Shared } from "./log-audit.js";
import { type Problem, problem } from "./problem.js";
import type { TempStore } from "./temp-store.js";

export type Extent = readonly Pick<LogSummary, "verified" | "shared">[];

/** Removes from a table with `log` and `seq` columns the rows that cannot be believed, or that count in another log. */
export function dropUncounted(scratch: TempStore, table: string, logs: Extent): void {
  for (const [log, { verified, shared }] of logs.entries()) {
    const sql = `DELETE FROM ${table} WHERE log = ? AND (seq > ? OR seq BETWEEN ? AND ?)`;
    scratch.run(sql, log, verified, shared?.from ?? 0, shared?.to ?? 0);
  }
}

type Compared = { readonly from: number | null; readonly to: number; readonly fork: number | null };

export class Overlap {
  constructor(private readonly scratch: TempStore) {
    scratch.exec("CREATE TABLE ids (log INTEGER, seq INTEGER, id TEXT, PRIMARY KEY (log, seq)) WITHOUT ROWID");
  }

  note({ log, record }: Pick<Reviewed, "log" | "record">): void {
    this.scratch.run("INSERT INTO ids VALUES (?, ?, ?)", log, record.seq, record.id);
  }

  /** Whether `other` holds the last record of `log`, and goes on. */
  continues(other: number, log: number): boolean {
    const sql = `SELECT 1 FROM (SELECT seq, id FROM ids WHERE log = ? ORDER BY seq DESC LIMIT 1) last
      JOIN ids same ON same.log = ? AND same.seq = last.seq AND same.id = last.id
      JOIN ids next ON next.log = same.log AND next.seq = last.seq + 1`;
    return this.scratch.first(sql, log, other) !== undefined;
  }

  /** Gives each log its shared records, and a problem for each two that sign different records under one number. */
  compare(logs: readonly LogSummary[]): { logs: LogSummary[]; forks: Problem[] } {
    const ranked = [...logs.entries()].sort(
      ([, a], [, b]) => b.verified - a.verified || (a.counts?.redacted ?? 0) - (b.counts?.redacted ?? 0),
    );
    const shares = new Map<number, Shared>();
    const forks: Problem[] = [];
    for (const [rank, [log, own]] of ranked.entries()) {
      for (const [other, longer] of ranked.slice(0, rank).filter(([, { ledger }]) => ledger === own.ledger)) {
        const { from, to, fork } = this.scratch.first<Compared>(COMPARE, other, log, own.verified) as Compared;
        if (fork !== null) forks.push(forkAt(fork, other < log ? [longer, own] : [own, longer]));
        const known = shares.get(log);
        if (from === null) continue;
        shares.set(log, {
          log: known?.log ?? other,
          from: Math.min(from, known?.from ?? from),
          to: Math.max(to, known?.to ?? to),
        });
      }
    }
    return { logs: logs.map((log, at) => ({ ...log, shared: shares.get(at) })), forks };
  }
}

const COMPARE = `SELECT min(iif(own.id = other.id, own.seq, NULL)) AS "from", max(iif(own.id = other.id, own.seq, NULL)) AS "to",
    min(iif(own.id = other.id, NULL, own.seq)) AS fork
  FROM ids own JOIN ids other ON other.log = ? AND other.seq = own.seq WHERE own.log = ? AND own.seq <= ?`;

function forkAt(record: number, logs: readonly LogSummary[]): Problem {
  const message = `${logs.map(({ name }) => name).join(" and ")} hold different records as number ${record} of one ledger: history was rewritten`;
  const hint = "a gate that was restored from a backup does this too; a checkpoint shows which history came first";
  return problem("history_rewritten", message, { record, hint });
}
