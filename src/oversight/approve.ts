/** Which calls wait for a human, and who may answer them. */

import { setTimeout as sleep } from "node:timers/promises";
import { attempt, Refusal } from "../core/base/refusal.js";
import { type AnySigner, type Did, toDid } from "../core/crypto/identity.js";
import { type AnswerOptions, type Approval, signApproval } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import { checkRoot, withEnclosures } from "../core/verify/authenticate.js";
import { withSay } from "../core/verify/weigh-approvals.js";
import { freezesFor, type KernelCopy, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Recorded } from "./pause.js";
import { type LedgerAccess, storeStatement } from "./recording.js";
import { hasAnswered, type InboxContext, objectionTo, stoppedCalls, type WaitingCall } from "./requests.js";

export interface Inbox {
  readonly ledger?: Ledger;
  /** Revocations besides the ledger's own. */
  readonly lists?: () => readonly RevocationList[];
}

/** A call, and what a gate would say to it. `stop` is undefined if nothing known here stops it. */
export interface Reviewable extends WaitingCall {
  readonly stop: Refusal | undefined;
}

function contextOf({ ledger, lists }: Inbox): InboxContext {
  return { sheet: new FactSheet(ledger ?? { facts: async () => new Map() }), lists: lists?.(), now: Date.now() };
}

/** Throws unless this key's answer could count: it is the root, or an approver who does not hold the token. */
export function checkMayAnswer(key: Did, { proof }: WaitingCall): void {
  if (withSay(proof).has(key)) return;
  throw new Refusal("not_authorised", `${key} may not answer this call`, {
    hint: "the chain's root may, and so may a listed approver who does not hold the token",
  });
}

/** For a proof that was handed over: what a gate would say to it if nobody had answered. */
export async function reviewProof(
  proof: Authenticated,
  inbox: Inbox & { recorder?: Did; kernelCopy?: KernelCopy },
): Promise<Reviewable> {
  const context = contextOf(inbox);
  const freezes = inbox.ledger && (await freezesFor(inbox.recorder, context.sheet));
  const call = { proof, kernel: freezes && (await kernelInForce(freezes, { copy: inbox.kernelCopy })) };
  return { ...call, stop: await objectionTo(call, context, false) };
}

export interface WaitingOptions extends Pick<Inbox, "lists"> {
  /** Only the calls that this key may answer and has not answered. A DID or a hex key. */
  readonly approver?: string;
  /** Only calls under these roots. */
  readonly roots?: readonly string[];
  /** Only the call that stopped in this record. */
  readonly record?: number;
}

export interface Waiting {
  /** Oldest first. */
  readonly calls: (Reviewable & { readonly stop: Refusal })[];
  /** Records that were too large to keep their calls. Those can be answered only from their proofs. */
  readonly unkept: number[];
}

/** The calls that stopped at a ledger's gates, and that only a human's answer now keeps from going ahead. */
export async function waitingCalls(ledger: Ledger, options: WaitingOptions = {}): Promise<Waiting> {
  const { roots = [], lists, record } = options;
  const key = options.approver === undefined ? undefined : toDid(options.approver);
  const [context, { requests, unkept }] = [contextOf({ ledger, lists }), await stoppedCalls(ledger)];
  const calls: Waiting["calls"] = [];
  for (const request of requests.filter((stopped) => (record ?? stopped.record) === stopped.record)) {
    if (roots.length > 0 && attempt(() => checkRoot(request.proof.chain, roots))) continue;
    if (key && (!withSay(request.proof).has(key) || (await hasAnswered(key, request, context)))) continue;
    const stop = await objectionTo(request, context, true);
    if (stop?.kind === "NeedsHuman") calls.push({ ...request, stop });
  }
  return { calls, unkept };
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
  access: LedgerAccess,
  signer: AnySigner,
  call: Reviewable,
  options?: Omit<AnswerOptions, "now">,
): Promise<Recorded<Approval>> {
  const statement = await signAnswer(signer, call, options);
  return { statement, record: await storeStatement(access, statement) };
}

/** What would still stop the call after this approval, such as the rest of a quorum. */
export async function stillNeeded(call: WaitingCall, answer: Approval, inbox: Inbox): Promise<Refusal | undefined> {
  if (answer.payload.decision === "deny") return undefined;
  const proof = withEnclosures(call.proof, { approvals: [...call.proof.approvals, answer] });
  return objectionTo({ ...call, proof }, contextOf(inbox), true);
}

const POLL = 200;

/** Resolves with true once none of these records' calls is waiting any longer, or with false at the time `until`. */
export async function awaitAnswers(ledger: Ledger, records: readonly number[], until: number): Promise<boolean> {
  for (let seen = -1; Date.now() < until; await sleep(Math.min(POLL, until - Date.now()))) {
    const { seq } = await ledger.head();
    if (seq === seen) continue;
    seen = seq;
    const { calls, unkept } = await waitingCalls(ledger);
    if (!records.some((record) => unkept.includes(record) || calls.some((call) => call.record === record))) return true;
  }
  return false;
}
