/** Counts over one log's records. */

import { kindOf } from "../../core/base/refusal.js";
import { formatTime } from "../../core/base/time.js";
import { WENT_AHEAD } from "../../ledger/records/kinds.js";
import { type CustodyRecord, isRedacted } from "../../ledger/records/record.js";
import type { Erasures } from "./erasures.js";

export const VERDICT_CLASSES = [
  "allowed",
  "refused",
  "needs-human",
  "cannot-decide",
  "unauthenticated",
  "observed",
] as const;

export type VerdictClass = (typeof VERDICT_CLASSES)[number];

export function classOf(verdict: string): VerdictClass {
  const kind = kindOf(verdict);
  if (WENT_AHEAD.includes(verdict)) return verdict as VerdictClass;
  return kind === "NeedsHuman" ? "needs-human" : kind === "CannotDecide" ? "cannot-decide" : "refused";
}

export type Counts = {
  readonly kinds: Readonly<Record<string, number>>;
  readonly calls: Readonly<Record<VerdictClass, number>>;
  /** Allowed calls whose attachments were dropped, so that they could not be decided again. */
  readonly redacted: number;
  /** Other calls whose attachments were dropped. */
  readonly redacted_refusals: number;
  /** Calls whose attachments a root had dropped. They are not counted as redacted. */
  readonly erased: number;
  readonly from: string | null;
  readonly until: string | null;
};

/** A tally's figures. */
export interface Tallied extends Pick<Counts, "kinds" | "calls" | "redacted"> {
  readonly redactedRefusals: number;
  readonly times: [number, number] | undefined;
}

export class Tally {
  /** Actions that promised an outcome and have none yet, with their agents. */
  readonly unfinished = new Map<number, string | null>();
  private readonly kinds: Record<string, number> = {};
  private readonly calls = {
    allowed: 0,
    refused: 0,
    "needs-human": 0,
    "cannot-decide": 0,
    unauthenticated: 0,
    observed: 0,
  };
  private redacted = 0;
  private redactedRefusals = 0;
  private times: [number, number] | undefined;

  count(record: CustodyRecord): void {
    const { seq, time, payload } = record;
    this.kinds[payload.kind] = (this.kinds[payload.kind] ?? 0) + 1;
    this.times = [this.times?.[0] ?? time, time];
    if (payload.kind === "outcome") this.unfinished.delete(payload.of);
    if (payload.kind !== "action") return;
    this.calls[classOf(payload.verdict)]++;
    if (!WENT_AHEAD.includes(payload.verdict)) {
      if (isRedacted(record)) this.redactedRefusals++;
      return;
    }
    if (payload.gate !== "verify") this.unfinished.set(seq, payload.agent);
    if (isRedacted(record)) this.redacted++;
  }

  save(): Tallied {
    const { kinds, calls, redacted, redactedRefusals, times } = this;
    return { kinds, calls, redacted, redactedRefusals, times };
  }

  restore(saved: Tallied): void {
    Object.assign(this, saved);
  }

  counts(erased: Erasures["counts"]): Counts {
    const [from = null, until = null] = this.times?.map(formatTime) ?? [];
    return {
      kinds: this.kinds,
      calls: this.calls,
      redacted: this.redacted - erased.ahead,
      redacted_refusals: this.redactedRefusals - erased.refused,
      erased: erased.ahead + erased.refused,
      from,
      until,
    };
  }
}
