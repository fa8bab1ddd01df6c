/**
 * Rationing senders who show no credential. Nobody is turned away for an address alone, since an honest agent may share
 * one with a flood. Past its ration, an address's requests wait their turn, smallest first, and those that fail get a 429.
 */

import { PROTOCOL } from "../remote/protocol.js";
import { Allowances, SERVER_LIMITS } from "./limits.js";

const BYTES_A_REQUEST = 16 * 1024;

/** The slow lane rests for a millisecond after each request, and one more for each of these. */
const BYTES_A_MILLISECOND = 16 * 1024;

export interface Turn {
  readonly isOverRation: boolean;
  /** Gives the ration back, for a request that turned out to have a credential. */
  refund(): void;
}

export class Throttle {
  private readonly rations = new Allowances(SERVER_LIMITS.requests);
  private readonly lane: { readonly bytes: number; go(isTurn: boolean): boolean }[] = [];
  private isResting = false;
  private readonly reserved = new Map<string, number>();
  private reservedInAll = 0;

  /** Resolves when the request may be looked at, or with undefined if the lane is full or its sender has gone. */
  turn(address: string, bytes: number, isGone: () => boolean): Turn | Promise<Turn | undefined> {
    const cost = 1 + Math.floor(bytes / BYTES_A_REQUEST);
    if (this.rations.take(address, cost))
      return { isOverRation: false, refund: () => this.rations.take(address, -cost) };
    return new Promise((resolve) => {
      const go = (isTurn: boolean): boolean => {
        const goes = isTurn && !isGone();
        resolve(goes ? { isOverRation: true, refund: () => undefined } : undefined);
        return goes;
      };
      this.lane.splice(this.lane.findLastIndex((other) => other.bytes <= bytes) + 1, 0, { bytes, go });
      if (this.lane.length > SERVER_LIMITS.connections) this.lane.pop()?.go(false);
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
    while (first && !first.go(true)) first = this.lane.shift();
    this.isResting = first !== undefined;
    if (first) setTimeout(() => this.next(), 1 + first.bytes / BYTES_A_MILLISECOND);
  }
}
