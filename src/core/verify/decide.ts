/**
 * Steps 7 to 10 of verification: whether an authenticated proof allows this call, here and now. Pure: the gate, the
 * audit and the library all reach their verdicts through `decide`, and differ only in the facts that they bring.
 */

import { graver, quote, Refusal } from "../base/refusal.js";
import { knowsRules, RULES_VERSION } from "../base/rules-version.js";
import { CLOCK_SKEW, clockReading, formatDuration, formatTime, MILLISECONDS } from "../base/time.js";
import { definitionOf } from "../caveats/index.js";
import { type Did, didOf } from "../crypto/identity.js";
import { describeTerm, isRootAt, rootsAt } from "../crypto/terms.js";
import { add } from "../json/decimal.js";
import { HEX_32_PATTERN } from "../json/shape.js";
import { field, type Json, type JsonNumber } from "../json/value.js";
import { jsonEqual } from "../json/write.js";
import { checkAssessed } from "../kernel/assessments.js";
import { checkKernelDecay, checkKernelToken, classesUnder, leftOutWhenObserving } from "../kernel/check.js";
import type { Level } from "../statements/assessment.js";
import { checkPauses } from "../statements/pause.js";
import type { Authenticated } from "../statements/proof.js";
import { checkRevocation, type RevokedOrListed } from "../statements/revocation.js";
import { checkSeals } from "../statements/revocation-list.js";
import type { Touches } from "../statements/touches.js";
import { type Chain, type Invocation, keysOf, type Link } from "../token/chain.js";
import { untrustedRoot } from "./authenticate.js";
import { type Authorised, authorise } from "./authorise.js";
import { checkCaveats } from "./check-caveats.js";
import { checkKernel } from "./check-touches.js";
import { type Call, checkInputs, type Facts, type Policy } from "./inputs.js";
import { checkPurpose } from "./run-start.js";

export const DEFAULT_MAX_AGE = 5 * MILLISECONDS.m;

/** One use of a link, and exact decimal text for what it cost. */
export type Charge = { readonly link: string; readonly cost: string };

/** What an allowed call spends, besides its nonce. */
export interface Spent {
  readonly charges: readonly Charge[];
  readonly approvals: readonly { readonly id: string; readonly by: Did }[];
  /** The worst assessment that applied. */
  readonly level?: Level;
}

export type Decision = { readonly ok: true; readonly effects: Spent } | { readonly ok: false; readonly error: Refusal };

export function decide(authenticated: Authenticated, call: Call, given: Policy, facts: Facts, now: number): Decision {
  const policy = withRootDids(given);
  const { chain, invocation, touches } = authenticated;
  const { spending } = facts;
  const revoked = allRevoked(facts);
  const continues = spending?.continues;
  const result =
    checkInputs(call, policy, facts) ??
    checkTrust(chain, policy, now) ??
    checkRules(policy) ??
    checkRevocation(chain, revoked) ??
    checkFloor(chain, policy.startsRun ? {} : invocation, policy, facts, now, touches) ??
    checkPurpose(invocation, policy.startsRun) ??
    checkCall(invocation, call) ??
    checkAudience(invocation, policy) ??
    checkFreshness(invocation, continues ? null : policy.maxAge, now) ??
    checkReplay(facts) ??
    (policy.startsRun ? authoriseRun(chain, policy, now) : undefined) ??
    authorise(authenticated, facts, {
      revoked,
      audience: policy.audience,
      usage: continues ? new Map() : spending?.usage,
      rules: policy.rules,
      observing: policy.observing,
      now,
    });
  const stale = checkLists(chain.root, policy, facts, now);
  if (result instanceof Refusal) return { ok: false, error: graver(stale, result) ?? result };
  if (stale) return { ok: false, error: stale };
  const charges = continues || policy.observing || policy.startsRun ? [] : chargesFor(chain, invocation.args);
  const approvals = result.approvals.map(({ id, signer }) => ({ id, by: signer }));
  return { ok: true, effects: { charges, approvals, level: result.level } };
}

/** Only the caveats that are about the token itself apply: its lifetime, its depth and its audience. */
function authoriseRun(chain: Chain, { audience, rules }: Policy, now: number): Authorised | Refusal {
  const refusal = checkCaveats(chain, {
    action: "",
    args: {},
    now,
    audience,
    classes: new Set(),
    usage: undefined,
    rules,
    skips: (caveat) => !["chain", "audience"].includes(definitionOf(caveat).needs),
  });
  return refusal ?? { approvals: [], level: undefined };
}

/** A guard may be told to let through calls with no proof. A pause, the kernel and the seals on lists still apply. */
export function decideUnauthenticated(
  { action, args, touches }: Call & { readonly action: string; readonly touches?: Touches },
  given: Policy,
  facts: Facts,
  now: number,
): Refusal | undefined {
  const policy = withRootDids(given);
  const { pauses = [], kernel } = facts;
  const { roots, terms, rules } = policy;
  return (
    checkRules(policy) ??
    checkPauses(pauses, [], roots, terms) ??
    (kernel && (checkKernel(kernel, { action, args }, touches, rules) ?? checkAssessed(kernel, action, 0, rules))) ??
    checkLists(undefined, policy, facts, now)
  );
}

