/** A proof as the verifier hands it on. Only `authenticate.ts` makes one. */

import type { Verified } from "../crypto/verified.js";
import type { Chain, Invocation } from "../token/chain.js";
import type { Approval } from "./approval.js";
import type { Assessment } from "./assessment.js";
import type { Belief } from "./belief.js";

/** The statements that came with a proof. Their signatures hold, and `decide` says whether they count. */
export interface Enclosures {
  readonly approvals: readonly Approval[];
  readonly assessments: readonly Assessment[];
  readonly beliefs: readonly Belief[];
}

/** An invocation that is bound to a chain from a trusted root. */
export interface Authenticated extends Verified, Enclosures {
  readonly chain: Chain;
  readonly invocation: Invocation;
}
