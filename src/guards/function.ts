/**
 * This folder has the guards. Each turns its own events into calls, and asks the gate before anything runs.
 *
 * The gate before a function of your own.
 */

import { usage } from "../core/base/usage.js";
import { sha256 } from "../core/crypto/hash.js";
import type { Document } from "../core/json/input.js";
import type { JsonObject } from "../core/json/value.js";
import { type VerificationResult, verificationResult } from "../core/verify/verify.js";
import type { Gatekeeper } from "../gate/gatekeeper.js";
import { lookAtProof } from "../gate/look/index.js";
import { type Action, type Guarded, runGuarded, type Warn } from "../gate/step.js";

/**
 * Returns a function that takes a proof of `action`. It runs `work` on the signed arguments only once the call is on
 * record, and then records the outcome. If `work` returns text or bytes, their hash is recorded, so that a trace can
 * follow them. If it throws, the outcome is `error` and the error is thrown on. `A` is the caller's word for the
 * arguments: only the token's rules check them.
 */
export function guardFunction<T, A = JsonObject>(
  gate: Gatekeeper,
  action: string,
  work: (args: A, caller: VerificationResult) => Promise<T> | T,
  warn: Warn = (message) => process.emitWarning(message),
): (proof: Document) => Promise<Guarded<T>> {
  // With no action to compare, a proof of any call would pass.
  if (typeof action !== "string") throw usage("a guarded function needs the name of its action");
  const steps: Action<T> = {
    run: (proof) => work(proof.invocation.args as A, verificationResult(proof)),
    conclusionOf: (value) => ({
      status: "ok",
      output: typeof value === "string" || value instanceof Uint8Array ? sha256(value) : null,
    }),
    failure: { status: "error" },
  };
  return (proof) => runGuarded(gate, { proof, call: { action }, via: "function", touches: lookAtProof }, steps, warn);
}
