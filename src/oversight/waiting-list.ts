/** The calls that only a human's answer keeps from going ahead. Asking again costs what has changed since. */

import { randomUUID } from "node:crypto";
import { closedOptions } from "../core/base/options.js";
import type { Refusal } from "../core/base/refusal.js";
import { toDid } from "../core/crypto/identity.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Reviewable, ReviewSources } from "./approve.js";
import { type StoppedCall, StoppedCalls } from "./stopped-calls.js";
import type { WaitingRequest } from "./token-requests.js";

export interface WaitingOptions extends Pick<ReviewSources, "lists"> {
  /** Only the calls that this key may answer and has not answered. A DID or a hex key. */
  readonly approver?: string;
  /** Only calls under these roots. */
  readonly roots?: readonly string[];
  /** Only the call that stopped in this record. */
  readonly record?: number;
}

export interface Waiting {
  /** Oldest first. `answers` are the ids of those that each call has had so far. */
  readonly calls: (Reviewable & { readonly stop: Refusal; readonly answers: readonly string[] })[];
  /** Records that were too large to keep their calls. Those can be answered only from their proofs. */
  readonly unkept: number[];
  /** The requests for tokens. Only a served gate has any, and it shows them only to a root. */
  readonly tokens?: readonly WaitingRequest[];
}

export interface WaitingSince extends Waiting {
  /** Those of `calls` that are new or may have changed since the cursor that was given. */
  readonly changed: Waiting["calls"];
  readonly cursor: string;
}

export class WaitingList {
  private readonly stopped: StoppedCalls;
  /** Starts each cursor, since one from another list says nothing of this one. */
  private readonly name = `${randomUUID()}:`;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(ledger: Ledger, only?: number) {
    this.stopped = new StoppedCalls(ledger, only);
  }

  async waiting(options: WaitingOptions = {}): Promise<Waiting> {
    const { calls, unkept } = await this.since("", options);
    return { calls, unkept };
  }

  since(cursor: string, options: WaitingOptions): Promise<WaitingSince> {
    const result = this.turn.then(async () =>
      this.select(await this.stopped.update(options.lists?.() ?? []), cursor, options),
    );
    this.turn = result.catch(() => undefined);
    return result;
  }

  private select(stopped: readonly StoppedCall[], cursor: string, options: WaitingOptions): WaitingSince {
    const approver = options.approver === undefined ? undefined : toDid(options.approver);
    const roots = options.roots?.map(toDid) ?? [];
    const seen = cursor.startsWith(this.name) ? Number(cursor.slice(this.name.length)) : 0;
    const found: WaitingSince = { calls: [], unkept: [], changed: [], cursor: this.name + this.stopped.updates };
    for (const { record, request, finding, hasEnded, decidedIn } of stopped) {
      if (hasEnded || (options.record ?? record) !== record) continue;
      if (request === "unkept") found.unkept.push(record);
      if (typeof request !== "object" || finding?.stop?.kind !== "NeedsHuman") continue;
      const { proof, time } = request;
      if (roots.length > 0 && !roots.includes(proof.chain.root)) continue;
      if (approver && !finding.awaits.has(approver)) continue;
      const call = { proof, record, time, kernel: finding.kernel, stop: finding.stop, answers: finding.answers };
      found.calls.push(call);
      if (!(decidedIn <= seen)) found.changed.push(call);
    }
    return found;
  }
}

const checkOptions = closedOptions<WaitingOptions>("the waiting calls' options", {
  approver: "any",
  roots: "list",
  record: "any",
  lists: "any",
});

/** The calls that stopped at a ledger's gates, and that only a human's answer now keeps from going ahead. */
export async function waitingCalls(ledger: Ledger, options: WaitingOptions = {}): Promise<Waiting> {
  checkOptions(options);
  return new WaitingList(ledger, options.record).waiting(options);
}
