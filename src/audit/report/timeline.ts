/** Counts the verified calls in equal spans of time. The length of a span is a round figure, such as an hour. */
import { MILLISECONDS } from "../../core/base/time.js";
import type { VerdictClass } from "../check/tally.js";
import type { TempStore } from "../check/temp-store.js";
import { GRAVE } from "../queries/incident/from-findings.js";

const MOST_SPANS = 60;

const { s, m, h, d } = MILLISECONDS;
const STEPS = [s, 5 * s, 15 * s, m, 5 * m, 15 * m, 30 * m, h, 3 * h, 6 * h, 12 * h, d];

/** A call with a grave finding is counted as `grave`, and not under its verdict. */
export type Bar = VerdictClass | "grave";
export type Span = Partial<Record<Bar, number>>;

export interface Timeline {
  /** The times of the earliest and the latest record. */
  readonly first: number;
  readonly last: number;
  readonly start: number;
  readonly step: number;
  readonly spans: readonly Span[];
  /** Every call, by its verdict. */
  readonly calls: Partial<Record<VerdictClass, number>>;
}

/** Returns undefined if no record verified. */
export function timelineOf(scratch: TempStore): Timeline | undefined {
  const { first, last } =
    scratch.first<{ first: number | null; last: number }>("SELECT min(time) AS first, max(time) AS last FROM noted") ??
    {};
  if (first === undefined || first === null || last === undefined) return undefined;
  const least = (last - first) / (MOST_SPANS - 1);
  const step = STEPS.find((round) => round >= least) ?? Math.ceil(least / d) * d;
  const start = Math.floor(first / step) * step;
  const spans = Array.from({ length: Math.floor((last - start) / step) + 1 }, (): Span => ({}));
  const isGrave = "(log, seq) IN (SELECT log, record FROM findings WHERE type IN (SELECT value FROM json_each(?)))";
  const sql = `SELECT CAST((time - ?) / ? AS INTEGER) AS span, verdict, iif(${isGrave}, 'grave', verdict) AS bar,
    count(*) AS count FROM noted WHERE kind = 'action' GROUP BY span, verdict, bar`;
  const calls: Timeline["calls"] = {};
  type Row = { span: number; verdict: VerdictClass; bar: Bar; count: number };
  for (const { span, verdict, bar, count } of scratch.each<Row>(sql, start, step, JSON.stringify(GRAVE))) {
    const bars = spans[span] as Span;
    bars[bar] = (bars[bar] ?? 0) + count;
    calls[verdict] = (calls[verdict] ?? 0) + count;
  }
  return { first, last, start, step, spans, calls };
}
