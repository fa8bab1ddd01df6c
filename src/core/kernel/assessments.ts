/** How a kernel enforces what its mediators found. */

import { quote, Refusal } from "../base/refusal.js";
import { instant } from "../base/time.js";
import { concerns } from "../caveats/rules/deny.js";
import type { Did } from "../crypto/identity.js";
import { type Assessment, callSubject, type Level } from "../statements/assessment.js";
import type { Authenticated } from "../statements/proof.js";
import { isKeyRevoked, type Revoked } from "../statements/revocation.js";
import { classesOf } from "../token/rights.js";
import type { Kernel } from "./policy.js";

/** The worst level that each mediator has given a call, as far as a ledger has seen. */
export type Assessed = Readonly<Record<Did, Level>>;

const hint = "have a trusted mediator assess the call, and attach the assessment to the proof";

/** `count` is the number of different mediators whose valid assessments the proof carries. */
export function checkAssessed(
  { mediation }: Kernel,
  action: string,
  count: number,
  rules?: number,
): Refusal | undefined {
  const threshold = mediation?.threshold ?? 1;
  if (count >= threshold || !mediation || !concerns(mediation.actions, action, rules)) return undefined;
  const needs =
    threshold === 1
      ? `an assessment for ${quote(action)}`
      : `${threshold} different mediators to assess ${quote(action)}, and the call carries the assessment of ${count || "none"}`;
  return new Refusal("assessment_missing", `this gate's kernel needs ${needs}`, { hint });
}

/**
 * The worst level that a trusted mediator gave the call; undefined if none did. A level on record can make it worse, but
 * does not count towards the threshold, since its assessment may have expired or be for another token.
 */
export function levelOf(
  { chain, invocation: { action, args }, assessments }: Authenticated,
  kernel: Kernel,
  { assessed = {}, revoked, now, rules }: { assessed?: Assessed; revoked: Revoked; now: number; rules?: number },
): Level | Refusal | undefined {
  if (!kernel.mediation) return undefined;
  const trusted = kernel.mediation.mediators.filter((mediator) => !isKeyRevoked(mediator, chain.root, revoked));
  const subject = assessments.length > 0 && callSubject(action, args);
  const fault = ({ signer, payload }: Assessment): string | undefined => {
    if (payload.subject !== subject || (payload.token ?? chain.leaf.id) !== chain.leaf.id) return "is for another call";
    if (!trusted.includes(signer)) return `is signed by ${signer}, which is not a trusted mediator or was revoked`;
    if (chain.links.some(({ delegate }) => delegate === signer)) return `is signed by ${signer}, a holder in the chain`;
    return now <= instant(payload.expires_at) ? undefined : `expired at ${payload.expires_at}`;
  };
  const found = assessments.map(fault).find(Boolean);
  if (found) return new Refusal("assessment_invalid", `an assessment ${found}`, { hint });
  const levels = [...assessments.map(({ payload }) => payload.level), ...trusted.flatMap((did) => assessed[did] ?? [])];
  if (levels.includes(3)) {
    return new Refusal("assessment_declined", `a mediator assessed this call of ${quote(action)} at level 3`);
  }
  const signers = new Set(assessments.map(({ signer }) => signer));
  return checkAssessed(kernel, action, signers.size, rules) ?? levels.sort().at(-1);
}

export function checkDoubt(level: Level | undefined, proof: Authenticated, kernel: Kernel): Refusal | undefined {
  if (level !== 2) return undefined;
  const { action } = proof.invocation;
  if ([...classesOf(proof.chain, action, kernel.classes)].every((name) => name === "read")) return undefined;
  return new Refusal("doubted", `a mediator assessed this call at level 2, and ${quote(action)} is not a read`, {
    hint: "the root can allow this one call by approving it",
  });
}
