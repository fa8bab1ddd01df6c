/** Whether a belief can be relied on, offline. */

import * as v from "valibot";
import { closedOptions } from "../base/options.js";
import { attempt, Refusal } from "../base/refusal.js";
import { usage } from "../base/usage.js";
import { toDid } from "../crypto/identity.js";
import { compare } from "../json/decimal.js";
import type { Document } from "../json/input.js";
import { fraction } from "../json/shape.js";
import type { JsonNumber } from "../json/value.js";
import { type Belief, checkBelief, openBelief } from "../statements/belief.js";
import { checkLists } from "./decide.js";
import type { Facts } from "./inputs.js";
import type { Verdict } from "./verify.js";

export interface BeliefPolicy extends Pick<Facts, "revocations" | "lists"> {
  /** The sources to believe, as DIDs or hex public keys. */
  readonly sources: readonly string[];
  /** From 0 to 1. The default is 0. */
  readonly minConfidence?: JsonNumber;
  /** Keys whose revocations count, besides each key's own and the source's. */
  readonly roots?: readonly string[];
  /** Milliseconds since 1970. */
  readonly now: number;
}

const checkPolicy = closedOptions<BeliefPolicy>("the belief's policy", {
  sources: "list",
  minConfidence: "any",
  roots: "list",
  revocations: "list",
  lists: "list",
  now: "any",
});

function refusalOf(belief: Belief, policy: BeliefPolicy): Refusal | undefined {
  const { sources, minConfidence = 0, now } = policy;
  const roots = (policy.roots ?? []).map(toDid);
  const { source, confidence } = belief;
  if (!sources.map(toDid).includes(source))
    return new Refusal("untrusted_root", `the belief starts at ${source}, which is not a trusted source`);
  const isLow = compare(confidence, minConfidence) < 0;
  return (
    checkBelief(belief, roots, policy, now) ??
    (isLow
      ? new Refusal("confidence_too_low", `its confidence is ${confidence}, and ${minConfidence} is needed`)
      : undefined) ??
    checkLists(undefined, { roots: [source, ...roots] }, policy, now)
  );
}

/** A refusal has the belief too, if that is genuine. */
export function verifyBelief(
  document: Document,
  policy: BeliefPolicy,
): Verdict<{ belief: Belief }> & { belief?: Belief } {
  const belief = attempt(() => {
    checkPolicy(policy);
    if (!policy.sources?.length) throw usage("name the sources to believe");
    if (!Number.isFinite(policy.now)) throw usage("`now` must be a time in milliseconds, such as Date.now()");
    if (!v.is(fraction, policy.minConfidence ?? 0)) throw usage("a confidence is a number from 0 to 1");
    return openBelief(document);
  });
  if (belief instanceof Refusal) return { ok: false, error: belief };
  const error = attempt(() => refusalOf(belief, policy));
  return error ? { ok: false, error, belief } : { ok: true, belief };
}
