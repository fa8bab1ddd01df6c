/** Which answers count for a call. A signer's latest answer counts, unless it is expired or spent, or the signer is revoked. */

import { CLOCK_SKEW, clockReading, instant } from "../base/time.js";
import type { Consent } from "../caveats/definition.js";
import type { Did } from "../crypto/identity.js";
import { type Approval, callId, termsOf } from "../statements/approval.js";
import type { Authenticated } from "../statements/proof.js";
import { isKeyRevoked, type Revoked } from "../statements/revocation.js";
import type { Chain } from "../token/chain.js";
import { type AskedCall, panelsAsked } from "../token/quorums.js";

/** What a ledger knows about the answers to one call. */
export interface Answers {
  readonly answers?: readonly Approval[];
  /** The ids of approvals that another call has spent. */
  readonly spentApprovals?: ReadonlySet<string>;
}

export interface Weighed extends Consent {
  /** What the call spends if it goes ahead. */
  readonly approvals: readonly Approval[];
  readonly rootDenial: Approval | undefined;
  /** Why an approval did not count, for the message. */
  readonly setAside: string | undefined;
}

/** The later answer counts. If both were signed at the same instant the denial counts, whichever came first. */
export function supersedes(answer: Approval, other: Approval | undefined): boolean {
  if (!other) return true;
  return answer.signedAt === other.signedAt ? answer.payload.decision === "deny" : answer.signedAt > other.signedAt;
}

/** The root, and whoever can count towards a quorum for this call. Nobody else goes on record as approving it. */
export function whoMayAnswer({
  chain,
  invocation,
  touches,
}: { chain: Chain; invocation: AskedCall } & Pick<AskedCall, "touches">): Set<Did> {
  const call = { action: invocation.action, args: invocation.args, touches };
  return new Set([chain.root, ...panelsAsked(chain, call).flatMap(({ panel }) => panel?.approvers ?? [])]);
}

export function weighAnswers(proof: Authenticated, facts: Answers, revoked: Revoked, now: number): Weighed {
  const { root } = proof.chain;
  const call = callId(termsOf(proof));
  const given = [...proof.approvals, ...(facts.answers ?? [])];
  const relevant = given.filter(({ payload }) => callId(payload) === call);
  const heard = whoMayAnswer(proof);
  const fault = ({ id, signer, signedAt, payload }: Approval): string | undefined => {
    if (!heard.has(signer)) return `its signer, ${signer}, has no say in this call`;
    if (isKeyRevoked(signer, root, revoked)) return `its signer, ${signer}, was revoked`;
    if (facts.spentApprovals?.has(id)) return "it was already used";
    if (!(signedAt <= now + CLOCK_SKEW)) return `it is dated in the future: ${clockReading(now)}`;
    return now <= instant(payload.expires_at) ? undefined : `it expired at ${payload.expires_at}`;
  };
  const latest = new Map<Did, Approval>();
  for (const answer of relevant) if (supersedes(answer, latest.get(answer.signer))) latest.set(answer.signer, answer);
  const standing = [...latest.values()].filter((answer) => !fault(answer));
  const saying = (decision: string): Set<Did> =>
    new Set(standing.filter(({ payload }) => payload.decision === decision).map(({ signer }) => signer));
  const approvers = saying("approve");
  const deniers = saying("deny");
  const approvals = relevant.filter(({ payload }) => payload.decision === "approve");
  // A signer's earlier approvals are spent with the latest one. Otherwise each would allow another call.
  const spent = approvals.filter((approval) => approvers.has(approval.signer) && !fault(approval));
  return {
    byRoot: approvers.has(root),
    approvers,
    deniers,
    approvals: [...new Map(spent.map((approval) => [approval.id, approval])).values()],
    rootDenial: deniers.has(root) ? latest.get(root) : undefined,
    setAside: relevant.length < given.length ? "it is for another call" : approvals.map(fault).find(Boolean),
  };
}
