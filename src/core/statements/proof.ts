/** A proof as the verifier hands it on. Only `authenticate.ts` makes one. */

import type { Verified } from "../crypto/verified.js";
import type { Chain, Invocation } from "../token/chain.js";
import type { Approval } from "./approval.js";
import type { Assessment } from "./assessment.js";
import type { Belief } from "./belief.js";
import type { Touches } from "./touches.js";

/** The statements that came with a proof. Their signatures hold, and `decide` says whether they count. */
export interface Enclosures {
  readonly approvals: readonly Approval[];
  readonly assessments: readonly Assessment[];
  readonly beliefs: readonly Belief[];
  /** What the guard said. It is no part of the proof as a document, and nobody signed it. */
  readonly touches?: Touches;
}

/** An invocation that is bound to a chain from a trusted root. */
export interface Authenticated extends Verified, Enclosures {
  readonly chain: Chain;
  readonly invocation: Invocation;
}
