/** Following the calls that stop for a human. It only reads, so it holds no lock while it waits. */
import { setTimeout as sleep } from "node:timers/promises";
import { caught, Refusal } from "../core/base/refusal.js";
import { type Approval, callId, termsOf } from "../core/statements/approval.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Inbox, stillNeeded, type Waiting, type WaitingOptions, waitingCalls } from "./approve.js";
import type { WaitingCall } from "./requests.js";

/** Where an approver finds the waiting calls: a ledger, or a served gate. */
export interface Requests {
  /** It changes whenever the waiting calls may have. */
  version(): Promise<number>;
  waiting(options: WaitingOptions): Promise<Waiting>;
  /** What still stops a call, once this answer to it is on record. */
  stillNeeded(call: WaitingCall, answer: Approval, lists?: Inbox["lists"]): Promise<Refusal | undefined>;
}

export function requestsIn(ledger: Ledger): Requests {
  return {
    version: async () => (await ledger.head()).seq,
    waiting: (options) => waitingCalls(ledger, options),
    stillNeeded: (call, answer, lists) => stillNeeded(call, answer, { ledger, lists }),
  };
}

export interface WatchOptions extends Omit<WaitingOptions, "record"> {
  /** Ends the watch. */
  readonly signal: AbortSignal;
  /** Is told once of each record that was too large to keep its call. */
  onUnkept?(records: number[]): void;
  /** Is told when a served gate stops answering. The watch goes on. */
  onOutage?(cause: Refusal): void;
}

type Call = Waiting["calls"][number];

/** For each call that was shown: the answers that it had then, and its last stop under those answers. */
type Shown = Map<string, { readonly answers: string; readonly record: number | undefined }>;

const POLL = 200;

/** An agent that retries makes a new record of the same request. That is news only if someone answered in between. */
function isNews({ proof, record, answers: ids }: Call, shown: Shown): boolean {
  const [id, answers] = [callId(termsOf(proof)), ids.join()];
  const before = shown.get(id);
  if (before && before.record === record) return false;
  shown.set(id, { answers, record });
  return before?.answers !== answers;
}

const isOutage = ({ code }: Refusal): boolean => code === "server_unavailable" || code === "timed_out";

/** Gives the calls that are waiting, oldest first, and then each one as it stops. */
export async function* watchCalls(source: Ledger | Requests, options: WatchOptions): AsyncGenerator<Call> {
  const { signal, onUnkept, onOutage } = options;
  const requests = "waiting" in source ? source : requestsIn(source);
  const [shown, told]: [Shown, Set<number>] = [new Map(), new Set()];
  let state: "starting" | "up" | "down" = "starting";
  for (let seen = -1; !signal.aborted; ) {
    const now = await requests.version();
    if (now === seen) {
      await sleep(POLL);
      continue;
    }
    seen = now;
    const found = await caught(requests.waiting(options));
    if (found instanceof Refusal) {
      if (state === "starting" || !isOutage(found)) throw found;
      if (state === "up") onOutage?.(found);
      state = "down";
      continue;
    }
    state = "up";
    const untold = found.unkept.filter((record) => !told.has(record));
    for (const record of untold) told.add(record);
    if (untold.length > 0) onUnkept?.(untold);
    for (const call of found.calls) {
      if (!isNews(call, shown)) continue;
      yield call;
      // While a person thought about that one, the others may have been answered or revoked.
      if (signal.aborted || (await requests.version()) !== seen) break;
    }
  }
}
