/**
 * Runs jobs one at a time, in order. Jobs that are waiting together may each begin early, also in order, so that what
 * they ask of a ledger shares one commit.
 */

export interface Job {
  /**
   * Starts the part that need not wait for the jobs before it, and says whether it did. If it did not, nothing behind it
   * begins until it has run.
   */
  begin?(): boolean;
  run(): Promise<void> | void;
}

type Waiting = { readonly job: Job; readonly done: () => void };

/** No more begin until these have all run, so a reader that has stopped leaves at most this many begun. */
export const MOST_TOGETHER = 64;

/** A job that fails to begin has not begun, and meets the same fault when it runs. */
function begins(job: Job | undefined): boolean {
  try {
    return job?.begin?.() ?? false;
  } catch {
    return false;
  }
}

export class Queue {
  /** Resolves when every job so far has run. */
  emptied: Promise<void> = Promise.resolve();
  private readonly waiting: Waiting[] = [];
  private draining = false;

  constructor(private readonly failed: (error: unknown) => void) {}

  /** Resolves when the job has run. It never rejects. */
  add(job: Job): Promise<void> {
    this.emptied = new Promise((done) => void this.waiting.push({ job, done }));
    // By the next tick, the other messages that were read with this one are waiting too.
    if (!this.draining) process.nextTick(() => this.drain());
    this.draining = true;
    return this.emptied;
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      for (const { job, done } of this.nextGroup()) {
        try {
          await job.run();
        } catch (error) {
          this.failed(error);
        }
        done();
      }
    }
    this.draining = false;
  }

  /** The jobs that could begin, and the first that could not. */
  private nextGroup(): Waiting[] {
    let size = 1;
    while (begins(this.waiting[size - 1]?.job) && size < MOST_TOGETHER) size++;
    return this.waiting.splice(0, size);
  }
}
