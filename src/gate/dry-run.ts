/** Verification that honours what a ledger holds against a chain, and writes nothing. */

import { attempt, Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import type { Document } from "../core/json/input.js";
import { type Pending, pendingProof, pendingToken, type Verdict, type VerifyOptions } from "../core/verify/verify.js";
import { judgeOn, standingOf } from "../ledger/facts/facts.js";
import { freezesFor, type KernelCopy, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { FactSource } from "../ledger/ledger.js";

export interface ConsultOptions extends VerifyOptions {
  /** Whose kernel to honour. If it has none, the ledger's latest applies. */
  readonly recorder?: Did;
  readonly kernelCopy?: KernelCopy;
}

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
