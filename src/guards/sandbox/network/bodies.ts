/** A request's body is read to its end before the gate decides, so that the verdict is on the bytes that are sent. */

import { createHash } from "node:crypto";
import { Refusal } from "../../../core/base/refusal.js";

const MIB = 1024 * 1024;

/** The most that a run holds at once, in one body or in several. */
export const HELD_BYTES = 256 * MIB;

/** The most of a body that is looked into. */
export const READ_BYTES = 16 * MIB;

export interface Body {
  readonly sha256: string;
  readonly bytes: number;
  /** A copy of its first `most` bytes. By default that is `READ_BYTES`, or a little more. */
  start(most?: number): Buffer;
}

export class Bodies {
  private readonly sizes = new Map<Request, number>();
  private readonly whole = new WeakMap<Request, Body>();
  private total = 0;
  private readonly reading = new Set<() => void>();
  private isStopped = false;

  constructor(private readonly limit: number = HELD_BYTES) {}

  /** The proxy keeps the chunks to send them on, and they count against the limit until `release`. */
  async read(request: Request): Promise<Body> {
    const declared = request.headers.get("content-length");
    this.checkRoom(Number(declared), Number(declared));
    const hash = createHash("sha256");
    const first: Uint8Array[] = [];
    let bytes = 0;
    const reader = request.body?.getReader();
    // The proxy shares the stream, so a cancellation may never settle.
    const cancel = (): void => void reader?.cancel().catch(() => undefined);
    const isCut = (): boolean => request.signal.aborted || this.isStopped;
    request.signal.addEventListener("abort", cancel);
    this.reading.add(cancel);
    try {
      while (reader && !isCut()) {
        const { done, value } = await reader.read();
        if (done) break;
        this.checkRoom(bytes + value.length, value.length);
        if (bytes < READ_BYTES) first.push(value);
        hash.update(value);
        bytes += value.length;
        this.total += value.length;
        this.sizes.set(request, bytes);
      }
    } finally {
      request.signal.removeEventListener("abort", cancel);
      this.reading.delete(cancel);
      cancel();
    }
    if (isCut() || (declared !== null && Number(declared) !== bytes))
      throw new Refusal("malformed", "the request ended before its body did");
    const start = (most?: number): Buffer => Buffer.concat(first, most && Math.min(most, bytes));
    const body = { sha256: hash.digest("hex"), bytes, start };
    this.whole.set(request, body);
    return body;
  }

  /** What `read` gave for a request that has not been released. */
  of(request: Request): Body | undefined {
    return this.whole.get(request);
  }

  /** Cuts short each body that is still coming in. */
  stop(): void {
    this.isStopped = true;
    for (const cancel of this.reading) cancel();
  }

  release(request: Request): void {
    this.total -= this.sizes.get(request) ?? 0;
    this.sizes.delete(request);
    this.whole.delete(request);
  }

  private checkRoom(size: number, more: number): void {
    const limit = `${this.limit / MIB} MiB`;
    if (size > this.limit) throw new Refusal("too_large", `a request's body may have at most ${limit}`);
    if (this.total + more > this.limit)
      throw new Refusal("too_large", `the bodies of the requests under way may have at most ${limit} together`);
  }
}
