/** Approvals, assessments and verdicts on them, for tests. */

import { formatTime } from "../../src/core/base/time.js";
import { DEFAULT_DECAY } from "../../src/core/caveats/decay.js";
import { APPROVAL, termsOf } from "../../src/core/statements/approval.js";
import { ASSESSMENT, callSubject } from "../../src/core/statements/assessment.js";
import { authenticate } from "../../src/core/verify/authenticate.js";
import { decide } from "../../src/core/verify/decide.js";
import type { Facts } from "../../src/core/verify/inputs.js";
import { codeOf, MINUTE, NOW, root, signer, tokenOf } from "../support/core.js";

export const [ann, bob, cat, mediator] = ["ann", "bob", "cat", "mediator"].map(signer);
export const HASH = "a".repeat(64);

export const open = (proof) => authenticate(proof, [root.did]);

export const DECAY = { classes: { status: "read", restart: "reversible" }, hops: DEFAULT_DECAY };

/** A token that has come this many hops, with these caveats on its root link. */
export const atHop = (hop: number, limits = {}) => tokenOf(limits, ...Array(hop - 1).fill({}));

export const quorum = (threshold: number, approvers = [ann, bob, cat], actions = ["deploy"]) => ({
  approval: { actions, approvers: approvers.map(({ did }) => did), threshold },
});

/** An approval of the call that `proof` makes, unless `fields` say otherwise. */
export const answer = (by, proof, fields = {}, now = NOW) =>
  APPROVAL.sign(
    by,
    { ...termsOf(open(proof)), expires_at: formatTime(NOW + MINUTE), decision: "approve", ...fields },
    now,
  );

export const denial = (by, proof, now = NOW) => answer(by, proof, { decision: "deny" }, now);

export function assessment(level, { invocation: { action, args } }, fields = {}, by = mediator) {
  const usual = { subject: callSubject(action, args), token: null, material: HASH, findings: HASH };
  return ASSESSMENT.sign(by, { ...usual, level, expires_at: formatTime(NOW + MINUTE), ...fields }, NOW);
}

/** The proof, with these approvals and assessments attached. */
export function enclosing(proof, ...statements) {
  const ofType = ({ type }) => statements.filter(({ payload }) => payload.type === type).map(({ wire }) => wire);
  return { ...proof, approvals: ofType(APPROVAL), assessments: ofType(ASSESSMENT) };
}

export const mediated = (rest = {}, actions = ["deploy"]) => ({
  version: 1 as const,
  mediation: { mediators: [mediator.did], actions },
  ...rest,
});

/** The decision of a gate whose ledger holds only `facts`. */
export const decided = (proof, facts: Facts = {}, now = NOW) =>
  decide(open(proof), {}, { roots: [root.did] }, { spending: { nonceSpent: false, usage: new Map() }, ...facts }, now);

export const verdict = (proof, facts?: Facts, now?: number) => codeOf(decided(proof, facts, now));
