/** Going on while the ledger, a served gate or a list of revocations is away. */

import { setTimeout as sleep } from "node:timers/promises";
import { Refusal, type RefusalCode } from "../core/base/refusal.js";

const OUTAGES: readonly RefusalCode[] = [
  "ledger_unavailable",
  "server_unavailable",
  "timed_out",
  "revocations_unusable",
  "unreadable",
];

export const isOutage = (error: unknown): error is Refusal => error instanceof Refusal && OUTAGES.includes(error.code);

/** Sleeps, and wakes early at `signal`. */
const rest = (milliseconds: number, signal?: AbortSignal): Promise<void> =>
  sleep(Math.max(0, milliseconds), undefined, { signal }).catch(() => undefined);

export interface Patience {
  /** The time at which to give up. */
  readonly until?: number;
  readonly signal?: AbortSignal;
  /** Is told once for each outage. */
  onOutage?(cause: Refusal): void;
}

export const isOver = ({ until = Infinity, signal }: Patience): boolean => Date.now() >= until || !!signal?.aborted;

/** Rests, but not past the end of `patience`. */
export const restWithin = (milliseconds: number, { until = Infinity, signal }: Patience): Promise<void> =>
  rest(Math.min(milliseconds, until - Date.now()), signal);

const RETRY = 500;

/** Tries `work` until no outage stops it. Gives undefined if patience ends first. */
export async function despiteOutage<T>(work: () => Promise<T>, patience: Patience): Promise<T | undefined> {
  for (let isTold = false; ; isTold = true) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (!isTold) patience.onOutage?.(error);
    }
    await restWithin(RETRY, patience);
    if (isOver(patience)) return undefined;
  }
}
