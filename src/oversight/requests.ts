/** Calls that wait for a human. Whoever answers one sees only what its own signatures say, never the ledger's word. */

import { Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import type { Kernel } from "../core/kernel/policy.js";
import { callId, termsOf } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import { bind, openToken, withEnclosures } from "../core/verify/authenticate.js";
import { decide } from "../core/verify/decide.js";
import type { Facts } from "../core/verify/inputs.js";
import { answersOf, judgeOn, usageOf } from "../ledger/facts/facts.js";
import { freezesFor, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, lineAt } from "../ledger/ledger.js";
import { enclosuresOf } from "../ledger/records/action.js";
import { type OpenedLine, openLine } from "../ledger/records/open.js";
import { isKind } from "../ledger/records/record.js";

export interface WaitingCall {
  readonly proof: Authenticated;
  readonly kernel: Kernel | undefined;
  /** The record in which it stopped, and when, if it came from a ledger. */
  readonly record?: number;
  readonly time?: number;
}

export interface InboxContext extends Pick<Facts, "lists"> {
  readonly sheet: FactSheet;
  readonly now: number;
}

/** What a gate would say to a fresh proof of this call: with the answers so far, or as if there were none. */
export async function objectionTo(
  { proof, kernel }: WaitingCall,
  { sheet, lists, now }: InboxContext,
  answered: boolean,
): Promise<Refusal | undefined> {
  const { chain, invocation } = proof;
  const policy = { roots: [chain.root], audience: invocation.audience, maxAge: null };
  const spending = { nonceSpent: false, usage: await usageOf(chain, sheet) };
  const [asked, silence] = answered ? [proof, {}] : [withEnclosures(proof, { approvals: [] }), { answers: [] }];
  const decision = await judgeOn(asked, sheet, kernel, (facts) =>
    decide(asked, {}, policy, { ...facts, ...silence, spending, lists }, now),
  );
  return decision.ok ? undefined : decision.error;
}

/** Whether this key has spoken since the call last stopped, or has an approval that the call has yet to use. */
export async function hasAnswered(
  key: Did,
  { proof, time = 0 }: WaitingCall,
  { sheet, now }: InboxContext,
): Promise<boolean> {
  const { answers = [], spentApprovals } = await answersOf(proof, sheet);
  const current = ({ id, payload }: (typeof answers)[number]): boolean =>
    !spentApprovals?.has(id) && now <= Date.parse(payload.expires_at);
  return answers.some(
    (answer) =>
      answer.signer === key && (current(answer) || (answer.payload.decision === "deny" && answer.signedAt >= time)),
  );
}

async function read(ledger: Ledger, seq: number | undefined): Promise<OpenedLine | undefined> {
  const line = await lineAt(ledger, seq);
  return line === undefined ? undefined : openLine(line);
}

async function requestAt(ledger: Ledger, seq: number, sheet: FactSheet): Promise<WaitingCall | undefined> {
  const { record, invocation } = (await read(ledger, seq)) ?? {};
  if (invocation instanceof Refusal) throw invocation;
  if (!record || !invocation || !isKind(record, "action")) return undefined;
  const grant = (await read(ledger, await sheet.read(FACT.grant(record.payload.token ?? ""))))?.record;
  if (!grant || !isKind(grant, "grant")) return undefined;
  const bound = bind(invocation, openToken(grant.payload.token), record.payload.roots);
  const proof = withEnclosures(bound, enclosuresOf(record.attachment));
  if (callId(termsOf(proof)) !== record.payload.call) return undefined;
  return {
    proof,
    record: seq,
    time: record.time,
    kernel: await kernelInForce(await freezesFor(record.recorder, sheet)),
  };
}

/** The records of the calls that stopped and have not gone ahead since, oldest first. With `only`, no other is read. */
export async function stoppedRecords(ledger: Ledger, only?: number): Promise<number[]> {
  if (only !== undefined) {
    const { record } = (await read(ledger, only)) ?? {};
    const call = record && isKind(record, "action") && record.payload.call;
    return call && (await new FactSheet(ledger).read(FACT.pending(call))) === only ? [only] : [];
  }
  return [...(await ledger.factsUnder(FACT.pending(""))).values()].map(Number).sort((a, b) => a - b);
}

/** The calls in those records. `unkept` are the records that were too large to hold theirs. A pruned one is left out. */
export async function stoppedCalls(
  ledger: Ledger,
  records: readonly number[],
): Promise<{ requests: WaitingCall[]; unkept: number[] }> {
  const sheet = new FactSheet(ledger);
  const [requests, unkept]: [WaitingCall[], number[]] = [[], []];
  for (const seq of records) {
    const request = await requestAt(ledger, seq, sheet);
    if (request) requests.push(request);
    else if ((await lineAt(ledger, seq)) !== undefined) unkept.push(seq);
  }
  return { requests, unkept };
}
