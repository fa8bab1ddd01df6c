/** The keys outside a call's chain on whose word it went ahead. A leak of one of them taints the call too. */

import { attempt, Refusal } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import { checkBelief, signersOf } from "../../core/statements/belief.js";
import { revocationsOf } from "../../ledger/facts/facts.js";
import type { FactSheet } from "../../ledger/facts/sheet.js";
import { enclosuresOf } from "../../ledger/records/action.js";
import type { CustodyRecord } from "../../ledger/records/record.js";

/** What a key did for a call, in each role. */
export const ROLES = {
  approver: "approved",
  mediator: "assessed",
  belief: "vouched for",
  recorder: "recorded",
} as const;

export type Role = keyof typeof ROLES;

export interface Reliance {
  readonly key: Did;
  readonly role: Role;
  /** For a key in a belief: the belief's source, which may revoke it. */
  readonly source?: Did;
}

/** For a call that went ahead, without its recorder. Of a call that was erased or redacted, only the approvers are known. */
export async function relianceOf(
  { payload, attachment, time }: CustodyRecord<"action">,
  sheet: FactSheet,
): Promise<Reliance[]> {
  const found = (payload.approvals ?? []).map(({ by }): Reliance => ({ key: by, role: "approver" }));
  if (!attachment?.assessments && !attachment?.beliefs) return found;
  const enclosures = attempt(() => enclosuresOf(attachment));
  // The audit reports such a call as wrongly allowed.
  if (enclosures instanceof Refusal) return found;
  // A call has a level only where a kernel weighed its assessments.
  if (payload.level !== undefined)
    for (const { signer } of enclosures.assessments) found.push({ key: signer, role: "mediator" });
  for (const belief of enclosures.beliefs) {
    const keys = signersOf(belief);
    const revocations = await revocationsOf(keys, sheet);
    const wasSetAside = checkBelief(belief, payload.root ? [payload.root] : [], { revocations }, time) !== undefined;
    if (!wasSetAside) for (const key of keys) found.push({ key, role: "belief", source: belief.source });
  }
  return found;
}
