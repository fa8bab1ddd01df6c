/** What was gained and what was lost, from one grant or token to another. */

import type { Caveat } from "../core/caveats/index.js";
import { sha256 } from "../core/crypto/hash.js";
import { type Did, type Signer, signerFromSeed } from "../core/crypto/identity.js";
import { NEW_KEY } from "../core/mint/helper.js";
import { delegate } from "../core/mint/mint.js";
import type { Chain } from "../core/token/chain.js";
import { type Comparing, type Gain, gainsOver, type SampleCall } from "../core/token/compare/index.js";
import { classesOf, rightsOf } from "../core/token/rights.js";
import { openToken } from "../core/verify/authenticate.js";
import { checkCaveats } from "../core/verify/check-caveats.js";

/** A token, or the caveats that a root would sign. */
export type Compared = Chain | readonly Caveat[];

export interface Difference {
  /** In the grant's own words. */
  readonly text: string;
  /** A call that one side allows and the other does not, as the verifier has confirmed. */
  readonly example: SampleCall | null;
}

export interface GrantDiff {
  /** Empty only if the new one certainly allows nothing more. */
  readonly gained: readonly Difference[];
  readonly lost: readonly Difference[];
}

const standInRoot = (): Signer => signerFromSeed(Buffer.from(sha256("a root that signs nothing real"), "hex"));

const isChain = (side: Compared): side is Chain => "links" in side;

/** Caveats are taken as signed by the other side's root, for the same holder. */
function chainOf(side: Compared, other: Compared, now: number): Chain {
  if (isChain(side)) return side;
  const to: Did = isChain(other) ? (other.links[0]?.delegate as Did) : NEW_KEY;
  const chain = openToken(delegate(standInRoot(), { to, caveats: side, now }));
  return isChain(other) ? Object.assign({}, chain, { root: other.root }) : chain;
}

/** 0 if the token's rules allow the call, 1 if it needs a human, and 2 if they refuse it. */
function strictnessOf(chain: Chain, { action, args }: SampleCall): number {
  const { audiences, notBefore = 0 } = rightsOf(chain);
  const call = { action, args, now: notBefore, audience: audiences?.[0], classes: classesOf(chain, action) };
  const refusal = checkCaveats(chain, { ...call, usage: new Map() });
  return !refusal ? 0 : refusal.kind === "NeedsHuman" ? 1 : 2;
}

function differencesOf(gains: readonly Gain[], from: Chain, to: Chain): Difference[] {
  return gains.map(({ now, was, suspects = [] }) => ({
    text: now && was ? `${now}, was ${was}` : (now ?? `no longer: ${was}`),
    example: suspects.slice(0, 500).find((call) => strictnessOf(to, call) < strictnessOf(from, call)) ?? null,
  }));
}

/** Caveats count as signed at `now`. */
export function diffGrants(old: Compared, next: Compared, now: number, comparing?: Comparing): GrantDiff {
  const [before, after] = [chainOf(old, next, now), chainOf(next, old, now)];
  const losses = gainsOver(after, before, now, comparing).map((loss) => ({ ...loss, now: loss.was, was: loss.now }));
  return {
    gained: differencesOf(gainsOver(before, after, now, comparing), before, after),
    lost: differencesOf(losses, after, before),
  };
}
