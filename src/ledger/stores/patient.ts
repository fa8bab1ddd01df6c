/** A ledger for a reader that runs for a long time. While the store or the gate is away, each read waits for it. */

import { setTimeout as sleep } from "node:timers/promises";
import { caught, Refusal } from "../../core/base/refusal.js";
import type { Ledger } from "../ledger.js";

/** The pause between tries doubles from the first to the longest. */
const PAUSE = { first: 250, longest: 2000 };

const isAway = (result: unknown): result is Refusal =>
  result instanceof Refusal && ["ledger_unavailable", "server_unavailable", "timed_out"].includes(result.code);

/**
 * Opens a ledger, which must be there at first, and opens it again after each failure. `warn` is told when it goes away
 * and when it is back. A read rejects if what comes back is another ledger, or has lost records.
 */
export async function patientLedger(open: () => Promise<Ledger>, warn: (message: string) => void): Promise<Ledger> {
  let ledger = await open();
  const { id, place } = ledger;
  /** The number of the latest record that was read. */
  let seen = 0;

  async function reopen(): Promise<void> {
    await ledger.close();
    ledger = await open();
    if (ledger.id !== id) throw new Refusal("unreadable", `another ledger, ${ledger.id}, has taken its place`);
    const { seq } = await ledger.head();
    if (seq < seen) throw new Refusal("unreadable", `it came back with ${seq} record(s), and it had ${seen}`);
  }

  async function patiently<T>(read: () => Promise<T>): Promise<T> {
    let result = await caught(read());
    if (isAway(result)) {
      warn(`${result.message}; waiting for it`);
      for (let pause = PAUSE.first; isAway(result); pause = Math.min(2 * pause, PAUSE.longest)) {
        await sleep(pause);
        result = await caught(reopen().then(read));
      }
      if (!(result instanceof Refusal)) warn(`${place} is back`);
    }
    if (result instanceof Refusal) throw result;
    return result;
  }

  return {
    id,
    place,
    head: () => patiently(() => ledger.head()),
    facts: (keys) => patiently(() => ledger.facts(keys)),
    factsUnder: (prefix) => patiently(() => ledger.factsUnder(prefix)),
    subtrees: (seq) => patiently(async () => ledger.subtrees(seq)),
    async records(...query) {
      const page = await patiently(() => ledger.records(...query));
      seen = Math.max(seen, page.at(-1)?.seq ?? 0);
      return page;
    },
    write: (work) => ledger.write(work),
    close: () => ledger.close(),
  };
}
