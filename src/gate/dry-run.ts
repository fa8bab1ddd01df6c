/** Verification that honours what a ledger holds against a chain, and writes nothing. */

import { attempt, Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import type { Document } from "../core/json/input.js";
import { signersOf } from "../core/statements/belief.js";
import { listedAgainst, type Revocation } from "../core/statements/revocation.js";
import { type BeliefPolicy, verifyBelief } from "../core/verify/belief.js";
import { type Pending, pendingProof, pendingToken, type Verdict, type VerifyOptions } from "../core/verify/verify.js";
import { judgeOn, revocationsOf, standingOf } from "../ledger/facts/facts.js";
import { freezesFor, type KernelCopy, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { FactSource, Ledger } from "../ledger/ledger.js";
import { ledgerRoots } from "../ledger/roots.js";

export interface ConsultOptions extends VerifyOptions {
  /** Whose kernel to honour. If it has none, the ledger's latest applies. */
  readonly recorder?: Did;
  readonly kernelCopy?: KernelCopy;
}

/** `uncounted` are revocations of its keys by others than those keys, the source or a root. */
type BeliefVerdict = ReturnType<typeof verifyBelief> & { readonly uncounted: readonly Revocation[] };

type Consult<T> = (document: Document, options: ConsultOptions, ledger: FactSource | undefined) => Promise<Verdict<T>>;

function consulting<T extends object>(begin: (document: Document, options: VerifyOptions) => Pending<T>): Consult<T> {
  return async (document, { recorder, kernelCopy, ...options }, ledger) => {
    const pending = attempt(() => begin(document, options));
    if (pending instanceof Refusal) return { ok: false, error: pending };
    if (!ledger) return pending.finish();
    const sheet = new FactSheet(ledger);
    const freezes = await freezesFor(recorder, sheet);
    const kernel = (await kernelInForce(freezes, { copy: kernelCopy })) ?? options.kernel;
    return pending.proof
      ? judgeOn(pending.proof, sheet, kernel, pending.finish)
      : pending.finish(await standingOf(pending.chain, sheet, kernel));
  };
}

export const consultProof = consulting(pendingProof);
export const consultToken = consulting(pendingToken);

/** `verifyBelief`, with the revocations and the roots that a ledger knows. */
export async function consultBelief(document: Document, policy: BeliefPolicy, ledger?: Ledger): Promise<BeliefVerdict> {
  const { belief } = verifyBelief(document, policy);
  const recorded = ledger && belief ? await revocationsOf(signersOf(belief), new FactSheet(ledger)) : [];
  const revocations = [...(policy.revocations ?? []), ...recorded];
  const lists = policy.lists ?? [];
  const naming = (belief ? signersOf(belief) : []).flatMap((key) => [
    ...revocations.filter(({ payload }) => payload.subject === key),
    ...lists.flatMap((list) => listedAgainst(key, list.revocations)),
  ]);
  const known = ledger && naming.length > 0 && !policy.roots?.length ? await ledgerRoots(ledger) : policy.roots;
  const verdict = verifyBelief(document, { ...policy, revocations, roots: known });
  return { ...verdict, uncounted: verdict.ok ? naming : [] };
}
