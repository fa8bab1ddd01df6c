/** Which calls wait for a human, and who may answer them. */

import { setTimeout as sleep } from "node:timers/promises";
import { attempt, Refusal } from "../core/base/refusal.js";
import { type AnySigner, type Did, toDid } from "../core/crypto/identity.js";
import { type AnswerOptions, type Approval, callId, signApproval, termsOf } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import { checkRoot, withEnclosures } from "../core/verify/authenticate.js";
import { withSay } from "../core/verify/weigh-approvals.js";
import { answersOf } from "../ledger/facts/facts.js";
import { freezesFor, type KernelCopy, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Clerk, clerkOf } from "./clerk.js";
import type { Recorded } from "./pause.js";
import type { LedgerAccess } from "./recording.js";
import {
  hasAnswered,
  type InboxContext,
  objectionTo,
  stoppedCalls,
  stoppedRecords,
  type WaitingCall,
} from "./requests.js";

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
  /** Oldest first. `answers` are the ids of those that each call has had so far. */
  readonly calls: (Reviewable & { readonly stop: Refusal; readonly answers: readonly string[] })[];
  /** Records that were too large to keep their calls. Those can be answered only from their proofs. */
  readonly unkept: number[];
}

/** The calls that stopped at a ledger's gates, and that only a human's answer now keeps from going ahead. */
export async function waitingCalls(ledger: Ledger, options: WaitingOptions = {}): Promise<Waiting> {
  return waitingAmong(ledger, await stoppedRecords(ledger, options.record), options);
}

/** `waitingCalls`, for those that stopped in these records. */
export async function waitingAmong(
  ledger: Ledger,
  records: readonly number[],
  options: Omit<WaitingOptions, "record"> = {},
): Promise<Waiting> {
  const { roots = [], lists } = options;
  const key = options.approver === undefined ? undefined : toDid(options.approver);
  const [context, { requests, unkept }] = [contextOf({ ledger, lists }), await stoppedCalls(ledger, records)];
  const calls: Waiting["calls"] = [];
  for (const request of requests) {
    if (roots.length > 0 && attempt(() => checkRoot(request.proof.chain, roots))) continue;
    if (key && (!withSay(request.proof).has(key) || (await hasAnswered(key, request, context)))) continue;
    const stop = await objectionTo(request, context, true);
    if (stop?.kind !== "NeedsHuman") continue;
    const { answers = [] } = await answersOf(request.proof, context.sheet);
    calls.push({ ...request, stop, answers: answers.map(({ id }) => id) });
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
  access: LedgerAccess | Clerk,
  signer: AnySigner,
  call: Reviewable,
  options?: Omit<AnswerOptions, "now">,
): Promise<Recorded<Approval>> {
  const statement = await signAnswer(signer, call, options);
  return { statement, record: await clerkOf(access).store(statement, call.proof.chain) };
}

/** What would still stop the call after this approval, such as the rest of a quorum. */
export async function stillNeeded(call: WaitingCall, answer: Approval, inbox: Inbox): Promise<Refusal | undefined> {
  if (answer.payload.decision === "deny") return undefined;
  const proof = withEnclosures(call.proof, { approvals: [...call.proof.approvals, answer] });
  return objectionTo({ ...call, proof }, contextOf(inbox), true);
}

/** What stops a call that is on record as waiting, given the answers so far. For any other call, nothing. */
export async function whatStops(proof: Authenticated, inbox: Inbox & { ledger: Ledger }): Promise<Refusal | undefined> {
  const context = contextOf(inbox);
  const record = await context.sheet.read(FACT.pending(callId(termsOf(proof))));
  if (record === undefined) return undefined;
  const [stopped] = (await stoppedCalls(inbox.ledger, [record])).requests;
  const kernel = stopped ? stopped.kernel : await kernelInForce(await freezesFor(undefined, context.sheet));
  return objectionTo({ proof, kernel }, context, true);
}

const POLL = 200;

/** Resolves with true once none of these records' calls is waiting any longer, or with false at `until` or `signal`. */
export async function awaitAnswers(
  ledger: Ledger,
  records: readonly number[],
  until: number,
  signal?: AbortSignal,
): Promise<boolean> {
  for (let seen = -1; Date.now() < until && !signal?.aborted; await sleep(Math.min(POLL, until - Date.now()))) {
    const { seq } = await ledger.head();
    if (seq === seen) continue;
    seen = seq;
    const stopped = (await stoppedRecords(ledger)).filter((record) => records.includes(record));
    const { calls, unkept } = await waitingAmong(ledger, stopped);
    if (calls.length + unkept.length === 0) return true;
  }
  return false;
}
