/**
 * This folder is the one verifier: it checks who signed a call, and then whether the call is allowed.
 *
 * Verification in one call, for a verifier that records nothing.
 */

import { closedOptions } from "../base/options.js";
import { attempt, Refusal, within } from "../base/refusal.js";
import { type Did, toDid } from "../crypto/identity.js";
import { checkTerms } from "../crypto/terms.js";
import { type Document, toJson } from "../json/input.js";
import type { Json } from "../json/value.js";
import { readKernel } from "../kernel/policy.js";
import type { Authenticated } from "../statements/proof.js";
import { type Chain, keysOf } from "../token/chain.js";
import { authenticate, checkRoot, openToken } from "./authenticate.js";
import { decide, decideToken } from "./decide.js";
import type { Call, Facts, Policy } from "./inputs.js";

export interface VerifyOptions
  extends Omit<Policy, "roots" | "rules" | "observing" | "startsRun">,
    Pick<Facts, "revocations" | "isRevoked" | "lists" | "kernel"> {
  /** DIDs or hex public keys. */
  readonly roots: readonly string[];
  /** Milliseconds since 1970. */
  readonly now: number;
  /** The call about to be made. Without these, a proof for any call that its token allows will pass. */
  readonly action?: string;
  readonly args?: unknown;
}

export type ChainResult = {
  readonly root_did: Did;
  /** From the holder to the root. */
  readonly chain: readonly Did[];
  /** The number of links. */
  readonly depth: number;
  readonly hops: number;
  readonly token_id: string;
};

export type VerificationResult = ChainResult & {
  readonly invoker_did: Did;
  readonly invocation_id: string;
  readonly action: string;
  /** The arguments as signed: act on these. */
  readonly args: Json;
};

export type Verdict<T = VerificationResult> =
  ({ readonly ok: true } & T) | { readonly ok: false; readonly error: Refusal };

export function chainResult(chain: Chain): ChainResult {
  return {
    root_did: chain.root,
    chain: keysOf(chain),
    depth: chain.links.length,
    hops: chain.leaf.hop,
    token_id: chain.leaf.id,
  };
}

export function verificationResult({ chain, invocation }: Authenticated): VerificationResult {
  const { invoker, id, action, args } = invocation;
  return { invoker_did: invoker, ...chainResult(chain), invocation_id: id, action, args };
}

/** A document that has been authenticated, and awaits whatever a ledger knows about its chain. */
export interface Pending<T> {
  readonly chain: Chain;
  readonly proof?: Authenticated;
  finish(standing?: Facts): Verdict<T>;
}

type TokenResult = ChainResult & { readonly holder_did: Did };

const checkFields = closedOptions<VerifyOptions>("the verifier's options", {
  roots: "list",
  terms: "list",
  now: "any",
  action: "any",
  args: "any",
  audience: "any",
  maxAge: "any",
  requireSealed: "any",
  revocations: "list",
  isRevoked: "any",
  lists: "list",
  kernel: "any",
});

/** Throws for a field that the verifier does not know, in the options or in their kernel. */
export function checkVerifyOptions(options: VerifyOptions): void {
  checkFields(options);
  checkTerms(options.terms);
  if (options.kernel) within("the verifier's options", () => readKernel(options.kernel), "usage");
}

function pending<T>(
  chain: Chain,
  options: VerifyOptions,
  work: (call: Call, policy: Policy, facts: Facts) => T | Refusal,
): Pending<T> {
  const {
    roots,
    now,
    action,
    args,
    audience,
    maxAge,
    requireSealed,
    revocations = [],
    isRevoked,
    lists,
    kernel,
  } = options;
  if (!Number.isFinite(now)) throw new Refusal("usage", "`now` must be a time in milliseconds, such as Date.now()");
  const call = { action, args: args === undefined ? undefined : toJson(args) };
  const policy = { roots: roots.map(toDid), terms: options.terms, audience, maxAge, requireSealed };
  return {
    chain,
    finish(standing) {
      const known = revocations.concat(standing?.revocations ?? []);
      const result = work(call, policy, { kernel, ...standing, revocations: known, isRevoked, lists });
      return result instanceof Refusal ? { ok: false, error: result } : { ok: true, ...result };
    },
  };
}

export function pendingProof(proof: Document, options: VerifyOptions): Pending<VerificationResult> {
  checkVerifyOptions(options);
  const authenticated = authenticate(proof, options.roots);
  const begun = pending(authenticated.chain, options, (call, policy, facts) => {
    const decision = decide(authenticated, call, policy, facts, options.now);
    return decision.ok ? verificationResult(authenticated) : decision.error;
  });
  return { ...begun, proof: authenticated };
}

export function pendingToken(token: Document, options: VerifyOptions): Pending<TokenResult> {
  checkVerifyOptions(options);
  const chain = openToken(token);
  checkRoot(chain, options.roots);
  const result = { holder_did: chain.leaf.delegate, ...chainResult(chain) };
  return pending(
    chain,
    options,
    (call, policy, facts) => decideToken(chain, call, policy, facts, options.now) ?? result,
  );
}

function verdictOf<T>(begin: () => Pending<T>): Verdict<T> {
  const verdict = attempt(() => begin().finish());
  return verdict instanceof Refusal ? { ok: false, error: verdict } : verdict;
}

/** Verifies a proof. It keeps no state, so it cannot notice a replay or count uses: a `Gate` does. */
export function verifyProof(proof: Document, options: VerifyOptions): Verdict {
  return verdictOf(() => pendingProof(proof, options));
}

/** Verifies a token alone. Anyone can show a token, so this says nothing about who is calling. */
export function verifyToken(token: Document, options: VerifyOptions): Verdict<TokenResult> {
  return verdictOf(() => pendingToken(token, options));
}

/** Tells a signer whether its proof would be refused, assuming the right verifier and a ledger with nothing against it. */
export function checkOwnProof(authenticated: Authenticated, now: number): Refusal | undefined {
  const policy = { roots: [authenticated.chain.root], audience: authenticated.invocation.audience };
  const decision = decide(authenticated, {}, policy, { spending: { nonceSpent: false, usage: new Map() } }, now);
  return decision.ok ? undefined : decision.error;
}
