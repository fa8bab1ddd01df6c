/**
 * Rationing senders who show no credential. Nobody is turned away for an address alone, since an honest agent may share
 * one with a flood. Past its ration, an address's requests wait their turn, and those that fail get a 429.
 */

import { PROTOCOL } from "../gate/remote/protocol.js";
import { Allowances, SERVER_LIMITS } from "./limits.js";

const BYTES_A_REQUEST = 16 * 1024;

/** The slow lane rests for a millisecond after each request, and one more for each of these. */
const BYTES_A_MILLISECOND = 16 * 1024;

const restAfter = (bytes: number): number => 1 + bytes / BYTES_A_MILLISECOND;

interface Waiter {
  readonly bytes: number;
  /** When it would be done if the whole lane were of its size. So small requests pass large ones, but not for ever. */
  readonly due: number;
  isGone(): boolean;
  resolve(turn: Turn | undefined): void;
}

export interface Turn {
  readonly isOverRation: boolean;
  /** Gives the ration back, for a request that turned out to have a credential. */
  refund(): void;
}

export class Throttle {
  private readonly rations = new Allowances(SERVER_LIMITS.requests);
  private readonly lane: Waiter[] = [];
  private isResting = false;
  private readonly reserved = new Map<string, number>();
  private reservedInAll = 0;

  /** Resolves when the request may be looked at, or with undefined if the lane is full or its sender has gone. */
  turn(address: string, bytes: number, isGone: () => boolean): Turn | Promise<Turn | undefined> {
    const cost = 1 + Math.floor(bytes / BYTES_A_REQUEST);
    if (this.rations.take(address, cost))
      return { isOverRation: false, refund: () => this.rations.take(address, -cost) };
    return new Promise((resolve) => {
      const due = performance.now() + restAfter(bytes) * this.lane.length;
      this.lane.splice(this.lane.findLastIndex((other) => other.due <= due) + 1, 0, { bytes, due, isGone, resolve });
      // A lane with more in it than there are connections holds one whose sender has gone.
      if (this.lane.length > SERVER_LIMITS.connections)
        this.lane
          .splice(
            this.lane.findIndex((other) => other.isGone()),
            1,
          )[0]
          ?.resolve(undefined);
      if (!this.isResting) this.next();
    });
  }

  /** Sets memory aside for a body. Gives a function that frees it, or undefined if there is none to spare. */
  reserve(address: string, declared: number | undefined): (() => void) | undefined {
    const bytes = Math.min(declared ?? PROTOCOL.requestBytes, PROTOCOL.requestBytes);
    if (bytes <= SERVER_LIMITS.smallBytes) return () => undefined;
    const add = (amount: number): void => {
      const own = (this.reserved.get(address) ?? 0) + amount;
      if (own === 0) this.reserved.delete(address);
      else this.reserved.set(address, own);
      this.reservedInAll += amount;
    };
    if ((this.reserved.get(address) ?? 0) + bytes > SERVER_LIMITS.bytesAnAddress) return undefined;
    if (this.reservedInAll + bytes > SERVER_LIMITS.bytesInAll) return undefined;
    add(bytes);
    return () => add(-bytes);
  }

  private next(): void {
    let first = this.lane.shift();
    for (; first?.isGone(); first = this.lane.shift()) first.resolve(undefined);
    this.isResting = first !== undefined;
    if (!first) return;
    first.resolve({ isOverRation: true, refund: () => undefined });
    setTimeout(() => this.next(), restAfter(first.bytes));
  }
}
