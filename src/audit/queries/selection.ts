/** A part of a log, chosen by run, agent and time. Which run a name stands for is known only once the log has been read. */

import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { APPROVAL, callId } from "../../core/statements/approval.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { agentOf } from "../../ledger/records/record.js";
import type { LogSummary } from "../check/log-audit.js";
import type { TempStore } from "../check/temp-store.js";
import { type Run, Runs } from "./runs.js";
import type { RecordRef } from "./trace.js";

/** A record must pass every part that is given. An outcome goes with its call, and an answer with its request. */
export interface Selection {
  /** A run's id, the start of just one, or `last`. */
  readonly run?: string;
  readonly agent?: Did;
  readonly since?: number;
}

export const isPartial = ({ run, agent, since }: Selection = {}): boolean =>
  run !== undefined || agent !== undefined || since !== undefined;

/** Give it each record, settle it, and then ask it. A token's own record is in no run: `scratch.chain` has the token. */
export class Selected {
  /** The run that was chosen, once this is settled. */
  run: Run | undefined;
  private readonly runs: Runs;

  constructor(
    private readonly scratch: TempStore,
    readonly selection: Selection,
  ) {
    this.runs = new Runs(scratch);
    scratch.exec(`
      CREATE TABLE candidates (log INTEGER, seq INTEGER, run TEXT, request TEXT, PRIMARY KEY (log, seq, run)) WITHOUT ROWID;
      CREATE INDEX candidates_by_request ON candidates (request) WHERE request NOTNULL`);
  }

  take(reviewed: Reviewed): void {
    const { log, record } = reviewed;
    const { payload, seq, time } = record;
    const { run, agent, since = time } = this.selection;
    if (run !== undefined) this.runs.take(reviewed);
    const follow = (rest: string, ...values: (string | number)[]): number =>
      this.scratch.run(
        `INSERT OR IGNORE INTO candidates SELECT ?, ?, run, NULL FROM candidates WHERE ${rest}`,
        log,
        seq,
        ...values,
      );
    if (payload.kind === "outcome") {
      follow("log = ? AND seq = ?", log, payload.of);
      return;
    }
    if (payload.kind === "approval") follow("request = ?", callId(APPROVAL.open(parseJson(payload.statement)).payload));
    const call = payload.kind === "action" ? payload : undefined;
    // An answer goes with the latest request for its call.
    if (call?.call) this.scratch.run("UPDATE candidates SET request = NULL WHERE request = ?", call.call);
    if (time < since || (agent !== undefined && agentOf(record) !== agent)) return;
    const sql = "INSERT OR IGNORE INTO candidates VALUES (?, ?, ?, ?)";
    this.scratch.run(sql, log, seq, call?.run ?? "", call?.call ?? null);
  }

  /** Refuses a run that is not on record, unless a log has a problem of its own to tell. Nothing is then selected. */
  settle(logs: readonly LogSummary[]): void {
    const { run, agent } = this.selection;
    if (run === undefined || this.run) return;
    this.runs.settle(logs);
    try {
      this.run = this.runs.describe(this.runs.find(run, agent));
    } catch (error) {
      if (!logs.some(({ problem }) => problem)) throw error;
    }
  }

  has({ log, seq }: RecordRef): boolean {
    const sql = "SELECT 1 FROM candidates WHERE log = ? AND seq = ? AND (? ISNULL OR run = ?)";
    return this.scratch.first(sql, log, seq, this.wanted, this.wanted) !== undefined;
  }

  /** Removes the other records from a scratch table that has a `log` column, and their numbers in `column`. */
  narrow(table: string, column = "seq"): void {
    const own = `SELECT 1 FROM candidates WHERE candidates.log = ${table}.log AND candidates.seq = ${table}.${column}
      AND (? ISNULL OR candidates.run = ?)`;
    this.scratch.run(`DELETE FROM ${table} WHERE NOT EXISTS (${own})`, this.wanted, this.wanted);
  }

  /** Null stands for any run. No id has a space in it. */
  private get wanted(): string | null {
    return this.selection.run === undefined ? null : (this.run?.id ?? "not found");
  }
}
