/** Telling a call that starts to wait for a human from the retry of one that was waiting already. */

import { instant } from "../core/base/time.js";
import { answersOf } from "../ledger/facts/facts.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, lineAt } from "../ledger/ledger.js";
import { openRecord } from "../ledger/records/record.js";
import type { Stopped } from "./options.js";

/**
 * `before` is the record of the call's last stop, unless it has gone ahead since. A call starts to wait again when an
 * answer to it has run out unused. This never rejects, since the verdict is on record by now.
 */
export async function startsToWait(
  { proof, time }: Stopped,
  before: number | undefined,
  ledger: Ledger,
): Promise<boolean> {
  if (before === undefined) return true;
  const hasRunOut = async (): Promise<boolean> => {
    const { answers = [], spentApprovals } = await answersOf(proof, new FactSheet(ledger));
    const ends = answers.filter(({ id }) => !spentApprovals?.has(id)).map(({ payload }) => instant(payload.expires_at));
    const last = Math.max(...ends.filter((end) => end < time));
    const line = await lineAt(ledger, before);
    // No approver can see a stop that was pruned.
    return line === undefined || openRecord(line).time <= last;
  };
  return hasRunOut().catch(() => false);
}
