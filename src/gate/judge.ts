/** The gate's verdict on a genuine proof, reached under the ledger's write lock. */

import { caught, graver, Refusal } from "../core/base/refusal.js";
import type { Kernel } from "../core/kernel/policy.js";
import { callId, termsOf } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import { decide } from "../core/verify/decide.js";
import type { Policy } from "../core/verify/inputs.js";
import { continuedBy, judgeOn, spendingOf } from "../ledger/facts/facts.js";
import type { Transaction } from "../ledger/recorder.js";
import { addAssessments } from "../ledger/records/entries.js";
import type { Body } from "../ledger/records/kinds.js";
import { decisionLimit, isPast, outOfTime } from "./deadline.js";
import type { Attempt } from "./gatekeeper.js";
import type { Outside } from "./outside-revocations.js";

export type RecordedVerdict = Pick<
  Body<"action">,
  "verdict" | "charges" | "approvals" | "call" | "level" | "continues" | "unmet"
>;

/** What the gate holds at one moment. A kernel that is a refusal stops every call. */
export interface GateState extends Outside {
  readonly kernel: Kernel | Refusal | undefined;
}

export interface Case extends Pick<Attempt, "call" | "resumes" | "observe" | "deadline" | "via"> {
  readonly proof: Authenticated;
  /** The caller's own reason not to act. */
  readonly objected: Refusal | undefined;
}

/** `error` is set if the call may not go ahead, and `observed` if it goes ahead without being authorised. */
export type Judgement = { readonly recorded: RecordedVerdict; readonly error?: Refusal; readonly observed?: Refusal };

/** Whether a token's own limit is the cause. A human's denial is not such a limit. */
const isTokenLimit = ({ kind, code }: Refusal): boolean =>
  (kind === "CaveatViolation" && code !== "denied") || kind === "NeedsHuman" || code === "argument_unbound";

/**
 * No wider token would lift a hook's own objection, such as that a file is a key. So that is the cause on record, even
 * where the token does not offer the call either.
 */
function isOverridden(limit: Refusal, objection: Refusal | undefined, { via }: Case): boolean {
  if (via !== "hook" || !objection || objection.kind === "CannotDecide" || isTokenLimit(objection)) return false;
  return limit.code === "action_not_allowed" || limit.code === "argument_not_allowed";
}

/** A call that takes too long, or whose caller has stopped waiting, is refused and spends nothing. */
export async function judge(
  given: Case,
  policy: Policy,
  state: GateState,
  transaction: Transaction,
): Promise<Judgement> {
  if (isPast(given.deadline)) return refused(outOfTime(), given.proof);
  const judgement = await caught(weigh(given, policy, state, transaction));
  if (!(judgement instanceof Refusal)) return judgement;
  if (judgement.code === "timed_out") return refused(judgement, given.proof);
  throw judgement;
}

async function weigh(given: Case, policy: Policy, state: GateState, transaction: Transaction): Promise<Judgement> {
  const { proof, call = {}, resumes, observe, objected } = given;
  const { kernel, fault, lists, isRevoked } = state;
  if (kernel instanceof Refusal) return refused(kernel, proof);
  const inTime = decisionLimit(proof, kernel, given.deadline);
  const { facts: sheet, now } = transaction;
  await addAssessments(transaction, proof.assessments, kernel);
  const of = await continuedBy(proof, resumes, sheet);
  const spending = await spendingOf(proof, sheet, of !== undefined);

  const under = async (terms: Policy, objection: Refusal | undefined): Promise<Judgement> => {
    const decision = await judgeOn(proof, sheet, kernel, (facts) =>
      inTime(() => decide(proof, call, terms, Object.assign({ spending, lists, isRevoked }, facts), now)),
    );
    // A replay or a call out of scope is on record as that, even while a list is unreadable.
    const limit = decision.ok || isOverridden(decision.error, objection, given) ? undefined : decision.error;
    const error = graver(graver(fault, limit), objection);
    if (error || !decision.ok) return refused(error as Refusal, proof);
    const { charges, approvals, level } = decision.effects;
    const recorded = {
      verdict: "allowed",
      charges: [...charges],
      level,
      ...(approvals.length > 0 && { approvals: [...approvals], call: callId(termsOf(proof)) }),
      ...(of !== undefined && { continues: { of, state: resumes as string } }),
    };
    return { recorded };
  };

  const enforced = await under(policy, objected);
  if (observe !== true || !enforced.error || !isTokenLimit(enforced.error)) return enforced;
  const rest = await under({ ...policy, observing: true }, objected && isTokenLimit(objected) ? undefined : objected);
  if (rest.error) return rest;
  return { recorded: { ...rest.recorded, verdict: "observed", unmet: enforced.error.code }, observed: enforced.error };
}

function refused(error: Refusal, proof: Authenticated): Judgement {
  const call = error.kind === "NeedsHuman" ? callId(termsOf(proof)) : undefined;
  return { error, recorded: { verdict: error.code, charges: [], call } };
}
