/** Answering a call that waits for a human, and who may do so. */

import { closedOptions } from "../core/base/options.js";
import { Refusal } from "../core/base/refusal.js";
import type { AnySigner, Did } from "../core/crypto/identity.js";
import { type AnswerOptions, type Approval, signApproval } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import { withEnclosures } from "../core/verify/authenticate.js";
import { whoMayAnswer } from "../core/verify/weigh-approvals.js";
import { freezesFor, type KernelCopy, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { type Circumstances, objectionTo } from "../ledger/facts/objection.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Clerk, clerkOf } from "./clerk.js";
import type { Recorded } from "./pause.js";
import type { LedgerAccess } from "./recording.js";
import type { WaitingCall } from "./requests.js";

export interface ReviewSources {
  readonly ledger?: Ledger;
  /** Revocations besides the ledger's own. */
  readonly lists?: () => readonly RevocationList[];
}

/** A call, and what a gate would say to it. `stop` is undefined if nothing known here stops it. */
export interface Reviewable extends WaitingCall {
  readonly stop: Refusal | undefined;
}

function contextOf({ ledger, lists }: ReviewSources): Circumstances {
  return { sheet: new FactSheet(ledger ?? { facts: async () => new Map() }), lists: lists?.(), now: Date.now() };
}

/** Throws unless this key's answer could count: it is the root, or an approver who does not hold the token. */
export function checkMayAnswer(key: Did, { proof }: WaitingCall): void {
  if (whoMayAnswer(proof).has(key)) return;
  throw new Refusal("not_authorised", `${key} may not answer this call`, {
    hint: "the chain's root may, and so may a listed approver who does not hold the token",
  });
}

const checkReviewOptions = closedOptions<Parameters<typeof reviewProof>[1]>("the review's options", {
  ledger: "any",
  lists: "any",
  recorder: "any",
  kernelCopy: "any",
});

/** For a proof that was handed over: what a gate would say to it if nobody had answered. */
export async function reviewProof(
  proof: Authenticated,
  sources: ReviewSources & { recorder?: Did; kernelCopy?: KernelCopy },
): Promise<Reviewable> {
  checkReviewOptions(sources);
  const context = contextOf(sources);
  const freezes = sources.ledger && (await freezesFor(sources.recorder, context.sheet));
  const call = { proof, kernel: freezes && (await kernelInForce(freezes, { copy: sources.kernelCopy })) };
  return { ...call, stop: await objectionTo(call, context, false) };
}

/** Signs an approval or a denial. It refuses a key with no say, and a call that no approval could allow. */
export async function signAnswer(
  signer: AnySigner,
  call: Reviewable,
  options: Omit<AnswerOptions, "now"> = {},
): Promise<Approval> {
  if (call.stop && call.stop.kind !== "NeedsHuman") throw call.stop;
  checkMayAnswer(signer.did, call);
  return signApproval(signer, call.proof, { ...options, now: Date.now() });
}

/** Signs an answer and records it. After an approval, the agent's plain retry succeeds. */
export async function answerCall(
  access: LedgerAccess | Clerk,
  signer: AnySigner,
  call: Reviewable,
  options?: Omit<AnswerOptions, "now">,
): Promise<Recorded<Approval>> {
  const statement = await signAnswer(signer, call, options);
  return { statement, record: await clerkOf(access).store(statement, call.proof.chain) };
}

/** What would still stop the call after this approval, such as the rest of a quorum. */
export async function stillNeeded(
  call: WaitingCall,
  answer: Approval,
  sources: ReviewSources,
): Promise<Refusal | undefined> {
  if (answer.payload.decision === "deny") return undefined;
  const proof = withEnclosures(call.proof, { approvals: [...call.proof.approvals, answer] });
  return objectionTo({ ...call, proof }, contextOf(sources), true);
}
