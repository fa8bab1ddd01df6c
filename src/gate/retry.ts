/** Telling a call that starts to wait for a human from the retry of one that is waiting already. */

import { attempt, Refusal } from "../core/base/refusal.js";
import { instant } from "../core/base/time.js";
import { callId, termsOf } from "../core/statements/approval.js";
import { answersOf } from "../ledger/facts/facts.js";
import { FACT } from "../ledger/facts/keys.js";
import type { Transaction } from "../ledger/recorder.js";
import type { Attachment } from "../ledger/records/kinds.js";
import { openLine } from "../ledger/records/open.js";
import { isKind } from "../ledger/records/record.js";
import type { Stopped } from "./options.js";

export interface Retry {
  /** The record that already says all that this stop would. */
  readonly repeats?: number;
  /** Whether an approver has yet to hear of it. A call starts to wait again when an answer to it has run out unused. */
  readonly startsToWait: boolean;
}

/** What an approver is shown of a request, besides the call itself. */
function shown({ message, approvals, assessments, beliefs, touches, invocation }: Attachment = {}): string {
  return JSON.stringify([message, approvals, assessments, beliefs, touches, invocation !== undefined]);
}

/**
 * Compares a stop, and the attachment that its record would have, with the call's request. A stop spends no nonce and
 * no approval, so no later verdict depends on whether it has a record of its own.
 */
export async function compareWithRequest(
  { proof, stop }: Pick<Stopped, "proof" | "stop">,
  attachment: Attachment,
  transaction: Transaction,
): Promise<Retry> {
  const { facts, now } = transaction;
  const request = await facts.read(FACT.pending(callId(termsOf(proof))));
  const line = request === undefined ? undefined : await transaction.lineAt(request);
  const earlier = line === undefined ? undefined : attempt(() => openLine(line));
  if (!earlier || earlier instanceof Refusal) return { startsToWait: true };
  const { record, invocation } = earlier;
  if (!isKind(record, "action") || invocation instanceof Refusal) return { startsToWait: true };

  const { answers = [], spentApprovals } = await answersOf(proof, facts);
  const ends = answers.filter(({ id }) => !spentApprovals?.has(id)).map(({ payload }) => instant(payload.expires_at));
  if (ends.some((end) => record.time <= end && end < now)) return { startsToWait: true };

  const kernel = (await facts.read(FACT.kernel(record.recorder)))?.hash ?? null;
  const isSame =
    record.payload.verdict === stop.code &&
    record.payload.kernel === kernel &&
    shown(record.attachment) === shown(attachment) &&
    (!invocation || invocation.inputs.join() === proof.invocation.inputs.join()) &&
    !answers.some(({ signedAt }) => record.time < signedAt && signedAt <= now);
  return { repeats: isSame ? request : undefined, startsToWait: false };
}