/** Decides on a token with no invocation. A caveat that needs a part which `call` leaves out is not checked. */
export function decideToken(
  chain: Chain,
  { action, args }: Call,
  given: Policy,
  facts: Facts,
  now: number,
): Refusal | undefined {
  const policy = withRootDids(given);
  const whole = action !== undefined && args !== undefined;
  const known = {
    chain: true,
    audience: whole || policy.audience !== undefined,
    action: action !== undefined,
    args: whole,
    ledger: whole,
  };
  const refusal =
    checkTrust(chain, policy, now) ??
    checkRules(policy) ??
    checkRevocation(chain, allRevoked(facts)) ??
    checkFloor(chain, { action, args }, policy, facts, now) ??
    checkCaveats(chain, {
      action: action ?? "",
      args: args === undefined ? {} : args,
      now,
      audience: policy.audience,
      classes: classesUnder(facts.kernel, chain, action ?? ""),
      usage: undefined,
      rules: policy.rules,
      skips: (caveat) =>
        !known[definitionOf(caveat).needs] || (policy.observing === true && leftOutWhenObserving(facts.kernel)(caveat)),
    }) ??
    (facts.kernel && action !== undefined ? checkKernelDecay(facts.kernel, chain, action) : undefined);
  return graver(checkLists(chain.root, policy, facts, now), refusal);
}

/** The links that count uses or cost. */
export function meteredLinks({ links }: Chain): Link[] {
  return links.filter(({ caveats }) => caveats.some(({ type }) => type === "max_uses" || type === "budget"));
}

export function allRevoked({ revocations, lists, isRevoked }: Facts): RevokedOrListed {
  return { revocations, lists, isRevoked };
}

const isHexKey = (root: string): boolean => root.length === 64 && HEX_32_PATTERN.test(root.toLowerCase());

/** Signers are named by DID, so roots that were given as keys are put in that form before any is compared. */
function withRootDids<P extends Pick<Policy, "roots">>(policy: P): P {
  const { roots } = policy;
  return roots.some(isHexKey)
    ? { ...policy, roots: roots.map((root) => (isHexKey(root) ? didOf(root) : root)) }
    : policy;
}

/** The proof may have been authenticated against other roots than this policy's. */
export function checkTrust({ root }: Chain, policy: Policy, now: number): Refusal | undefined {
  if (isRootAt(policy, root, now)) return undefined;
  if (!policy.roots.includes(root)) return untrustedRoot(root);
  const message = `the chain starts at ${root}, which ${describeTerm(policy.terms, "root", root)}`;
  return new Refusal("untrusted_root", message, { hint: "ask a current root for a new token" });
}

function checkRules({ rules = RULES_VERSION }: Pick<Policy, "rules">): Refusal | undefined {
  return knowsRules(rules)
    ? undefined
    : new Refusal("unknown_type", `this release does not know version ${rules} of the rules`);
}

/** Checks for a pause and for the kernel's refusals. No token can lift either. */
function checkFloor(
  chain: Chain,
  { action, args }: Call,
  { roots, terms, rules }: Policy,
  { pauses, kernel }: Facts,
  now: number,
  touches?: Touches,
): Refusal | undefined {
  return (
    (pauses && checkPauses(pauses, keysOf(chain), roots, terms)) ??
    (kernel && action !== undefined ? checkKernel(kernel, { action, args }, touches, rules) : undefined) ??
    (kernel && checkKernelToken(kernel, chain, now))
  );
}

export function checkLists(
  root: Did | undefined,
  policy: Pick<Policy, "roots" | "terms" | "requireSealed">,
  { lists = [] }: Pick<Facts, "lists">,
  now: number,
): Refusal | undefined {
  const exposed = policy.requireSealed ? lists : lists.filter(({ mustBeSealed }) => mustBeSealed);
  return policy.requireSealed || exposed.length > 0 ? checkSeals(exposed, root, rootsAt(policy, now), now) : undefined;
}

function checkCall({ action, args }: Invocation, call: Call): Refusal | undefined {
  if (call.action !== undefined && call.action !== action) {
    return new Refusal("action_mismatch", `the proof is for action ${quote(action)}, not ${quote(call.action)}`);
  }
  if (call.args !== undefined && !jsonEqual(call.args, args)) {
    return new Refusal("args_mismatch", "the call's arguments are not the ones that were signed", {
      hint: "sign a new proof for this call",
    });
  }
  return undefined;
}

function checkAudience({ audience: signed }: Invocation, { audience }: Policy): Refusal | undefined {
  if (signed === audience) return undefined;
  const proof = signed === undefined ? "names no audience" : `is for audience ${quote(signed)}`;
  const verifier = audience === undefined ? "has no name" : `is ${quote(audience)}`;
  return new Refusal("audience_mismatch", `the proof ${proof}, and this verifier ${verifier}`, {
    hint: "give the proof and the verifier the same audience",
  });
}

function checkFreshness(
  { signedAt }: Invocation,
  maxAge: Policy["maxAge"] = DEFAULT_MAX_AGE,
  now: number,
): Refusal | undefined {
  if (!(signedAt <= now + CLOCK_SKEW)) {
    const message = `the proof is dated ${formatTime(signedAt)}, which is in the future: ${clockReading(now)}`;
    return new Refusal("dated_ahead", message, {
      hint: `check both clocks; the signer's is at least ${formatDuration(signedAt - now)} ahead`,
    });
  }
  if (maxAge === null || now - signedAt <= maxAge) return undefined;
  return new Refusal(
    "too_old",
    `the proof is ${formatDuration(now - signedAt)} old, and the limit is ${formatDuration(maxAge)}; if it was just signed, a clock is off, and ${clockReading(now)}`,
    {
      hint: "sign a fresh proof",
    },
  );
}

function checkReplay({ spending }: Facts): Refusal | undefined {
  return spending?.nonceSpent && !spending.continues
    ? new Refusal("replayed", "this proof was already used", { hint: "sign a fresh proof for each call" })
    : undefined;
}

function chargesFor(chain: Chain, args: Json): Charge[] {
  return meteredLinks(chain).map(({ id, caveats }) => ({
    link: id,
    cost: caveats.some(({ type }) => type === "budget") ? add(field(args, "cost") as JsonNumber, 0) : "0",
  }));
}
