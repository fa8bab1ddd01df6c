/** The limits of a served gate. docs/reference/serving.md states each one. */

import { recent } from "../core/base/recent.js";
import { MILLISECONDS } from "../core/base/time.js";

export interface Rate {
  readonly burst: number;
  /** How long an empty allowance takes to fill, in milliseconds. */
  readonly fills: number;
}

export const SERVER_LIMITS = {
  connections: 1024,
  /** To send a whole request. A sender that stops reading its answer is dropped after once or twice as long. */
  sending: 10 * MILLISECONDS.s,
  /**
   * A body of up to this size is always read, and compact text may hold this much. Larger bodies share the two budgets
   * below while they are in progress.
   */
  smallBytes: 64 * 1024,
  bytesAnAddress: 64 * 2 ** 20,
  bytesInAll: 256 * 2 ** 20,
  /** For each address: requests that show no credential. Each 16 KiB of a body counts as one more. */
  requests: { burst: 200, fills: 4 * MILLISECONDS.s },
  /** For each address: downloads of the revocations. */
  downloads: { burst: 100, fills: 5 * MILLISECONDS.s },
  /** Bytes of ledger for all strangers together, and for each top link that has lapsed or whose proofs are replayed. */
  ledger: { burst: 256 * 1024, fills: MILLISECONDS.h },
  /** The same for all such links of one root together, since a root that has lapsed can mint them without end. */
  ledgerARoot: { burst: 4 * 2 ** 20, fills: MILLISECONDS.h },
  statements: 1000,
} as const;

/** One allowance for each name, which refills evenly. */
export class Allowances {
  private readonly left = recent<string, { readonly amount: number; readonly at: number }>(65_536);

  constructor(private readonly rate: Rate) {}

  /** Takes nothing if there is not enough. A negative amount is given back. */
  take(name: string, amount: number): boolean {
    const { burst, fills } = this.rate;
    const now = performance.now();
    const last = this.left.get(name);
    const held = last ? Math.min(burst, last.amount + ((now - last.at) * burst) / fills) : burst;
    if (held < amount) return false;
    this.left.set(name, { amount: held - amount, at: now });
    return true;
  }
}
