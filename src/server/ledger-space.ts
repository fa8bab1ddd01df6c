/** Keeps whoever holds no trusted key from filling the ledger. Their calls are refused whether or not they are recorded. */

import { recent } from "../core/base/recent.js";
import type { Refusal } from "../core/base/refusal.js";
import { CLOCK_SKEW } from "../core/base/time.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { Chain } from "../core/token/chain.js";
import { Allowances, SERVER_LIMITS } from "./limits.js";

/** Refusals that any copy of a proof, or any dead token, can earn again and again. */
const isSpent = ({ kind, code }: Refusal): boolean =>
  kind === "NotFresh" || kind === "DelegationRevoked" || code === "expired";

export class LedgerSpace {
  private readonly allowances = new Allowances(SERVER_LIMITS.ledger);
  private readonly ofRoots = new Allowances(SERVER_LIMITS.ledgerARoot);
  private readonly refused = recent<string, true>(65_536);

  /** `hasEnded` says whether a chain is expired, whatever else its call was refused for. */
  constructor(
    private readonly maxAge: number,
    private readonly hasEnded: (chain: Chain) => boolean,
  ) {}

  /** The first refusal of a fresh proof under a live token is always kept. */
  keepsCall(cause: Refusal, proof: Authenticated | undefined, bytes: number): boolean {
    if (!proof) return this.allowances.take("strangers", bytes);
    const { id, signedAt } = proof.invocation;
    const age = Date.now() - signedAt;
    const isRepeat = this.refused.has(id);
    this.refused.set(id, true);
    const isStale = age > this.maxAge || age < -CLOCK_SKEW;
    return (
      !(isRepeat || isStale || isSpent(cause) || this.hasEnded(proof.chain)) || this.keepsLapsed(proof.chain, bytes)
    );
  }

  /** A lapsed token's holder can mint new links without end, so all that is below one top link shares an allowance. */
  keepsLapsed(source: Chain | string, bytes: number): boolean {
    if (typeof source === "string") return this.allowances.take(source, bytes);
    return this.allowances.take(source.links[0]?.id as string, bytes) && this.ofRoots.take(source.root, bytes);
  }
}
