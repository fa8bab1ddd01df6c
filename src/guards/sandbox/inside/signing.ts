/** Signing a call for `invoke` or `mcp sign` inside a run. The key stays out here. */

import { Refusal, within } from "../../../core/base/refusal.js";
import type { Statement } from "../../../core/crypto/statement.js";
import { shaped } from "../../../core/json/shape.js";
import type { Json } from "../../../core/json/value.js";
import { type SignedCall, signCall } from "../../../core/mint/mint.js";
import { isRunStart } from "../../../core/verify/run-start.js";
import { checkRunArguments } from "../../../gate/run-arguments.js";
import type { Running } from "../running.js";
import { callShape } from "./protocol.js";

/** Rejects with a refusal. The proof may go to any verifier, so it names the run among its inputs and is not `sandboxed`. */
export async function signForInside(running: Running, request: Json): Promise<SignedCall> {
  const { token, action, args = {}, ...call } = within("the call", () => shaped(callShape, request, "call"), "usage");
  const claim = checkRunArguments(action, args);
  if (claim) throw claim;
  if (isRunStart({ action, args })) throw new Refusal("not_authorised", "a run cannot be started from inside another");
  const stop = (await running.settle()) ?? (await running.standing());
  if (stop) throw stop;
  const chain = running.chain();
  if (token !== chain.leaf.id)
    throw new Refusal("not_holder", "a run signs only under its own token", {
      hint: "name no token, and the run's is used",
    });
  return signCall(running.signer, chain, {
    action,
    args,
    audience: call.audience,
    inputs: [running.id, ...(call.inputs ?? [])],
    approvals: call.approvals as Statement[] | undefined,
    assessments: call.assessments as Statement[] | undefined,
    beliefs: call.beliefs,
    now: Date.now(),
  });
}
