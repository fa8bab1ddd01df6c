/** What `verify` does with one document: send it through the gate, or check it and record nothing. */

import { Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import type { Call } from "../core/verify/decide.js";
import { type ChainResult, type Verdict, type VerificationResult, verificationResult } from "../core/verify/verify.js";
import { consultProof, consultToken } from "../gate/dry-run.js";
import type { Ledger } from "../ledger/ledger.js";
import { ARGUMENT_FLAGS } from "./flags/call.js";
import { consultOptionsOf } from "./flags/kernel.js";
import { TIME, text } from "./flags/values.js";
import { gateOf, listsOf, VERIFIER_FLAGS } from "./flags/verifier.js";
import { usage } from "./framework/command.js";
import { type Given, one, toggle } from "./framework/flag.js";

export const VERIFY_FLAGS = {
  action: one(text("name"), "the action about to be taken, which must be the signed one"),
  ...ARGUMENT_FLAGS,
  record: toggle("act as a gate: refuse a replay, charge uses and budgets, and record the verdict first"),
  token: toggle("the files are tokens, not proofs"),
  at: one(TIME, "decide as of this time, whatever the proof's age"),
  ...VERIFIER_FLAGS,
};

type VerifyFlags = Given<typeof VERIFY_FLAGS>;

export type Checked = Verdict<VerificationResult | ChainResult> & { readonly record?: number };

export async function verifierOf(
  flags: VerifyFlags,
  roots: readonly Did[],
  call: Call,
  ledger: Ledger | undefined,
): Promise<(document: string | Refusal) => Promise<Checked>> {
  if (flags.record && ledger) {
    const gate = await gateOf(flags, ledger);
    return async (proof) => {
      const admission = await gate.admit({ proof, call });
      return admission.ok
        ? { ok: true, ...verificationResult(admission.authenticated), record: admission.record }
        : admission;
    };
  }
  if (flags.kernel && !ledger)
    throw usage("a kernel is in force only in the ledger where it was frozen", "give --ledger");
  const { at, audience, requireSealed, revokedId = [] } = flags;
  const maxAge = flags.maxAge === undefined && at !== undefined ? null : flags.maxAge;
  const lists = (await listsOf(flags.revocations))();
  const options = {
    roots,
    ...call,
    audience,
    maxAge,
    requireSealed,
    lists,
    ...(ledger && (await consultOptionsOf(flags))),
    isRevoked: (id: string) => revokedId.includes(id),
  };
  return async (document) => {
    if (document instanceof Refusal) return { ok: false, error: document };
    return (flags.token ? consultToken : consultProof)(document, { ...options, now: at ?? Date.now() }, ledger);
  };
}

export function notChecked(flags: VerifyFlags, { action, args }: Call, ledger: Ledger | undefined): string[] {
  const { token, record, revocations, revokedId, requireSealed, at, maxAge } = flags;
  const unnamed = [action === undefined && "--action", args === undefined && "--args"].filter(Boolean).join(" and ");
  return [
    token && "who is calling: anyone can show a token, and only a proof shows its holder's signature",
    unnamed &&
      (token
        ? `the caveats that depend on a call (give ${unnamed})`
        : `that the proof is for the call you mean to make (give ${unnamed})`),
    !token && !record && "replay (give --record)",
    !token && (maxAge === null || (maxAge === undefined && at !== undefined)) && "the proof's age",
    !ledger && !revocations && !revokedId && "revocation (give --revocations)",
    revocations && !requireSealed && "that the revocation lists are current and whole (give --require-sealed)",
  ].filter((gap): gap is string => typeof gap === "string" && gap !== "");
}
