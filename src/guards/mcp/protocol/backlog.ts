/** Counts what has been taken in and not yet passed on, so that a proxy stops reading when its reader does. */
import { setImmediate as nextTurn } from "node:timers/promises";

const WINDOW = 4 * 2 ** 20;
/** What a message costs besides its text, so that many small ones fill the window too. */
const OVERHEAD = 2048;

export class Backlog {
  private bytes = 0;
  private window = WINDOW;
  private readonly waiting: (() => void)[] = [];
  private line: Promise<unknown> = Promise.resolve();

  /** Counts a message until `passed` resolves. It must not reject. */
  hold(bytes: number, passed: Promise<unknown>): void {
    this.bytes += bytes + OVERHEAD;
    void passed.then(() => {
      this.bytes -= bytes + OVERHEAD;
      this.wake();
    });
  }

  /** Resolves when more may be taken in. */
  room(): Promise<void> | undefined {
    return this.bytes <= this.window ? undefined : new Promise((resolve) => void this.waiting.push(resolve));
  }

  /** Like `room`, for many senders. They go one at a time, so that each is counted before the next is let in. */
  turn(): Promise<unknown> {
    const mine = this.line.then(() => this.room());
    this.line = mine.then(() => nextTurn());
    return mine;
  }

  /** Ends all waiting for good, so that a connection can close though its reader has stopped. */
  lift(): void {
    this.window = Number.POSITIVE_INFINITY;
    this.wake();
  }

  private wake(): void {
    if (this.bytes <= this.window) for (const resolve of this.waiting.splice(0)) resolve();
  }
}
