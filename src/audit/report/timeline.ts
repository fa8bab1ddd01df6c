/** Counts the verified calls in equal spans of time. The length of a span is a round figure, such as an hour. */
import { MILLISECONDS } from "../../core/base/time.js";
import type { VerdictClass } from "../check/tally.js";
import type { TempStore } from "../check/temp-store.js";

const MOST_SPANS = 60;

const { s, m, h, d } = MILLISECONDS;
const STEPS = [s, 5 * s, 15 * s, m, 5 * m, 15 * m, 30 * m, h, 3 * h, 6 * h, 12 * h, d];

export type Span = Partial<Record<VerdictClass, number>>;

export interface Timeline {
  /** The times of the earliest and the latest record. */
  readonly first: number;
  readonly last: number;
  readonly start: number;
  readonly step: number;
  readonly spans: readonly Span[];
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
  const sql = `SELECT CAST((time - ?) / ? AS INTEGER) AS span, verdict, count(*) AS calls
    FROM noted WHERE kind = 'action' GROUP BY span, verdict`;
  for (const row of scratch.each<{ span: number; verdict: VerdictClass; calls: number }>(sql, start, step)) {
    (spans[row.span] as Span)[row.verdict] = row.calls;
  }
  return { first, last, start, step, spans };
}
