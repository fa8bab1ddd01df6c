/** A human's answer to one call. Anyone can sign one; `weigh-approvals.ts` says whose answers count. */
import * as v from "valibot";
import { closedOptions } from "../base/options.js";
import { Refusal } from "../base/refusal.js";
import { formatTime, MILLISECONDS } from "../base/time.js";
import { sha256 } from "../crypto/hash.js";
import type { AnySigner } from "../crypto/identity.js";
import type { SignedBy } from "../crypto/signing.js";
import { statementType } from "../crypto/statement.js";
import { did, hex32, time } from "../json/shape.js";
import type { Json } from "../json/value.js";
import { fingerprint } from "../json/write.js";
import type { Chain, Invocation } from "../token/chain.js";

export const APPROVAL = statementType("approval/1", {
  root: did,
  token: hex32,
  action: v.string(),
  args_hash: hex32,
  audience: v.nullable(v.string()),
  expires_at: time,
  decision: v.picklist(["approve", "deny"]),
  reason: v.optional(v.string()),
});

export type Approval = ReturnType<typeof APPROVAL.open>;

/** What identifies a call, whichever proof it comes with. */
export type CallTerms = Pick<Approval["payload"], "root" | "token" | "action" | "args_hash" | "audience">;

export const hashArguments = (args: Json): string => sha256(fingerprint(args));

/** An invocation and the chain that it was signed under. An authenticated proof is one. */
export interface SignedCall {
  readonly chain: Chain;
  readonly invocation: Invocation;
}

export function termsOf({ chain, invocation: { action, args, audience } }: SignedCall): CallTerms {
  return { root: chain.root, token: chain.leaf.id, action, args_hash: hashArguments(args), audience: audience ?? null };
}

/** A request, its answers and every retry of it have the same call id. */
export function callId({ root, token, action, args_hash, audience }: CallTerms): string {
  return sha256(JSON.stringify([root, token, action, args_hash, audience]));
}

export interface AnswerOptions {
  readonly now: number;
  /** In milliseconds: fifteen minutes if omitted, and a day at most. */
  readonly ttl?: number;
  readonly deny?: boolean;
  readonly reason?: string;
}

const checkAnswerOptions = closedOptions<AnswerOptions>("an answer's options", {
  now: "any",
  ttl: "any",
  deny: "any",
  reason: "any",
});

/** Signs an approval, or a denial, of the call that `request` makes. */
export function signApproval<S extends AnySigner>(
  signer: S,
  request: SignedCall,
  options: AnswerOptions,
): SignedBy<S, Approval> {
  checkAnswerOptions(options);
  const { now, ttl = 15 * MILLISECONDS.m, deny, reason } = options;
  if (!(ttl > 0 && ttl <= MILLISECONDS.d)) throw new Refusal("usage", "an approval lasts a day at most");
  const answer = { expires_at: formatTime(now + ttl), decision: deny ? "deny" : "approve", reason } as const;
  return APPROVAL.sign(signer, { ...termsOf(request), ...answer }, now);
}
