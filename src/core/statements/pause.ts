/** The reversible emergency stop. A pause that a ledger holds is in force until one of the verifier's roots ends it. */
import * as v from "valibot";
import { clip, Refusal } from "../base/refusal.js";
import { formatTime } from "../base/time.js";
import type { Did } from "../crypto/identity.js";
import { statementType } from "../crypto/statement.js";
import { isInTerm, isRootAt, type Term } from "../crypto/terms.js";
import { did, hex32 } from "../json/shape.js";

/** A pause with no subject stops every call at every gate of the ledger. */
export const PAUSE = statementType("pause/1", { subject: v.nullable(did), reason: v.optional(v.string()) });

/** It names the pauses that it ends, so it cannot end a later one. */
export const RESUME = statementType("resume/1", {
  subject: v.nullable(did),
  pauses: v.array(hex32),
  reason: v.optional(v.string()),
});

export interface Pause {
  readonly id: string;
  readonly subject: Did | null;
  readonly by: Did;
  readonly at: number;
  readonly reason?: string;
  readonly resumedBy: readonly Did[];
  /** When the pause was recorded, and when each signer's first resume of it was. */
  readonly recordedAt?: number;
  readonly resumedAt?: Readonly<Record<Did, number>>;
}

/** A root's pause or resume counts only if it was recorded in that root's term, and then it counts for good. */
export function inForce(pauses: readonly Pause[], roots: readonly Did[], terms?: readonly Term[]): Pause[] {
  return pauses.filter(
    ({ by, recordedAt, resumedBy, resumedAt }) =>
      isInTerm(terms, "root", by, recordedAt) &&
      !resumedBy.some((signer) => isRootAt({ roots, terms }, signer, resumedAt?.[signer])),
  );
}

/** `keys` are all those in the caller's chain, so an agent's descendants stop with it. */
export function checkPauses(
  pauses: readonly Pause[],
  keys: readonly Did[],
  roots: readonly Did[],
  terms?: readonly Term[],
): Refusal | undefined {
  const pause = inForce(pauses, roots, terms).find(({ subject }) => subject === null || keys.includes(subject));
  if (!pause) return undefined;
  const { subject, by, at, reason } = pause;
  const message = `${subject ?? "this gate"} was paused by ${by} at ${formatTime(at)}`;
  return new Refusal("paused", reason ? `${message}: ${clip(reason)}` : message, {
    hint: "wait; only a root can end a pause",
  });
}
