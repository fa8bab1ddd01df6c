/**
 * Everything downstream of one input, by what calls declared. A call is reached if it cites the input, the output of a
 * call that was reached, or such a call's invocation, which stands for all that the call relied on and returned. A call
 * with a belief cites each of its links, and all that they rest on.
 */

import { beliefsOf } from "../../ledger/records/action.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { isKind } from "../../ledger/records/record.js";
import type { Audit, AuditResult } from "../check/audit.js";
import { dropUncounted, type Extent } from "../check/overlap.js";
import type { TempStore } from "../check/temp-store.js";
import { type RecordRow, rowOf } from "./rows.js";

export type Place = { readonly log: number; readonly seq: number };

export type Step = Omit<RecordRow, "args"> & {
  /** 0 for a call that produced the input, 1 for one that cited it, and so on. */
  readonly distance: number;
  /** The hash by which it was first reached; null for a call that produced the input. */
  readonly cites: string | null;
  /** The call that this hash came from; null if it is the input itself. */
  readonly after: Place | null;
  readonly output: string | null;
};

type Stored = Place & { readonly instruction: string | null; readonly row: string; readonly output: string | null };

export class Tracer {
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
    const row = JSON.stringify({ ...rowOf(reviewed), args: undefined });
    this.scratch.run("INSERT INTO calls VALUES (?, ?, ?, ?)", log, record.seq, record.payload.instruction, row);
    const links = beliefsOf(record.attachment, invocation?.inputs).flatMap(({ links }) => links);
    for (const hash of [
      ...(invocation?.inputs ?? []),
      ...links.flatMap(({ id, payload }) => [id, ...(payload.inputs ?? [])]),
    ]) {
      this.scratch.run("INSERT OR IGNORE INTO citations VALUES (?, ?, ?)", hash, log, record.seq);
    }
  }

  /** Nearest first, from verified records only. */
  *from(input: string, logs: Extent, alias = input): Generator<Step> {
    for (const table of ["calls", "outputs"]) dropUncounted(this.scratch, table, logs);
    const hashes = new Map<string, { distance: number; after: Place | null }>(
      [input, alias].map((hash) => [hash, { distance: 1, after: null }]),
    );
    const seen = new Set<string>();
    const reach = (
      { log, seq, instruction, row, output }: Stored,
      how: Pick<Step, "distance" | "cites" | "after">,
    ): Step[] => {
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
): Promise<{ result: AuditResult; calls: Step[] }> {
  const tracer = new Tracer(audit.scratch);
  const result = await audit.run({ onRecord: (reviewed) => tracer.take(reviewed) });
  return { result, calls: [...tracer.from(input, result.logs, alias)] };
}
