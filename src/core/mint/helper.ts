/** The caveats of a link to a helper. */

import type { Caveat } from "../caveats/index.js";
import type { Chain } from "../token/chain.js";
import { rightsOf } from "../token/rights.js";
import { type Grant, grantCaveats } from "./grant.js";

/** Stands for a key that is yet to be made, such as a helper's. */
export const NEW_KEY = `did:agent:${"0".repeat(32)}`;

/** A helper may start at any time, so a lifetime that would outlast its parent's is cut short. */
export function helperCaveats(parent: Chain, grant: Grant, now: number, to: string = NEW_KEY): Caveat[] {
  const end = rightsOf(parent).expiresAt ?? Number.POSITIVE_INFINITY;
  const expiresAt = grant.expiresAt && Math.min(grant.expiresAt, end);
  return grantCaveats({ ...grant, expiresAt }, { now, under: { parent, to } });
}
