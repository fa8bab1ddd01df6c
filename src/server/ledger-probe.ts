/** Asks the store how it is. An open file goes on answering reads after it is deleted or replaced, so only a write tells. */

import { FACT } from "../ledger/facts/keys.js";
import type { Ledger } from "../ledger/ledger.js";

/** Anyone may ask, so those who ask at the same time share one try. */
function shared(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  return () => {
    running ??= work().finally(() => {
      running = undefined;
    });
    return running;
  };
}

export interface LedgerProbe {
  /** Rejects unless the ledger that is open is still the one at its place. */
  checkPresent(): Promise<void>;
  /** The same, and it must take a write. No record is added. */
  checkWritable(): Promise<void>;
}

export function probeOf(ledger: Ledger): LedgerProbe {
  return {
    checkPresent: shared(() => ledger.write(async () => undefined)),
    checkWritable: shared(() => ledger.write((writer) => writer.append([], new Map([[FACT.probed, `${Date.now()}`]])))),
  };
}
