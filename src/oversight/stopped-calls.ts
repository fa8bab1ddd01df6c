/**
 * A ledger's stopped calls, kept up to date. Each is verified once, and decided again only when something that its
 * verdict rests on has changed. One under a token that has ended is never verified.
 */

import { setImmediate as giveWay } from "node:timers/promises";
import { field } from "../core/json/value.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import type { Chain } from "../core/token/chain.js";
import { FACT } from "../ledger/facts/keys.js";
import type { Head, Ledger } from "../ledger/ledger.js";
import { changedBetween } from "./changes.js";
import { claimedPayload, linesAt, openRequest, type Request, stoppedRecords } from "./requests.js";
import { type Finding, Review } from "./review.js";

export interface StoppedCall {
  readonly record: number;
  /** The id of its token, once its line has been read. */
  token?: string;
  request?: Request | "unkept";
  /** It has none if its token has ended, or it was not kept. */
  finding?: Finding;
  hasEnded?: boolean;
  /** Whether it must be decided again. */
  isStale: boolean;
  /** The number of the update that last decided it. */
  decidedIn: number;
}

const PENDING = FACT.pending("");
const USAGE = FACT.usage("");
const MOST_TOKENS = 4096;

const idsIn = (lists: readonly RevocationList[]): string =>
  lists.flatMap(({ revocations }) => revocations.map(({ id }) => id)).join();

export class StoppedCalls {
  /** By the fact that names each one's record. */
  private readonly calls = new Map<string, StoppedCall>();
  private readonly tokens = new Map<string, Chain>();
  private head: Head | undefined;
  private lists: readonly RevocationList[] = [];
  /** How many updates have begun. */
  updates = 0;

  /** With `only`, the first update reads no other record's call. */
  constructor(
    private readonly ledger: Ledger,
    private readonly only?: number,
  ) {}

  /** Gives the calls, oldest first. One update must end before the next begins. If it fails, the next carries on. */
  async update(lists: readonly RevocationList[]): Promise<StoppedCall[]> {
    this.updates++;
    if (this.tokens.size > MOST_TOKENS) this.tokens.clear();
    const head = await this.ledger.head();
    // A ledger that was restored may hold other records under the same numbers.
    if (this.head && head.seq <= this.head.seq && head.id !== this.head.id) this.calls.clear();
    const review = new Review(this.ledger, this.tokens, lists, Date.now());
    const changed = this.head && (await changedBetween(this.ledger, this.head, head));
    await (changed ? this.follow(changed) : this.listAgain());
    const isAllStale = !changed || this.differsFrom(lists);
    const calls = [...this.calls.values()].sort((a, b) => a.record - b.record);
    for (const call of calls) call.isStale ||= isAllStale || (call.finding?.until ?? Infinity) <= review.now;
    if (changed && changed.size > 0) for (const call of calls) call.isStale ||= await isTouched(call, changed, review);
    this.head = head;
    this.lists = lists;
    await this.decide(
      calls.filter(({ isStale }) => isStale),
      review,
    );
    return calls;
  }

  private differsFrom(lists: readonly RevocationList[]): boolean {
    const areSame = lists.length === this.lists.length && lists.every((list, at) => list === this.lists[at]);
    return !areSame && idsIn(lists) !== idsIn(this.lists);
  }

  private place(key: string, record: number | undefined): void {
    if (record === undefined) this.calls.delete(key);
    else if (this.calls.get(key)?.record !== record) this.calls.set(key, { record, isStale: true, decidedIn: 0 });
  }

  private async listAgain(): Promise<void> {
    const records = await stoppedRecords(this.ledger, this.only);
    for (const key of [...this.calls.keys(), ...records.keys()]) this.place(key, records.get(key));
  }

  private async follow(changed: ReadonlySet<string>): Promise<void> {
    const keys = [...changed].filter((key) => key.startsWith(PENDING));
    const records = keys.length > 0 ? await this.ledger.facts(keys) : new Map<string, string>();
    for (const key of keys) this.place(key, records.has(key) ? Number(records.get(key)) : undefined);
  }

  private async decide(stale: readonly StoppedCall[], review: Review): Promise<void> {
    const unread = new Map<number, StoppedCall>();
    for (const [at, call] of stale.entries()) {
      if (call.request || (call.token && (await review.hasEnded(call.token)))) await this.settle(call, review);
      else unread.set(call.record, call);
      // A served gate has verdicts to give meanwhile.
      if (at % 64 === 63) await giveWay();
    }
    for await (const lines of linesAt(this.ledger, [...unread.keys()])) {
      for (const [record, line] of lines) {
        const call = unread.get(record);
        if (!call) continue;
        call.token = String(field(claimedPayload(line), "token"));
        if (!(await review.hasEnded(call.token)))
          call.request = openRequest(line, await review.token(call.token)) ?? "unkept";
        await this.settle(call, review);
      }
      await giveWay();
    }
    // What is left was pruned.
    for (const call of unread.values()) call.isStale = false;
  }

  private async settle(call: StoppedCall, review: Review): Promise<void> {
    const { request } = call;
    call.hasEnded = await review.hasEnded(call.token as string);
    call.finding = !call.hasEnded && typeof request === "object" ? await review.find(request) : undefined;
    call.decidedIn = this.updates;
    call.isStale = false;
  }
}

/** Every call under a metered link changes its usage. That only ever ends a wait, which is quick to check. */
async function isTouched({ finding, request }: StoppedCall, changed: Set<string>, review: Review): Promise<boolean> {
  const touched = finding?.reads.filter((key) => changed.has(key)) ?? [];
  if (touched.length === 0) return false;
  if (!touched.every((key) => key.startsWith(USAGE))) return true;
  return finding?.stop?.kind === "NeedsHuman" && !(await review.isCovered((request as Request).proof));
}
