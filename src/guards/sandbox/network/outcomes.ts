/** A commit costs more than the rest of a request, so an outcome waits a moment to share that of the next request. */

import type { Pass } from "../../../gate/step.js";

/** In milliseconds. */
const LONGEST_WAIT = 20;

export class Outcomes {
  private readonly waiting: (() => Promise<unknown>)[] = [];
  private timer: NodeJS.Timeout | undefined;
  private written: Promise<unknown> = Promise.resolve();

  /** `since` is when the request was admitted, by `performance.now()`. */
  add({ conclude }: Pass<unknown>, status: string, since: number): void {
    const conclusion = { status, duration_ms: Math.round(performance.now() - since) };
    this.waiting.push(() => conclude(conclusion));
    this.timer ??= setTimeout(() => this.flush(), LONGEST_WAIT);
  }

  /** Resolves once every outcome so far is on record. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const writes = this.waiting.splice(0).map((write) => write());
    this.written = Promise.all([this.written, ...writes]).then(() => undefined);
    await this.written;
  }
}
