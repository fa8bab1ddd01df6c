/**
 * The start of a run. It needs no action of the token's, so its proof is good for nothing else: a gate that is asked to
 * start a run takes only such a proof, and every other verifier refuses it.
 */

import { Refusal } from "../base/refusal.js";
import { field } from "../json/value.js";
import type { Invocation } from "../token/chain.js";

export const RUN = "run";

export function isRunStart({ action, args }: Pick<Invocation, "action" | "args">): boolean {
  return action === RUN && field(args, "command") !== undefined && field(args, "boundary") !== undefined;
}

export function checkPurpose(invocation: Invocation, startsRun: boolean | undefined): Refusal | undefined {
  if (isRunStart(invocation) === (startsRun === true)) return undefined;
  const message = startsRun ? "the proof is for a call, and cannot start a run" : "the proof only starts a run";
  return new Refusal("action_mismatch", message);
}
