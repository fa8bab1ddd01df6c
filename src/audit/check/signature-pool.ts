/** Threads that check an audit's signatures while the main one folds the records. */
import { Worker } from "node:worker_threads";

/** A signature, a public key and the signed text, run together. Signed text is compact JSON, so it has no line break. */
export type Claim = string;

interface Lane {
  readonly worker: Worker;
  readonly waiting: { resolve(failed: number[]): void; reject(error: unknown): void }[];
}

export class SignaturePool {
  private readonly lanes: Lane[];

  constructor(threads: number) {
    this.lanes = Array.from({ length: threads }, () => {
      const resourceLimits = { maxYoungGenerationSizeMb: 4 };
      const lane: Lane = {
        worker: new Worker(new URL("./signature-worker.js", import.meta.url), { resourceLimits, execArgv: [] }),
        waiting: [],
      };
      lane.worker.on("message", (failed: number[]) => lane.waiting.shift()?.resolve(failed));
      lane.worker.on("error", (error) => {
        this.lanes.splice(this.lanes.indexOf(lane), 1);
        for (const { reject } of lane.waiting.splice(0)) reject(error);
      });
      return lane;
    });
  }

  /** The places of the claims that do not hold. Rejects if they could not be checked. */
  async check(claims: readonly Claim[]): Promise<number[]> {
    if (claims.length === 0) return [];
    const lane = this.lanes.reduce((best, next) => (next.waiting.length < best.waiting.length ? next : best));
    lane.worker.postMessage(claims.join("\n"));
    return new Promise((resolve, reject) => lane.waiting.push({ resolve, reject }));
  }

  close(): void {
    for (const { worker } of this.lanes) void worker.terminate();
  }
}
