/** Step 10. It checks the caveats and the kernel and, if the call needs a human, whether the answers given allow it. */

import { clip, graver, Refusal } from "../base/refusal.js";
import type { Consent, Usage } from "../caveats/definition.js";
import { type Assessed, checkDoubt, levelOf } from "../kernel/assessments.js";
import { checkKernelDecay, classesUnder, leftOutWhenObserving } from "../kernel/check.js";
import type { Kernel } from "../kernel/policy.js";
import type { Approval } from "../statements/approval.js";
import type { Level } from "../statements/assessment.js";
import { checkBelief } from "../statements/belief.js";
import type { Authenticated } from "../statements/proof.js";
import type { Revoked } from "../statements/revocation.js";
import { checkCaveats, NO_CONSENT } from "./check-caveats.js";
import { type Answers, weighAnswers } from "./weigh-approvals.js";

/** What a ledger adds to the proof. */
export interface Oversight extends Answers {
  readonly kernel?: Kernel;
  readonly assessed?: Assessed;
}

export interface CallContext {
  readonly revoked: Revoked;
  readonly audience: string | undefined;
  /** Undefined when nothing will be spent in a ledger. */
  readonly usage: ReadonlyMap<string, Usage> | undefined;
  readonly now: number;
  /** The version of the rules. The default is the current one. */
  readonly rules?: number;
  readonly observing?: boolean;
}

export interface Authorised {
  /** Empty unless the call needed them. */
  readonly approvals: readonly Approval[];
  readonly level: Level | undefined;
}

export function authorise(proof: Authenticated, facts: Oversight, context: CallContext): Authorised | Refusal {
  const { kernel, assessed } = facts;
  const { revoked, audience, usage, now, rules } = context;
  const { chain, invocation, touches } = proof;
  const { action, args } = invocation;
  const level = kernel && levelOf(proof, kernel, { assessed, revoked, now, rules });
  if (level instanceof Refusal) return level;
  const classes = classesUnder(kernel, chain, action);
  const kernelStop = kernel && (checkKernelDecay(kernel, chain, action) ?? checkDoubt(level, proof, kernel));
  const skips = context.observing ? leftOutWhenObserving(kernel) : undefined;
  const beliefs = proof.beliefs.map((belief) => {
    const { source, claim, confidence } = belief;
    return { source, claim, confidence, fault: checkBelief(belief, [chain.root], revoked, now)?.message };
  });
  const objection = (consent: Consent): Refusal | undefined =>
    graver(
      checkCaveats(chain, { action, args, now, audience, classes, usage, consent, rules, skips, beliefs, touches }),
      consent.byRoot ? undefined : kernelStop,
    );

  const unaided = objection(NO_CONSENT);
  if (unaided?.kind !== "NeedsHuman") return unaided ?? { approvals: [], level };

  const { approvals, rootDenial, setAside, ...consent } = weighAnswers(proof, facts, revoked, now);
  if (rootDenial) {
    const { reason } = rootDenial.payload;
    return new Refusal("denied", `the root denied this call${reason ? `: ${clip(reason)}` : ""}`);
  }
  const left = objection(consent);
  if (left && setAside) {
    return new Refusal(left.code, `${left.message}; an approval did not count: ${setAside}`, left.details);
  }
  if (left || usage) return left ?? { approvals, level };
  return new Refusal("needs_ledger", "an approval is good once, so only a gate that spends it in a ledger can use it", {
    hint: "present the proof to a gate",
  });
}
