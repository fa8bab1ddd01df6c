/** How a token stands at a gate just now, whatever the call. A run asks this for as long as it lasts. */

import { graver, Refusal } from "../core/base/refusal.js";
import type { Denial } from "../core/kernel/policy.js";
import type { Chain } from "../core/token/chain.js";
import { checkTrust, decideToken } from "../core/verify/decide.js";
import type { Policy } from "../core/verify/inputs.js";
import { standingOf } from "../ledger/facts/facts.js";
import type { FactSheet } from "../ledger/facts/sheet.js";
import type { GateState } from "./judge.js";

export interface TokenStanding {
  /** What stops every call under the token. It is a pause only if nothing else does. */
  readonly stop?: Refusal;
  /** The kernel's `deny` entries. Empty if the root or the kernel is not to be trusted. */
  readonly deny: Denial[];
}

export async function tokenStanding(
  chain: Chain,
  policy: Policy,
  state: GateState,
  sheet: FactSheet,
  now: number,
): Promise<TokenStanding> {
  const untrusted = checkTrust(chain, policy, now);
  if (untrusted) return { stop: untrusted, deny: [] };
  const { lists, isRevoked, fault } = state;
  const unusable = state.kernel instanceof Refusal ? state.kernel : undefined;
  const kernel = state.kernel instanceof Refusal ? undefined : state.kernel;
  const facts = { ...(await standingOf(chain, sheet, kernel)), lists, isRevoked };
  // A pause can be lifted, so it must not hide a cause that ends the token.
  const lasting = decideToken(chain, {}, policy, { ...facts, pauses: [] }, now);
  const stop = graver(unusable ?? fault, lasting) ?? decideToken(chain, {}, policy, facts, now);
  return { stop, deny: [...(kernel?.deny ?? [])] };
}
