/** How much of a token's life is left. */

import { formatDuration, formatTime } from "../base/time.js";
import type { Chain } from "./chain.js";
import { rightsOf } from "./rights.js";

/** Says so if the token is in the last tenth of its life. */
export function nearEnd(chain: Chain, now: number): string | undefined {
  const { expiresAt = Number.POSITIVE_INFINITY, notBefore = 0 } = rightsOf(chain);
  const left = expiresAt - now;
  const isNear = left >= 0 && left < (expiresAt - Math.max(notBefore, chain.leaf.issuedAt)) / 10;
  return isNear ? `the token expires in ${formatDuration(left)}, at ${formatTime(expiresAt)}` : undefined;
}
