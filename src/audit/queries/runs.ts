/** The runs on record: each sandbox, and each conversation of an agent that had only a hook. */

import { clip, quote } from "../../core/base/refusal.js";
import { formatTime } from "../../core/base/time.js";
import { usage } from "../../core/base/usage.js";
import type { Did } from "../../core/crypto/identity.js";
import { field } from "../../core/json/value.js";
import { startsRun, WENT_AHEAD } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { agentOf } from "../../ledger/records/record.js";
import type { Audit, AuditResult } from "../check/audit.js";
import { dropUncounted, type Extent } from "../check/overlap.js";
import { classOf } from "../check/tally.js";
import type { TempStore } from "../check/temp-store.js";
import { maskedRow, rowOf } from "./rows.js";

export type Run = {
  readonly id: string;
  /** Whether the logs hold the start of a sandbox with this id. */
  readonly sandboxed: boolean;
  /** The times of its first record, and of its last call or its end. */
  readonly started: string;
  readonly until: string;
  readonly agent: Did | null;
  /** Null with no sandbox, and where the arguments were dropped. */
  readonly command: string | null;
  readonly project: string | null;
  /** `allowed` has every call that went ahead. A call that was asked for again and again has `waited` once. */
  readonly calls: { readonly allowed: number; readonly waited: number; readonly refused: number };
  /** Such as `exit 0` or `refused: expired`. Null if no end is on record, as for every conversation. */
  readonly ended: string | null;
};

const textIn = (value: unknown): string | null => (typeof value === "string" ? clip(value, 1000) : null);

type First = { time: number; agent: Did | null };
type Start = { log: number; seq: number; command: string | null; project: string | null; refusal: string | null };

export class Runs {
  constructor(private readonly scratch: TempStore) {
    scratch.exec(`
      CREATE TABLE run_calls (log INTEGER, seq INTEGER, run TEXT, time INTEGER, agent TEXT, went TEXT, call TEXT,
        PRIMARY KEY (log, seq)) WITHOUT ROWID;
      CREATE INDEX run_calls_by_run ON run_calls (run);
      CREATE TABLE run_starts (log INTEGER, seq INTEGER, run TEXT, command TEXT, project TEXT, refusal TEXT,
        PRIMARY KEY (log, seq)) WITHOUT ROWID;
      CREATE INDEX run_starts_by_run ON run_starts (run);
      CREATE TABLE run_ends (log INTEGER, seq INTEGER, of INTEGER, time INTEGER, status TEXT, PRIMARY KEY (log, of, seq))`);
  }

  take(reviewed: Reviewed): void {
    const { scratch } = this;
    const { log, record } = reviewed;
    const { payload, seq, time } = record;
    if (payload.kind === "outcome") {
      const sql = "INSERT INTO run_ends SELECT log, ?, seq, ?, ? FROM run_starts WHERE log = ? AND seq = ?";
      scratch.run(sql, seq, time, clip(payload.status, 80), log, payload.of);
    }
    if (payload.kind !== "action" || payload.run === undefined) return;
    const { run, verdict, call = null } = payload;
    const isAhead = WENT_AHEAD.includes(verdict);
    const stopped = classOf(verdict) === "needs-human" ? "waited" : "refused";
    const went = startsRun(payload) ? null : isAhead ? "allowed" : stopped;
    scratch.run("INSERT INTO run_calls VALUES (?, ?, ?, ?, ?, ?, ?)", log, seq, run, time, agentOf(record), went, call);
    if (!startsRun(payload)) return;
    const { args } = maskedRow(rowOf(reviewed));
    const start = [textIn(field(args, "command")), textIn(field(args, "cwd")), isAhead ? null : verdict];
    scratch.run("INSERT INTO run_starts VALUES (?, ?, ?, ?, ?, ?)", log, seq, run, ...start);
  }

  /** Drops the records that did not verify, or that count in another log. Call this before asking anything. */
  settle(logs: Extent): void {
    for (const table of ["run_calls", "run_starts", "run_ends"]) dropUncounted(this.scratch, table, logs);
  }

  /** In the order of their last calls, so the latest run comes last. */
  ids({ agent, since = 0 }: RunFilter = {}): string[] {
    const sql = `SELECT run FROM run_calls GROUP BY run HAVING max(time) >= ? AND (? ISNULL OR max(agent = ?))
      ORDER BY max(time), max(seq)`;
    return [...this.scratch.each<{ run: string }>(sql, since, agent ?? null, agent ?? null)].map(({ run }) => run);
  }

  /** The id that `name` stands for: a whole id, the start of just one, or `last`. Any other name is refused. */
  find(name: string, agent?: Did): string {
    const hint = "trustchain audit runs lists them";
    if (name === "last") {
      const last = this.ids({ agent }).at(-1);
      if (last === undefined) throw usage(`no run ${agent ? "of that agent " : ""}is on record`);
      return last;
    }
    const ids = this.ids();
    if (ids.includes(name)) return name;
    const [only, ...others] = ids.filter((id) => name !== "" && id.startsWith(name));
    if (only === undefined) throw usage(`no run on record has the id ${quote(name)}`, hint);
    if (others.length > 0) throw usage(`the ids of ${others.length + 1} runs start with ${quote(name)}`, hint);
    return only;
  }

  describe(id: string): Run {
    const { scratch } = this;
    const first = scratch.first("SELECT * FROM run_calls WHERE run = ? ORDER BY time, seq LIMIT 1", id) as First;
    const counts = `SELECT max(time) AS last, count(*) FILTER (WHERE went = 'allowed') AS allowed,
      count(DISTINCT call) FILTER (WHERE went = 'waited') AS waited, count(*) FILTER (WHERE went = 'refused') AS refused
      FROM run_calls WHERE run = ?`;
    const { last, ...calls } = scratch.first(counts, id) as Run["calls"] & { last: number };
    const start = scratch.first<Start>("SELECT * FROM run_starts WHERE run = ? ORDER BY log, seq", id);
    const ends = "SELECT time, status FROM run_ends WHERE log = ? AND of = ? ORDER BY seq";
    const end = start && scratch.first<{ time: number; status: string }>(ends, start.log, start.seq);
    return {
      id,
      sandboxed: start !== undefined,
      started: formatTime(first.time),
      until: formatTime(end?.time ?? last),
      agent: first.agent,
      command: start?.command ?? null,
      project: start?.project ?? null,
      calls,
      ended: start?.refusal ? `refused: ${start.refusal}` : (end?.status ?? null),
    };
  }
}

export interface RunFilter {
  /** Only the runs in which this agent made a call. */
  readonly agent?: Did;
  /** Only those with a call from this time on. */
  readonly since?: number;
}

/** Runs the audit. The latest run comes last. */
export async function runsOf(audit: Audit, filter: RunFilter): Promise<{ result: AuditResult; runs: Run[] }> {
  audit.rewind();
  const runs = new Runs(audit.scratch);
  const result = await audit.run({ onRecord: (reviewed) => runs.take(reviewed) });
  runs.settle(result.logs);
  return { result, runs: runs.ids(filter).map((id) => runs.describe(id)) };
}
