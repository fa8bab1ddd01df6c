/** A ledger for a reader that runs for a long time. While the store or the gate is away, each read waits for it. */

import { caught, Refusal } from "../../core/base/refusal.js";
import type { Ledger } from "../../ledger/ledger.js";
import { despiteOutage, isOutage } from "../../system/outage.js";

/**
 * Opens a ledger, and opens it again after each outage. The first read must succeed, so that a wrong location or key is
 * not waited for. `warn` is told when the ledger goes away and when it is back. A read rejects if what comes back is
 * another ledger, or has lost records.
 */
export async function patientLedger(open: () => Promise<Ledger>, warn: (message: string) => void): Promise<Ledger> {
  let ledger = await open();
  const { id, place } = ledger;
  /** The number of the latest record that was read. */
  let seen = 0;
  let hasAnswered = false;

  async function reopen(): Promise<void> {
    await ledger.close();
    ledger = await open();
    if (ledger.id !== id) throw new Error(`another ledger, ${ledger.id}, has taken its place`);
    const { seq } = await ledger.head();
    if (seq < seen) throw new Error(`it came back with ${seq} record(s), and it had ${seen}`);
  }

  async function patiently<T>(read: () => Promise<T>): Promise<T> {
    const result = await caught(read());
    if (!(result instanceof Refusal)) {
      hasAnswered = true;
      return result;
    }
    if (!hasAnswered || !isOutage(result)) throw result;
    warn(`${result.message}; waiting for it`);
    const later = await despiteOutage(() => reopen().then(read), {});
    warn(`${place} is back`);
    return later as T;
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
