/** Watches over a program while it runs, and ends it when its boundary or its token no longer holds. */

import type { Refusal } from "../../core/base/refusal.js";
import { toRefusal } from "../../core/base/usage.js";
import type { Keeper } from "./boundary/keeper.js";
import type { Tenure } from "./tenure.js";

/** In milliseconds: how often new files are looked at, and how often the gate is asked about the token. */
const MEND_EVERY = 200;
const CHECK_EVERY = 2000;

export class Supervisor {
  /** Why the program was ended, if it was. */
  stop: Refusal | undefined;
  private mending: Promise<unknown> = Promise.resolve();
  private timers: NodeJS.Timeout[] = [];
  private isOver = false;

  constructor(
    private readonly keeper: Keeper,
    private readonly tenure: Tenure,
    private readonly kill: () => void,
  ) {}

  start(): void {
    this.every(MEND_EVERY, () => this.mend());
    this.every(CHECK_EVERY, () => this.check());
  }

  /** Hides each denied file that has appeared, and takes a renewed token. It gives a refusal if the run is ending. */
  async settle(): Promise<Refusal | undefined> {
    // The news of a file may be waiting behind that of the call which follows it.
    await new Promise(setImmediate);
    await this.mend();
    return this.follow();
  }

  follow(): Promise<Refusal | undefined> {
    return this.heed(this.tenure.follow());
  }

  check(): Promise<Refusal | undefined> {
    return this.heed(this.tenure.check());
  }

  async close(): Promise<void> {
    this.isOver = true;
    for (const timer of this.timers) clearInterval(timer);
    await this.mending;
  }

  private mend(): Promise<unknown> {
    this.mending = this.mending.then(() =>
      this.isOver ? undefined : this.heed(this.keeper.mend().then(() => undefined)),
    );
    return this.mending;
  }

  /** Whatever fails here leaves the boundary in doubt, so it ends the program too. */
  private async heed(work: Promise<Refusal | undefined>): Promise<Refusal | undefined> {
    const cause = await work.catch(toRefusal);
    if (cause && !this.stop && !this.isOver) {
      this.stop = cause;
      this.kill();
    }
    return this.stop;
  }

  private every(interval: number, work: () => Promise<unknown>): void {
    let isBusy = false;
    const timer = setInterval(async () => {
      if (isBusy) return;
      isBusy = true;
      await work();
      isBusy = false;
    }, interval);
    this.timers.push(timer);
  }
}
