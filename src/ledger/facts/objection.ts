/** What a gate would say to a call that has stopped for a human. Asking records nothing, and allows nothing. */

import type { Refusal } from "../../core/base/refusal.js";
import type { Kernel } from "../../core/kernel/policy.js";
import type { Authenticated } from "../../core/statements/proof.js";
import { withEnclosures } from "../../core/verify/authenticate.js";
import { decide } from "../../core/verify/decide.js";
import type { Facts } from "../../core/verify/inputs.js";
import { judgeOn, usageOf } from "./facts.js";
import type { FactSheet } from "./sheet.js";

export interface Circumstances extends Pick<Facts, "lists" | "isRevoked"> {
  readonly sheet: FactSheet;
  readonly now: number;
}

/** What a gate would say to a fresh proof of this call: with the answers so far, or as if there were none. */
export async function objectionTo(
  { proof, kernel }: { readonly proof: Authenticated; readonly kernel: Kernel | undefined },
  { sheet, lists, isRevoked, now }: Circumstances,
  answered: boolean,
): Promise<Refusal | undefined> {
  const { chain, invocation } = proof;
  const policy = { roots: [chain.root], audience: invocation.audience, maxAge: null };
  const spending = { nonceSpent: false, usage: await usageOf(chain, sheet) };
  const asked = answered ? proof : withEnclosures(proof, { approvals: [] });
  const silence = answered ? {} : { answers: [] };
  const decision = await judgeOn(asked, sheet, kernel, (facts) =>
    decide(asked, {}, policy, { ...facts, ...silence, spending, lists, isRevoked }, now),
  );
  return decision.ok ? undefined : decision.error;
}
