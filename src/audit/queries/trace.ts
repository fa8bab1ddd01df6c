/**
 * Everything downstream of one input, by what calls declared. A call is reached if it cites the input, the output of a
 * call that was reached, or such a call's invocation, which stands for all that the call relied on and returned. A call
 * with a belief cites each of its links, and all that they rest on.
 */

import { beliefsOf } from "../../ledger/records/action.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { isKind, isRedacted } from "../../ledger/records/record.js";
import { type Audit, type AuditResult, prunedGaps } from "../check/audit.js";
import type { LogSummary } from "../check/log-audit.js";
import { dropUncounted, type Extent } from "../check/overlap.js";
import type { TempStore } from "../check/temp-store.js";
import { maskedRow, type RecordRow, rowOf } from "./rows.js";

export type RecordRef = { readonly log: number; readonly seq: number };

export type Step = Omit<RecordRow, "args"> & {
  /** 0 for a call that produced the input, 1 for one that cited it, and so on. */
  readonly distance: number;
  /** The hash by which it was first reached; null for a call that produced the input, or whose citations are gone. */
  readonly cites: string | null;
  /** The call that this hash came from; null if it is the input itself. */
  readonly after: RecordRef | null;
  readonly output: string | null;
};

/** What a trace could not see. Unless it is `complete`, more calls may be downstream than it found. */
export interface Coverage {
  readonly complete: boolean;
  readonly gaps: readonly string[];
  /** The calls whose citations are gone, at distance 1, and those downstream of them. Each may be downstream of the input. */
  readonly possible: Step[];
}

type How = Pick<Step, "distance" | "cites" | "after">;

/** Stands among the citations for those that a record no longer holds. */
const LOST = "lost";

type Stored = RecordRef & { readonly instruction: string | null; readonly row: string; readonly output: string | null };

/** Whether a log has all of its history here: in itself, or in another log that is whole up to its start. */
function isCovered({ ledger, pruned }: LogSummary, logs: readonly LogSummary[]): boolean {
  return !pruned || logs.some((other) => other.ledger === ledger && !other.pruned && other.verified >= pruned.to);
}

export class Tracer {
  private readonly seen = new Set<string>();

  constructor(private readonly scratch: TempStore) {
    scratch.exec(`
      CREATE TABLE calls (log INTEGER, seq INTEGER, instruction TEXT, row TEXT, PRIMARY KEY (log, seq));
      CREATE TABLE citations (hash TEXT, log INTEGER, seq INTEGER, PRIMARY KEY (hash, log, seq)) WITHOUT ROWID;
      CREATE TABLE outputs (log INTEGER, of INTEGER, seq INTEGER, hash TEXT, PRIMARY KEY (log, of, seq)) WITHOUT ROWID;
      CREATE INDEX outputs_by_hash ON outputs (hash)`);
  }

  /** Give it each record as the audit runs. */
  take(reviewed: Reviewed): void {
    const { log, record, invocation } = reviewed;
    if (isKind(record, "outcome") && record.payload.output) {
      this.scratch.run(
        "INSERT INTO outputs VALUES (?, ?, ?, ?)",
        log,
        record.payload.of,
        record.seq,
        record.payload.output,
      );
    }
    if (!isKind(record, "action") || record.payload.identity === "claimed") return;
    const row = JSON.stringify({ ...maskedRow(rowOf(reviewed)), args: undefined });
    this.scratch.run("INSERT INTO calls VALUES (?, ?, ?, ?)", log, record.seq, record.payload.instruction, row);
    const links = beliefsOf(record.attachment, invocation?.inputs).flatMap(({ links }) => links);
    for (const hash of [
      ...(invocation?.inputs ?? (isRedacted(record) && record.payload.identity === "verified" ? [LOST] : [])),
      ...links.flatMap(({ id, payload }) => [id, ...(payload.inputs ?? [])]),
    ]) {
      this.scratch.run("INSERT OR IGNORE INTO citations VALUES (?, ?, ?)", hash, log, record.seq);
    }
  }

  /** Nearest first, from verified records only. */
  *from(input: string, logs: Extent, alias = input): Generator<Step> {
    for (const table of ["calls", "outputs"]) dropUncounted(this.scratch, table, logs);
    yield* this.walk(input, alias);
  }

  /** Call it once `from` has ended. */
  coverage(logs: readonly LogSummary[]): Coverage {
    const possible = [...this.walk(LOST, LOST)].map((step) => (step.after ? step : { ...step, cites: null }));
    const lost = this.scratch.first<{ calls: number }>(
      "SELECT count(*) AS calls FROM citations JOIN calls USING (log, seq) WHERE hash = ?",
      LOST,
    )?.calls;
    const gaps = [
      ...(lost ? [`the inputs of ${lost} erased or redacted call(s)`] : []),
      ...prunedGaps(logs.filter((log) => !isCovered(log, logs))),
      ...logs.flatMap(({ name, problem, verified }) =>
        problem ? `${name} was verified only to record ${verified}` : [],
      ),
    ];
    return { complete: gaps.length === 0, gaps, possible };
  }

  /** No call is given twice, by this walk or a later one. */
  private *walk(input: string, alias: string): Generator<Step> {
    const { seen } = this;
    const hashes = new Map<string, Omit<How, "cites">>(
      [input, alias].map((hash) => [hash, { distance: 1, after: null }]),
    );
    const reach = ({ log, seq, instruction, row, output }: Stored, how: How): Step[] => {
      if (seen.has(`${log} ${seq}`)) return [];
      seen.add(`${log} ${seq}`);
      for (const hash of [instruction, output]) {
        if (hash && !hashes.has(hash)) hashes.set(hash, { distance: how.distance + 1, after: { log, seq } });
      }
      return [{ ...JSON.parse(row), ...how, output }];
    };
    for (const call of this.calls("SELECT log, of FROM outputs WHERE hash = ?", input)) {
      yield* reach(call, { distance: 0, cites: null, after: null });
    }
    // A map's iterator takes in what is added on the way, which makes this a breadth-first walk.
    for (const [cites, how] of hashes) {
      for (const call of this.calls("SELECT log, seq FROM citations WHERE hash = ?", cites))
        yield* reach(call, { ...how, cites });
    }
  }

  private calls(places: string, hash: string): Iterable<Stored> {
    const output = "SELECT hash FROM outputs WHERE outputs.log = calls.log AND of = calls.seq";
    return this.scratch.each(
      `SELECT *, (${output}) AS output FROM calls WHERE (log, seq) IN (${places}) ORDER BY log, seq`,
      hash,
    );
  }
}

/**
 * Runs the audit, and gives the calls that produced the input or are downstream of it. `input` is its SHA-256, or a
 * belief's id. `alias` is a second name for it.
 */
export async function traceOf(
  audit: Audit,
  input: string,
  alias?: string,
): Promise<{ result: AuditResult; calls: Step[] } & Coverage> {
  audit.rewind();
  const tracer = new Tracer(audit.scratch);
  const result = await audit.run({ onRecord: (reviewed) => tracer.take(reviewed) });
  const calls = [...tracer.from(input, result.logs, alias)];
  return { result, calls, ...tracer.coverage(result.logs) };
}
