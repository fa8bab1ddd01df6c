/** Following the calls that stop for a human. It only reads, so it holds no lock while it waits. */

import type { Refusal } from "../core/base/refusal.js";
import { despiteOutage, restWithin } from "../system/outage.js";
import type { Waiting, WaitingOptions } from "./waiting-list.js";

export interface WatchOptions extends Omit<WaitingOptions, "record"> {
  /** Ends the watch. */
  readonly signal: AbortSignal;
  /** Gives the newest of the waiting calls first. */
  readonly newestFirst?: boolean;
  /** Is told once of each record that was too large to keep its call. */
  onUnkept?(records: number[]): void;
  /** Is told once of each request for a token. The watch goes on when it resolves. */
  onTokenRequest?(request: NonNullable<Waiting["tokens"]>[number]): Promise<void>;
  /** Is told when the ledger or the gate stops answering. The watch goes on, unless it has never had an answer. */
  onOutage?(cause: Refusal): void;
}

/** While a person thinks about one call, the others may be answered or revoked. A list older than this is asked for again. */
const FRESH = 100;

/** Gives the calls that are waiting, oldest first, and then each one as it stops. Each record is given once. */
export async function* watchCalls(
  gate: { readonly poll: number; waiting(options: WaitingOptions): Promise<Waiting> },
  options: WatchOptions,
): AsyncGenerator<Waiting["calls"][number]> {
  const { signal, onUnkept, onOutage, onTokenRequest, newestFirst, ...wanted } = options;
  const shown = new Set<number | undefined>();
  let found: Waiting | undefined = await gate.waiting(wanted);
  while (found && !signal.aborted) {
    const listedAt = performance.now();
    const untold = found.unkept.filter((record) => !shown.has(record));
    for (const record of untold) shown.add(record);
    if (untold.length > 0) onUnkept?.(untold);
    const news = found.calls.filter(({ record }) => !shown.has(record));
    for (const call of newestFirst ? news.toReversed() : news) {
      shown.add(call.record);
      yield call;
      if (signal.aborted || performance.now() - listedAt > FRESH) break;
    }
    if (news.every(({ record }) => shown.has(record))) {
      // A caller may be waiting on a call, so those come first.
      const request = found.tokens?.find(({ record }) => !shown.has(record));
      if (request && !signal.aborted) shown.add(request.record);
      await (request && !signal.aborted ? onTokenRequest?.(request) : restWithin(gate.poll, { signal }));
    }
    if (signal.aborted) return;
    found = await despiteOutage(() => gate.waiting(wanted), { signal, onOutage });
  }
}
