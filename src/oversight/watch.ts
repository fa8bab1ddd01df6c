/** Following a ledger for calls that stop for a human. It only reads, so it holds no lock while it waits. */
import { setTimeout as sleep } from "node:timers/promises";
import { callId, termsOf } from "../core/statements/approval.js";
import { answersOf } from "../ledger/facts/facts.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Waiting, type WaitingOptions, waitingCalls } from "./approve.js";

export interface WatchOptions extends Omit<WaitingOptions, "record"> {
  /** Ends the watch. */
  readonly signal: AbortSignal;
  /** Is told once of each record that was too large to keep its call. */
  onUnkept?(records: number[]): void;
}

type Call = Waiting["calls"][number];

/** For each call that was shown: the answers that it had then, and its last stop under those answers. */
type Shown = Map<string, { readonly answers: string; readonly record: number | undefined }>;

const POLL = 200;

/** An agent that retries makes a new record of the same request. That is news only if someone answered in between. */
async function isNews({ proof, record }: Call, shown: Shown, sheet: FactSheet): Promise<boolean> {
  const id = callId(termsOf(proof));
  const answers = ((await answersOf(proof, sheet)).answers ?? []).map((answer) => answer.id).join();
  const before = shown.get(id);
  if (before && before.record === record) return false;
  shown.set(id, { answers, record });
  return before?.answers !== answers;
}

/** Gives the calls that are waiting, oldest first, and then each one as it stops. */
export async function* watchCalls(ledger: Ledger, options: WatchOptions): AsyncGenerator<Call> {
  const { signal, onUnkept } = options;
  const [shown, told]: [Shown, Set<number>] = [new Map(), new Set()];
  const size = async (): Promise<number> => (await ledger.head()).seq;
  for (let seen = -1; !signal.aborted; ) {
    const now = await size();
    if (now === seen) {
      await sleep(POLL);
      continue;
    }
    seen = now;
    const [{ calls, unkept }, sheet] = [await waitingCalls(ledger, options), new FactSheet(ledger)];
    const untold = unkept.filter((record) => !told.has(record));
    for (const record of untold) told.add(record);
    if (untold.length > 0) onUnkept?.(untold);
    for (const call of calls) {
      if (!(await isNews(call, shown, sheet))) continue;
      yield call;
      // While a person thought about that one, the others may have been answered or revoked.
      if (signal.aborted || (await size()) !== seen) break;
    }
  }
}
