/** Running a team's command for each call that starts to wait for a human. No verdict waits for it. */

import { messageOf } from "../core/base/refusal.js";
import { MILLISECONDS } from "../core/base/time.js";
import { childEnvironment } from "../system/child-env.js";
import { capture } from "../system/process/capture.js";
import type { Metrics } from "./metrics.js";

const NOTIFY = { atOnce: 4, queued: 1000, timeout: 30 * MILLISECONDS.s, maxBytes: 2 ** 20 } as const;

export class Notifier {
  private readonly queue: { readonly record: number; input(): string }[] = [];
  private readonly workers = new Set<Promise<void>>();
  private readonly stop = new AbortController();

  constructor(
    private readonly command: string,
    private readonly metrics: Metrics,
    private readonly warn: (message: string) => void,
  ) {}

  notify(record: number, input: () => string): void {
    if (this.queue.length >= NOTIFY.queued) {
      this.report(record, "was not run, since too many are waiting for it");
      return;
    }
    this.queue.push({ record, input });
    if (this.workers.size >= NOTIFY.atOnce) return;
    const worker: Promise<void> = this.work(() => this.workers.delete(worker));
    this.workers.add(worker);
  }

  /** Lets the queue run out, for as long as one command may take. */
  async finish(): Promise<void> {
    const timer = setTimeout(() => this.stop.abort(), NOTIFY.timeout);
    await Promise.all(this.workers);
    clearTimeout(timer);
  }

  private async work(done: () => void): Promise<void> {
    // Starting a process takes milliseconds, and the verdict leaves first.
    await new Promise(setImmediate);
    for (let next = this.queue.shift(); next; next = this.queue.shift()) {
      this.report(next.record, await this.run(next.input).catch((error) => `was not run: ${messageOf(error)}`));
    }
    done();
  }

  /** Gives the command's fault, if it had one. */
  private async run(input: () => string): Promise<string | undefined> {
    const options = { ...NOTIFY, env: childEnvironment(), input: input(), signal: this.stop.signal };
    const ran = await capture(this.command, options);
    return "fault" in ran ? [ran.fault, ran.stderr].filter(Boolean).join(": ") : undefined;
  }

  private report(record: number, fault: string | undefined): void {
    this.metrics.add("trustchain_notifications_total", { result: fault ? "failed" : "ok" });
    if (fault) this.warn(`the on-request command for record ${record} ${fault}`);
  }
}
